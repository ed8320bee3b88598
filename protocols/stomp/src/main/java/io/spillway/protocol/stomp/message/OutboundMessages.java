package io.spillway.protocol.stomp.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.spillway.link.AssignedConsumer.Assignment;
import io.spillway.link.BrokerException;
import io.spillway.message.Address;
import io.spillway.message.BodyType;
import io.spillway.message.EncodedMessage;
import io.spillway.protocol.foreign.DeadLetter;
import io.spillway.protocol.foreign.WrappedProperties;
import io.spillway.protocol.stomp.codec.ServerFrame;
import io.spillway.protocol.stomp.codec.Version;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Translates stored messages for one subscription. Owned by the client's executor. */
public final class OutboundMessages {
  /** Names the kind of a body that STOMP has no kind for. */
  private static final String BODY_TYPE = "jms-body-type";

  private static final String CONTENT_LENGTH = "content-length";

  /** As JSON, a map or a stream may take several times its size. */
  private static final int JSON_GROWTH = 8;

  /** A client acts on these, so no property may stand in for one. */
  private static final Set<String> NOT_FROM_PROPERTIES =
      Set.of(
          "ack",
          "browser",
          CONTENT_LENGTH,
          "destination",
          "message-id",
          "redelivered",
          "subscription",
          BODY_TYPE,
          WrappedProperties.NAMES,
          "");

  /** The first byte of a lone surrogate, which a stored text may have and UTF-8 may not. */
  private static final byte SURROGATE = (byte) 0xED;

  private final DestinationNames names;
  private final Version version;
  private final @Nullable String subscription;
  private final Transformation transformation;
  private final int maxStructuredBytes;

  /** The subscription's id is null only in STOMP 1.0. */
  public OutboundMessages(
      DestinationNames names,
      Version version,
      @Nullable String subscription,
      Transformation transformation,
      int maxMessageBytes) {
    this.names = names;
    this.version = version;
    this.subscription = subscription;
    this.transformation = transformation;
    this.maxStructuredBytes = maxMessageBytes / JSON_GROWTH;
  }

  /** Returns a message's {@code message-id}, which one with no id of its own must have too. */
  public static String idOf(Assignment assignment) {
    String id = assignment.delivery().message().messageId();
    return id != null ? id : "ID:delivery-" + assignment.id();
  }

  /** Returns why a message cannot be translated; null if it can. */
  public @Nullable BrokerException refusalOf(EncodedMessage message) {
    boolean isStructured =
        message.bodyType() == BodyType.MAP || message.bodyType() == BodyType.STREAM;
    if (!isStructured || message.fullBodyLength() <= maxStructuredBytes) {
      return null;
    }
    return new BrokerException(
        BrokerException.Reason.NO_ROOM,
        "The message's map or stream has %d bytes, and the broker turns at most %d into JSON for a STOMP client."
            .formatted(message.fullBodyLength(), maxStructuredBytes));
  }

  /**
   * Returns a message's frame.
   *
   * @param whole the assignment's message, with its body inline
   * @param ackId what a client of STOMP 1.2 acknowledges it by, if it must
   */
  public ServerFrame frameOf(EncodedMessage whole, Assignment assignment, @Nullable String ackId) {
    Map<String, String> headers = new LinkedHashMap<>();
    putIfSet(headers, "subscription", subscription);
    headers.put("message-id", idOf(assignment));
    putIfSet(headers, "ack", ackId);
    putDestinations(whole, assignment.queue(), headers);
    headers.put("expires", Long.toString(whole.expiration()));
    headers.put("priority", Integer.toString(whole.priority()));
    headers.put("timestamp", Long.toString(whole.timestamp()));
    putIfSet(headers, "persistent", whole.persistent() ? "true" : null);
    putIfSet(headers, "redelivered", assignment.delivery().redelivered() ? "true" : null);
    putIfSet(headers, "correlation-id", whole.correlationId());
    putIfSet(headers, "type", whole.type());
    putProperties(whole, headers);
    ByteBuffer body = bodyOf(whole, headers);
    return ServerFrame.message(headers, body, version);
  }

  /** Returns the frame that ends a browse, as ActiveMQ Classic has it. */
  public ServerFrame endOfBrowse(Address queue) {
    Map<String, String> headers = new LinkedHashMap<>();
    putIfSet(headers, "subscription", subscription);
    headers.put("message-id", "0");
    headers.put("destination", names.nameOf(queue));
    headers.put("browser", "end");
    return ServerFrame.message(headers, ByteBuffer.allocate(0), version);
  }

