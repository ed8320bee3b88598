package io.spillway.client.message;

import io.spillway.client.destination.Destinations;
import io.spillway.message.Address;
import io.spillway.message.CompactId;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.ObjectMessage;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Creates, encodes and decodes the messages of one connection. Safe for any number of threads. */
public final class Messages {
  private static final int MAX_PRIORITY = 9;

  private final TrustedClasses trusted;

  /** Ids must be unique, not secret, and SecureRandom is slow to start. */
  private final long idOrigin = ThreadLocalRandom.current().nextLong();

  /** Starts anywhere, so that even two connections that draw the same origin keep apart. */
  private final AtomicLong idSequence = new AtomicLong(System.nanoTime());

  private volatile boolean idsNeeded;

  /**
   * Sets what a received object may be made of, besides the JDK's value types.
   *
   * @param trustedPackages packages, each with its subpackages, or classes; {@code *} means all
   */
  public Messages(List<String> trustedPackages, boolean trustAllPackages) {
    this.trusted = new TrustedClasses(trustedPackages, trustAllPackages);
  }

  public Message createMessage() {
    return new SpillwayMessage(null);
  }

  public TextMessage createTextMessage() {
    return new SpillwayTextMessage(null);
  }

  public BytesMessage createBytesMessage() {
    return new SpillwayBytesMessage(null);
  }

  public MapMessage createMapMessage() {
    return new SpillwayMapMessage(null);
  }

  public StreamMessage createStreamMessage() {
    return new SpillwayStreamMessage(null);
  }

  public ObjectMessage createObjectMessage() {
    return new SpillwayObjectMessage(null, trusted);
  }

  /**
   * Sets the send-time headers on a message, ours or another provider's, and encodes it. The result
   * shares nothing with the message, which the application may change and send again.
   *
   * @param address the address of {@code destination}
   */
  public EncodedMessage encodeForSend(
      @Nullable Message message,
      Destination destination,
      Address address,
      SendOptions options,
      long nowMillis)
      throws JMSException {
    if (message == null) {
      throw new MessageFormatException("The message to send is null.");
    }
    check(options);
    if (message instanceof SpillwayMessage ours) {
      setSendHeaders(ours, destination, options, nowMillis);
      return encode(ours, address, nowMillis);
    }
    SpillwayMessage copy = ForeignMessages.copy(message);
    setSendHeaders(copy, destination, options, nowMillis);
    EncodedMessage encoded = encode(copy, address, nowMillis);
    ForeignMessages.setSendHeaders(message, copy);
    return encoded;
  }

  /**
   * Returns a read-only view of a message. Nothing is decoded yet.
   *
   * @param deliveryCount shown as {@code JMSXDeliveryCount}, unless it is 0
   * @param acknowledger null if {@link Message#acknowledge} is to do nothing
   */
  public Message decode(
      EncodedMessage message, int deliveryCount, @Nullable Acknowledger acknowledger) {
    Receipt receipt = new Receipt(message, deliveryCount, acknowledger);
    return switch (message.bodyType()) {
      case NONE -> new SpillwayMessage(receipt);
      case TEXT -> new SpillwayTextMessage(receipt);
      case BYTES -> new SpillwayBytesMessage(receipt);
      case MAP -> new SpillwayMapMessage(receipt);
      case STREAM -> new SpillwayStreamMessage(receipt);
      case OBJECT -> new SpillwayObjectMessage(receipt, trusted);
    };
  }

  /**
   * Returns a selector for the messages that this connection did not send. It goes by their ids, so
   * from here on the hint to disable those is ignored.
   */
  public String selectorForOthers() {
    idsNeeded = true;
    return "JMSMessageID IS NULL OR JMSMessageID NOT LIKE '" + CompactId.prefix(idOrigin) + "%'";
  }

  private static void check(SendOptions options) throws JMSException {
    int mode = options.deliveryMode();
    if (mode != DeliveryMode.PERSISTENT && mode != DeliveryMode.NON_PERSISTENT) {
      throw new JMSException("Delivery mode " + mode + " is not PERSISTENT or NON_PERSISTENT.");
    }
    if (options.priority() < 0 || options.priority() > MAX_PRIORITY) {
      throw new JMSException("Priority " + options.priority() + " is not from 0 to 9.");
    }
  }

  private void setSendHeaders(
      SpillwayMessage message, Destination destination, SendOptions options, long now)
      throws JMSException {
    Headers headers = message.headers();
    MessageProperties properties = message.properties();
    if (!properties.isReadOnly()) {
      // A forwarder has asked for nothing, and could not remove the one property.
      SendTimes.refuseSchedules(properties.all());
    }
    SendTimes.set(headers, options, properties.all(), now);
    headers.timestamp = options.disableTimestamp() ? 0 : now;
    headers.destination = destination;
    headers.deliveryMode = options.deliveryMode();
    headers.priority = options.priority();
    headers.id =
        options.disableMessageId() && !idsNeeded
            ? null
            : new CompactId(idOrigin, idSequence.incrementAndGet());
  }

  private static EncodedMessage encode(SpillwayMessage message, Address address, long now)
      throws JMSException {
    Headers headers = message.headers();
    MessageBuilder builder =
        new MessageBuilder(address)
            .persistent(headers.deliveryMode == DeliveryMode.PERSISTENT)
            .priority(headers.priority)
            .compactId((CompactId) headers.id)
            .timestamp(headers.timestamp)
            .expiration(headers.expiration)
            .deliveryTime(headers.deliveryTime)
            .delayed(headers.deliveryTime > now)
            .replyTo(headers.replyTo == null ? null : Destinations.addressOf(headers.replyTo))
            .type(headers.type)
            .properties(travelling(message.properties().all()))
            .body(message.body());
    if (headers.correlationId instanceof byte[] bytes) {
      builder.correlationIdBytes(bytes);
    } else {
      builder.correlationId((String) headers.correlationId);
    }
    try {
      return builder.build();
    } catch (IllegalArgumentException tooLarge) {
      throw FormatErrors.causedBy(tooLarge, "Cannot send the message. " + tooLarge.getMessage());
    }
  }

  /**
   * Leaves out the properties that are about one hop only. Routers copy every property onward, and
   * a relative delay that travelled would be served again at each queue.
   */
  private static Map<String, ?> travelling(Map<String, @Nullable Object> properties) {
    if (!properties.containsKey(MessageProperties.DELIVERY_COUNT)
        && !properties.containsKey(SendTimes.SCHEDULED_DELAY)
        && !properties.containsKey(SendTimes.SCHEDULED_PERIOD)) {
      return properties;
    }
    Map<String, @Nullable Object> rest = new LinkedHashMap<>(properties);
    rest.remove(MessageProperties.DELIVERY_COUNT);
    rest.remove(SendTimes.SCHEDULED_DELAY);
    rest.remove(SendTimes.SCHEDULED_PERIOD);
    return rest;
  }
}
