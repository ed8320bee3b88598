package io.spillway.protocol.openwire.message;

import io.spillway.link.BrokerException;
import io.spillway.message.Body;
import io.spillway.message.BodyType;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import io.spillway.protocol.foreign.Scheduling;
import io.spillway.protocol.openwire.codec.ByteReader;
import io.spillway.protocol.openwire.codec.ModifiedUtf8;
import io.spillway.wire.ProtocolViolationException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.activemq.command.ActiveMQBytesMessage;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.CommandTypes;
import org.apache.activemq.util.ByteSequence;
import org.jspecify.annotations.Nullable;

/**
 * Translates the messages that Classic's clients send. Bytes, objects and most texts are copied
 * once, from the frame into the stored message.
 */
public final class InboundMessages {
  private static final byte[] NO_BYTES = {};

  private InboundMessages() {}

  /**
   * Returns a message as the broker stores it. The original keeps its headers and its size, and
   * lets go of its frame, so that a send that has to wait holds one copy of its body.
   *
   * @throws BrokerException if it is malformed, or its body inflates to more than the limit
   */
  public static EncodedMessage translate(ActiveMQMessage message, long maxMessageBytes) {
    try {
      EncodedMessage stored = build(message, maxMessageBytes);
      releaseFrame(message);
      return stored;
    } catch (ProtocolViolationException e) {
      throw malformed(e);
    } catch (IllegalArgumentException e) {
      throw new BrokerException(
          BrokerException.Reason.INVALID_MESSAGE, String.valueOf(e.getMessage()), e);
    }
  }

  /**
   * Returns the size that a message's body takes once it is inflated, or 0 if it is not compressed.
   * A translation needs that much heap beyond what the frame suggests.
   *
   * @throws BrokerException as {@link #translate} does
   */
  public static int inflatedSize(ActiveMQMessage message, long maxMessageBytes) {
    try {
      CompressedContent content = compressedContentOf(message, maxMessageBytes);
      return content == null ? 0 : content.size();
    } catch (ProtocolViolationException e) {
      throw malformed(e);
    }
  }

  private static void releaseFrame(ActiveMQMessage message) {
    // The producer's window counts these lengths.
    message.setContent(lengthOnly(message.getContent()));
    message.setMarshalledProperties(lengthOnly(message.getMarshalledProperties()));
  }

  private static @Nullable ByteSequence lengthOnly(@Nullable ByteSequence bytes) {
    return bytes == null ? null : new ByteSequence(NO_BYTES, 0, bytes.getLength());
  }

  private static BrokerException malformed(ProtocolViolationException cause) {
    return new BrokerException(
        BrokerException.Reason.INVALID_MESSAGE,
        "The message was refused: " + cause.getMessage() + ".",
        cause);
  }

  private static EncodedMessage build(ActiveMQMessage message, long maxMessageBytes) {
    long now = System.currentTimeMillis();
    ActiveMQDestination replyTo = message.getReplyTo();
    MessageBuilder builder =
        new MessageBuilder(Destinations.addressOf(message.getDestination()))
            .messageId(message.getMessageId().toString())
            .persistent(message.isPersistent())
            .priority(message.getPriority())
            .timestamp(Math.max(0, message.getTimestamp()))
            // A time to live that overflows means never, in Classic too.
            .expiration(Math.max(0, message.getExpiration()))
            .deliveryTime(now)
            .replyTo(replyTo == null ? null : Destinations.addressOf(replyTo))
            .correlationId(message.getCorrelationId())
            .type(message.getType());
    Map<String, @Nullable Object> properties = InboundProperties.of(message);
    if (properties != null) {
      var sent =
          new Scheduling.Sent(
              message.getTimestamp(), message.getExpiration(), 0, message.isPersistent());
      Scheduling.apply(sent, properties, builder, now);
      builder.properties(properties);
    }
    return builder.body(bodyOf(message, maxMessageBytes)).build();
  }

  private static Body bodyOf(ActiveMQMessage message, long maxMessageBytes) {
    CompressedContent compressed = compressedContentOf(message, maxMessageBytes);
    ByteSequence content = compressed == null ? message.getContent() : compressed.inflated();
    return switch (message.getDataStructureType()) {
      case CommandTypes.ACTIVEMQ_TEXT_MESSAGE -> content == null ? Body.text(null) : text(content);
      case CommandTypes.ACTIVEMQ_BYTES_MESSAGE ->
          content == null ? Body.bytes(new byte[0]) : raw(BodyType.BYTES, content);
      case CommandTypes.ACTIVEMQ_OBJECT_MESSAGE ->
          content == null ? Body.object(null) : raw(BodyType.OBJECT, content);
      case CommandTypes.ACTIVEMQ_MAP_MESSAGE ->
          content == null ? Body.map(Map.of()) : new PrimitiveReader(content).readMap();
      case CommandTypes.ACTIVEMQ_STREAM_MESSAGE ->
          content == null ? Body.stream(List.of()) : new PrimitiveReader(content).readStream();
      default -> Body.NONE;
    };
  }

  private static @Nullable CompressedContent compressedContentOf(
      ActiveMQMessage message, long limit) {
    ByteSequence content = message.getContent();
    return message.isCompressed() && content != null && content.getLength() > 0
        ? new CompressedContent(content, message instanceof ActiveMQBytesMessage, limit)
        : null;
  }

  private static Body raw(BodyType type, ByteSequence content) {
    return new Body(type, content.getData(), content.getOffset(), content.getLength());
  }

  private static Body text(ByteSequence content) {
    var in = new ByteReader(content);
    int length = in.readInt();
    if (length < 0) {
      return Body.text(null);
    }
    ByteSequence wire = in.readSlice(length);
    ByteBuffer stored = ModifiedUtf8.toStored(wire.getData(), wire.getOffset(), length);
    return new Body(
        BodyType.TEXT,
        stored.array(),
        stored.arrayOffset() + stored.position(),
        stored.remaining());
  }
}
