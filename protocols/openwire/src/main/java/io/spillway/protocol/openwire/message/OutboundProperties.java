package io.spillway.protocol.openwire.message;

import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.message.ValueCursor;
import io.spillway.protocol.foreign.DeadLetter;
import io.spillway.protocol.foreign.WrappedProperties;
import io.spillway.protocol.openwire.codec.ModifiedUtf8;
import java.nio.ByteBuffer;
import org.apache.activemq.command.ActiveMQBlobMessage;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.util.ByteSequence;
import org.jspecify.annotations.Nullable;

/**
 * Writes a stored message's properties for a Classic client. Those that Classic has a field for go
 * into that field. Used for one message, by one thread.
 */
final class OutboundProperties {
  /** A header must take less than 32 KB, and a char takes up to three bytes. */
  private static final int MAX_HEADER_LENGTH = 10_000;

  private final EncodedMessage stored;
  private final ActiveMQMessage message;
  private final PrimitiveWriter out;
  private final int countPlace;
  private int count;

  private OutboundProperties(EncodedMessage stored, ActiveMQMessage message) {
    this.stored = stored;
    this.message = message;
    this.out = new PrimitiveWriter(PrimitiveWriter.roomFor(stored.bodyOffset()));
    this.countPlace = out.beginCount();
  }

  /** Sets a message's properties, and the headers that may have to become properties. */
  static void copy(EncodedMessage stored, ActiveMQMessage message) {
    String correlationId = stored.correlationId();
    String type = stored.type();
    message.setCorrelationId(fits(correlationId) ? correlationId : null);
    message.setType(fits(type) ? type : null);
    ValueCursor properties = ValueCursor.overProperties(stored);
    if (!properties.hasMore() && fits(correlationId) && fits(type)) {
      return;
    }
    var copy = new OutboundProperties(stored, message);
    copy.addAll(properties);
    if (!fits(correlationId)) {
      copy.add("JMS_Spillway_CorrelationID", correlationId);
    }
    if (!fits(type)) {
      copy.add("JMS_Spillway_Type", type);
    }
    copy.finish();
  }

  private static boolean fits(@Nullable String header) {
    return header == null
        || header.length() <= MAX_HEADER_LENGTH
        || ModifiedUtf8.encode(header).remaining() < Short.MAX_VALUE;
  }

  private void addAll(ValueCursor properties) {
    var wrapped = new WrappedProperties(stored);
    while (properties.hasMore()) {
      String name = properties.name();
      Object value = properties.value();
      if (!name.startsWith("JMS") || !takeAsField(name, value)) {
        add(name, wrapped.unwrap(name, value));
      }
    }
  }

  /** Tells whether a property has gone into a field, and so is not to be written. */
  private boolean takeAsField(String name, @Nullable Object value) {
    if (name.equals(CarriedProperties.GROUP_SEQUENCE) && value instanceof Integer sequence) {
      message.setGroupSequence(sequence);
      return true;
    }
    if (value == null && name.equals(CarriedProperties.BLOB_URL)) {
      return message instanceof ActiveMQBlobMessage;
    }
    if (!(value instanceof String text) || !fits(text)) {
      return name.equals(WrappedProperties.NAMES);
    }
    switch (name) {
      case CarriedProperties.GROUP_ID -> message.setGroupID(text);
      case CarriedProperties.USER_ID -> message.setUserID(text);
      case CarriedProperties.ORIGINAL_DESTINATION -> setOriginalDestination(text);
      case CarriedProperties.BLOB_URL, CarriedProperties.BLOB_MIME_TYPE -> {
        return takeForBlob(name, text);
      }
      case DeadLetter.REASON -> {
        describe(DeadLetter.of(stored));
        return false;
      }
      default -> {
        return false;
      }
    }
    return true;
  }

  private boolean takeForBlob(String name, String text) {
    if (!(message instanceof ActiveMQBlobMessage blob)) {
      return false;
    }
    if (name.equals(CarriedProperties.BLOB_URL)) {
      blob.setRemoteBlobUrl(text);
    } else {
      blob.setMimeType(text);
    }
    return true;
  }

  private void setOriginalDestination(String withScheme) {
    Address.Kind kind = Address.Kind.ofScheme(withScheme);
    if (kind != null && message.getOriginalDestination() == null) {
      setOriginalDestination(new Address(kind, withScheme.substring(kind.scheme().length())));
    }
  }

  private void setOriginalDestination(Address address) {
    if (Address.isValidName(address.name())) {
      message.setOriginalDestination(Destinations.destinationOf(address));
    }
  }

  private void describe(@Nullable DeadLetter letter) {
    if (letter != null && stored.property(DeadLetter.FAILURE_CAUSE) == null) {
      add(DeadLetter.FAILURE_CAUSE, letter.reason());
    }
    if (letter != null && letter.origin() != null) {
      setOriginalDestination(letter.origin());
    }
  }

  private void add(String name, @Nullable Object value) {
    out.entry(name, value);
    count++;
  }

  private void finish() {
    if (count > 0) {
      out.endCount(countPlace, count);
      ByteBuffer bytes = out.finish();
      message.setMarshalledProperties(
          new ByteSequence(bytes.array(), bytes.arrayOffset(), bytes.remaining()));
    }
  }
}
