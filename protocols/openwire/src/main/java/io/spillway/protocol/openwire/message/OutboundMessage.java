package io.spillway.protocol.openwire.message;

import io.spillway.link.Delivery;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.message.PropertyName;
import io.spillway.protocol.foreign.DeadLetter;
import io.spillway.protocol.openwire.codec.Dispatchable;
import io.spillway.protocol.openwire.codec.ModifiedUtf8;
import java.nio.ByteBuffer;
import org.apache.activemq.command.ActiveMQBlobMessage;
import org.apache.activemq.command.ActiveMQBytesMessage;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQMapMessage;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQObjectMessage;
import org.apache.activemq.command.ActiveMQStreamMessage;
import org.apache.activemq.command.ActiveMQTextMessage;
import org.apache.activemq.command.MessageId;
import org.jspecify.annotations.Nullable;

/**
 * A stored message as a Classic client gets it. The content of bytes, objects and most texts is a
 * view of the stored message, and no copy.
 */
public record OutboundMessage(ActiveMQMessage message, @Nullable Content content)
    implements Dispatchable {
  private static final PropertyName BLOB_URL = PropertyName.of(CarriedProperties.BLOB_URL);
  private static final PropertyName DEAD_LETTER_REASON = PropertyName.of(DeadLetter.REASON);

  /**
   * Translates a message. If its body is a pointer, the result has no content.
   *
   * @param brokerSequenceId what the client will say to acknowledge it
   * @param deliveryCount 1 the first time
   */
  public static OutboundMessage of(
      EncodedMessage stored, long brokerSequenceId, int deliveryCount) {
    ActiveMQMessage message = newMessage(stored);
    MessageId id = MessageIds.of(stored);
    id.setBrokerSequenceId(brokerSequenceId);
    message.setMessageId(id);
    message.setProducerId(id.getProducerId());
    message.setDestination(Destinations.destinationOf(stored.destination()));
    Address replyTo = stored.replyTo();
    message.setReplyTo(replyTo == null ? null : Destinations.destinationOf(replyTo));
    message.setPersistent(stored.persistent());
    message.setPriority((byte) stored.priority());
    message.setTimestamp(stored.timestamp());
    message.setExpiration(stored.expiration());
    message.setBrokerInTime(stored.deliveryTime());
    message.setBrokerOutTime(System.currentTimeMillis());
    message.setRedeliveryCounter(deliveryCount - 1);
    OutboundProperties.copy(stored, message);
    return new OutboundMessage(message, contentOf(stored));
  }

  /**
   * Gives it the destination that it has in Classic, which is the queue that it was taken from. A
   * failover client goes by that when it drops a message whose id it has seen.
   *
   * @param dropsRepeats whether the client is one of those
   */
  public void setQueue(String queue, Delivery delivery, boolean dropsRepeats) {
    ActiveMQDestination sentTo = message.getDestination();
    if (sentTo.isQueue() && sentTo.getPhysicalName().equals(queue)) {
      return;
    }
    message.setDestination(Destinations.destinationOf(Address.queue(queue)));
    if (!delivery.message().hasProperty(DEAD_LETTER_REASON)) {
      message.setOriginalDestination(sentTo);
    } else if (dropsRepeats) {
      // One message may have failed in several queues, and each of those letters counts.
      distinguishBy(delivery.key());
    }
  }

  /** Keeps a failover client from taking it for a repeat of one with another number. */
  public void distinguishBy(long number) {
    message.setMessageId(MessageIds.distinct(message.getMessageId(), number));
  }

  private static ActiveMQMessage newMessage(EncodedMessage stored) {
    return switch (stored.bodyType()) {
      case NONE -> stored.hasProperty(BLOB_URL) ? new ActiveMQBlobMessage() : new ActiveMQMessage();
      case TEXT -> new ActiveMQTextMessage();
      case BYTES -> new ActiveMQBytesMessage();
      case MAP -> new ActiveMQMapMessage();
      case STREAM -> new ActiveMQStreamMessage();
      case OBJECT -> new ActiveMQObjectMessage();
    };
  }

  private static @Nullable Content contentOf(EncodedMessage stored) {
    if (stored.hasNullBody() || stored.hasBodyPointer()) {
      return null;
    }
    byte[] bytes = stored.bytes();
    int offset = stored.bodyOffset();
    int length = stored.bodyLength();
    return switch (stored.bodyType()) {
      case NONE -> null;
      case TEXT -> new Content(true, ModifiedUtf8.fromStored(bytes, offset, length));
      case BYTES, OBJECT -> new Content(false, ByteBuffer.wrap(bytes, offset, length));
      case MAP -> new Content(false, PrimitiveWriter.mapBody(stored));
      case STREAM -> new Content(false, PrimitiveWriter.streamBody(stored));
    };
  }
}
