package io.spillway.protocol.stomp.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.spillway.config.Printable;
import io.spillway.link.BrokerException;
import io.spillway.message.Address;
import io.spillway.message.Body;
import io.spillway.message.BodyType;
import io.spillway.message.CompactId;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import io.spillway.message.PropertyName;
import io.spillway.protocol.foreign.Scheduling;
import io.spillway.protocol.stomp.codec.ClientFrame;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Translates one client's SEND frames into stored messages. Owned by the client's executor. */
public final class InboundMessages {
  /** Says whether a body is text or bytes, whatever {@code content-length} suggests. */
  static final String MESSAGE_TYPE = "amq-msg-type";

  private static final int DEFAULT_PRIORITY = 4;
  private static final int MAX_PRIORITY = 9;

  /** The other names by which ActiveMQ's two brokers know some headers. */
  private static final Map<String, String> ALIASES =
      Map.of(
          "JMSCorrelationID", "correlation-id",
          "JMSExpiration", "expires",
          "JMSPriority", "priority",
          "JMSTimestamp", "timestamp",
          "JMSType", "type",
          "_AMQ_GROUP_ID", PropertyName.GROUP_ID.name(),
          "AMQ_SCHEDULED_TIME", Scheduling.SCHEDULED_DELIVERY);

  /**
   * These become JMS headers, steer the frame, or belong to the delivery that a relay passes on.
   */
  private static final Set<String> NOT_PROPERTIES =
      Set.of(
          "correlation-id",
          "expires",
          "persistent",
          "priority",
          "timestamp",
          "type",
          "JMSDeliveryMode",
          "content-length",
          "destination",
          "destination-type",
          "receipt",
          "transaction",
          "ack",
          "message-id",
          "redelivered",
          "subscription",
          "JMSRedelivered",
          "JMSXDeliveryCount",
          "JMSXUserID");

  private final DestinationNames names;
  private final int maxBodyBytes;
  private final long origin = ThreadLocalRandom.current().nextLong();
  private long sequence;

  public InboundMessages(DestinationNames names, int maxBodyBytes) {
    this.names = names;
    this.maxBodyBytes = maxBodyBytes;
  }

  /** Returns a frame's message, or throws a {@link BrokerException} that says what is wrong. */
  public EncodedMessage translate(ClientFrame frame, Address destination, long now) {
    Map<String, String> headers = frame.headers();
    Map<String, @Nullable Object> properties = takeProperties(headers);
    boolean persistent = frame.flag("persistent") || isPersistent(headers.get("JMSDeliveryMode"));
    long timestamp = Math.max(0, frame.number("timestamp", now));
    long expiration = Math.max(0, frame.number("expires", 0));
    long priority = frame.number("priority", DEFAULT_PRIORITY);
    MessageBuilder builder =
        new MessageBuilder(destination)
            .compactId(new CompactId(origin, ++sequence))
            .persistent(persistent)
            .priority((int) Math.max(0, Math.min(MAX_PRIORITY, priority)))
            .timestamp(timestamp)
            .expiration(expiration)
            .deliveryTime(now)
            .correlationId(headers.get("correlation-id"))
            .type(headers.get("type"))
            .replyTo(takeReplyTo(properties));
    try {
      if (!properties.isEmpty()) {
        Scheduling.apply(
            new Scheduling.Sent(timestamp, expiration, 0, persistent), properties, builder, now);
      }
      return builder.properties(properties).body(bodyOf(frame)).build();
    } catch (IllegalArgumentException e) {
      throw new BrokerException(
          BrokerException.Reason.INVALID_MESSAGE, String.valueOf(e.getMessage()), e);
    }
  }

  /** Returns the properties among some headers, and adds the usual name of each alias to those. */
  private static Map<String, @Nullable Object> takeProperties(Map<String, String> headers) {
    if (!Collections.disjoint(ALIASES.keySet(), headers.keySet())) {
      ALIASES.forEach((alias, name) -> headers.computeIfAbsent(name, absent -> headers.get(alias)));
      headers.keySet().removeAll(ALIASES.keySet());
    }
    Map<String, @Nullable Object> properties = new LinkedHashMap<>();
    headers.forEach(
        (name, value) -> {
          if (!NOT_PROPERTIES.contains(name)) {
            boolean isNumber = name.equals("JMSXGroupSeq") && value.matches("-?[0-9]{1,9}");
            properties.put(name, isNumber ? Integer.valueOf(value) : value);
          }
        });
    return properties;
  }

  private static boolean isPersistent(@Nullable String deliveryMode) {
    return "PERSISTENT".equalsIgnoreCase(deliveryMode) || "2".equals(deliveryMode);
  }

  /** As in ActiveMQ Classic, a {@code reply-to} with no prefix is only a property. */
  private @Nullable Address takeReplyTo(Map<String, @Nullable Object> properties) {
    if (properties.get("reply-to") instanceof String name && DestinationNames.hasPrefix(name)) {
      properties.remove("reply-to");
      return names.addressOf(name, true);
    }
    return properties.remove("JMSReplyTo") instanceof String name
        ? names.addressOf(name, true)
        : null;
  }

  private Body bodyOf(ClientFrame frame) {
    ByteBuffer body = frame.body();
    if (body == null) {
      throw new BrokerException(
          BrokerException.Reason.NO_ROOM,
          "The body is over %d bytes, which is maxMessageSize or an eighth of the broker's heap."
              .formatted(maxBodyBytes));
    }
    boolean counted = frame.header("content-length") != null;
    String transformation = frame.header(Transformation.HEADER);
    if (transformation != null && !counted) {
      Body transformed = Transformation.named(transformation).read(body);
      if (transformed != null) {
        return transformed;
      }
    }
    BodyType type = typeOf(frame.header(MESSAGE_TYPE), counted, body);
    return new Body(type, body.array(), body.arrayOffset() + body.position(), body.remaining());
  }

  private static BodyType typeOf(@Nullable String stated, boolean counted, ByteBuffer body) {
    if (stated == null) {
      // As text, a body that is not UTF-8 would lose bytes.
      return counted || !isText(body) ? BodyType.BYTES : BodyType.TEXT;
    } else if (stated.equalsIgnoreCase("bytes")) {
      return BodyType.BYTES;
    } else if (!stated.equalsIgnoreCase("text")) {
      throw new IllegalArgumentException(
          "The header '%s' must be text or bytes, not %s."
              .formatted(MESSAGE_TYPE, Printable.quote(stated)));
    } else if (!isText(body)) {
      throw new IllegalArgumentException("The body is said to be text, and is not UTF-8.");
    }
    return BodyType.TEXT;
  }

  private static boolean isText(ByteBuffer body) {
    return ByteBufUtil.isText(Unpooled.wrappedBuffer(body), UTF_8);
  }
}