  /** Returns the ERROR by which the subscription's client learns of a failure. */
  public ServerFrame errorOf(BrokerException failure) {
    Map<String, String> headers =
        subscription == null ? Map.of() : Map.of("subscription", subscription);
    return ServerFrame.error(
        ServerFrame.Kind.ANSWER, String.valueOf(failure.getMessage()), headers, version);
  }

  private static void putIfSet(Map<String, String> headers, String name, @Nullable String value) {
    if (value != null) {
      headers.put(name, value);
    }
  }

  /** As in ActiveMQ Classic, a property such as "type" takes the place of the JMS header. */
  private static void putProperties(EncodedMessage message, Map<String, String> headers) {
    var wrapped = new WrappedProperties(message);
    message.forEachProperty(
        (name, stored) -> {
          if (!NOT_FROM_PROPERTIES.contains(name)) {
            Object value = wrapped.unwrap(name, stored);
            headers.put(
                name,
                value instanceof byte[] bytes
                    ? HexFormat.of().formatHex(bytes)
                    : String.valueOf(value));
          }
        });
    headers.computeIfAbsent("content-type", absent -> headers.get("JMS_AMQP_ContentType"));
    headers.computeIfAbsent("content-encoding", absent -> headers.get("JMS_AMQP_ContentEncoding"));
  }

  /** A message's destination in Classic is the queue that it was taken from. */
  private void putDestinations(
      EncodedMessage message, @Nullable String queue, Map<String, String> headers) {
    Address sentTo = message.destination();
    Address takenFrom = queue == null ? sentTo : Address.queue(queue);
    headers.put("destination", names.nameOf(takenFrom));
    DeadLetter letter = DeadLetter.of(message);
    if (letter != null) {
      headers.put(
          "original-destination", names.nameOf(requireNonNullElse(letter.origin(), sentTo)));
      headers.put(DeadLetter.FAILURE_CAUSE, letter.reason());
    } else if (!takenFrom.equals(sentTo)) {
      headers.put("original-destination", names.nameOf(sentTo));
    }
    Address replyTo = message.replyTo();
    putIfSet(headers, "reply-to", replyTo == null ? null : names.nameOf(replyTo));
  }

  private ByteBuffer bodyOf(EncodedMessage message, Map<String, String> headers) {
    ByteBuffer stored =
        ByteBuffer.wrap(message.bytes(), message.bodyOffset(), message.bodyLength());
    return switch (message.bodyType()) {
      case NONE -> stored;
      case TEXT -> textOf(message, stored, headers);
      case BYTES -> counted(stored, headers);
      case OBJECT -> {
        transformation.noteObject(headers);
        yield counted(
            labelled(stored, "object", "application/x-java-serialized-object", headers), headers);
      }
      case MAP -> {
        // The header that a sender gave has become a property, and must stay true of the body.
        Transformation sentIn = Transformation.named(headers.remove(Transformation.HEADER));
        ByteBuffer transformed =
            (transformation == Transformation.NONE ? sentIn : transformation)
                .write(message, headers);
        yield transformed != null ? transformed : jsonOf(message, "map", headers);
      }
      case STREAM -> jsonOf(message, "stream", headers);
    };
  }

  private static ByteBuffer jsonOf(
      EncodedMessage message, String type, Map<String, String> headers) {
    return labelled(JsonBodies.of(message), type, "application/json", headers);
  }

  private static ByteBuffer labelled(
      ByteBuffer body, String type, String contentType, Map<String, String> headers) {
    headers.put(BODY_TYPE, type);
    headers.put("content-type", contentType);
    return body;
  }

  private static ByteBuffer counted(ByteBuffer body, Map<String, String> headers) {
    headers.put(CONTENT_LENGTH, Integer.toString(body.remaining()));
    return body;
  }

  /**
   * Text has no {@code content-length}, by which clients tell it from bytes, unless it has a NUL.
   */
  private static ByteBuffer textOf(
      EncodedMessage message, ByteBuffer stored, Map<String, String> headers) {
    ByteBuf bytes =
        Unpooled.wrappedBuffer(message.bytes(), message.bodyOffset(), message.bodyLength());
    ByteBuffer text =
        bytes.bytesBefore(SURROGATE) < 0 || ByteBufUtil.isText(bytes, UTF_8)
            ? stored
            : ByteBuffer.wrap(requireNonNull(message.textBody()).getBytes(UTF_8));
    if (bytes.bytesBefore((byte) 0) < 0) {
      return text;
    }
    headers.put(InboundMessages.MESSAGE_TYPE, "text");
    return counted(text, headers);
  }
}
