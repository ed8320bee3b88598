package io.spillway.client.message;

import io.spillway.client.destination.Destinations;
import io.spillway.message.Address;
import io.spillway.message.CompactId;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import io.spillway.message.Schedule;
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
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Creates, encodes and decodes the messages of one connection. Safe for any number of threads. */
public final class Messages {
  private static final List<String> PER_HOP_PROPERTIES =
      List.of(
          MessageProperties.DELIVERY_COUNT,
          Schedule.DELAY,
          Schedule.PERIOD,
          Schedule.PERSISTENT_COPIES.name());

  private final TrustedClasses trusted;
  private final boolean mapsAndLists;

  /** Ids must be unique, not secret, and SecureRandom is slow to start. */
  private final long idOrigin = ThreadLocalRandom.current().nextLong();

  /** Starts at an arbitrary number, so that ids differ even if two origins are equal. */
  private final AtomicLong idSequence = new AtomicLong(System.nanoTime());

  private volatile boolean idsNeeded;

  /**
   * Sets what a received object may be made of, besides the JDK's value types.
   *
   * @param trustedPackages packages, each with its subpackages, or classes; {@code *} means all
   */
  public Messages(List<String> trustedPackages, boolean trustAllPackages) {
    this(trustedPackages, trustAllPackages, true);
  }

  /** Also says whether the messages' setters take maps and lists. */
  public Messages(List<String> trustedPackages, boolean trustAllPackages, boolean mapsAndLists) {
    this.trusted = new TrustedClasses(trustedPackages, trustAllPackages);
    this.mapsAndLists = mapsAndLists;
  }

  private <T extends SpillwayMessage> T configured(T message) {
    message.allowMapsAndLists(mapsAndLists);
    return message;
  }

  public Message createMessage() {
    return configured(new SpillwayMessage(null));
  }

  public TextMessage createTextMessage() {
    return configured(new SpillwayTextMessage(null));
  }

  public BytesMessage createBytesMessage() {
    return configured(new SpillwayBytesMessage(null));
  }

  public MapMessage createMapMessage() {
    return configured(new SpillwayMapMessage(null));
  }

  public StreamMessage createStreamMessage() {
    return configured(new SpillwayStreamMessage(null));
  }

  public ObjectMessage createObjectMessage() {
    return configured(new SpillwayObjectMessage(null, trusted));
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
    SendOptions.validMode(options.deliveryMode());
    SendOptions.validPriority(options.priority());
    SpillwayMessage ours =
        message instanceof SpillwayMessage own ? own : ForeignMessages.copy(message);
    MessageProperties properties = ours.properties();
    // A forwarded message is no job: another sender set its properties, which are read-only.
    Schedule job = properties.isReadOnly() ? null : SendTimes.scheduleOf(properties.all());
    SendTimes.set(ours.headers(), options, properties.all(), job, nowMillis);
    setSendHeaders(ours.headers(), destination, options, nowMillis);
    EncodedMessage encoded = encode(ours, address, job != null, nowMillis);
    if (!(message instanceof SpillwayMessage)) {
      ForeignMessages.setSendHeaders(message, ours);
    }
    return encoded;
  }

  /** Returns the body that {@link #encodeForSend} has left out of a message; null if it has not. */
  public static @Nullable BodyStream takeStream(Message message) throws JMSException {
    return message instanceof SpillwayMessage ours
        ? ours.takeStream()
        : ForeignMessages.streamOf(message);
  }

  /**
   * Returns a read-only view of a message. Nothing is decoded yet.
   *
   * @param deliveryCount shown as {@code JMSXDeliveryCount}, unless it is 0
   * @param acknowledger null if {@link Message#acknowledge} is to do nothing
   */
  public Message decode(
      EncodedMessage message, int deliveryCount, @Nullable Acknowledger acknowledger) {
    return decode(message, deliveryCount, acknowledger, null);
  }

  /** Returns a read-only view of a message whose body may have stayed with the broker. */
  public Message decode(
      EncodedMessage message,
      int deliveryCount,
      @Nullable Acknowledger acknowledger,
      @Nullable StoredBody body) {
    ReceivedMessage source = new ReceivedMessage(message, deliveryCount, acknowledger, body);
    return configured(
        switch (message.bodyType()) {
          case NONE -> new SpillwayMessage(source);
          case TEXT -> new SpillwayTextMessage(source);
          case BYTES -> new SpillwayBytesMessage(source);
          case MAP -> new SpillwayMapMessage(source);
          case STREAM -> new SpillwayStreamMessage(source);
          case OBJECT -> new SpillwayObjectMessage(source, trusted);
        });
  }

  /**
   * Returns a selector for the messages that this connection did not send. The selector tests
   * message ids, so from now on the hint to disable ids is ignored.
   */
  public String selectorForOthers() {
    idsNeeded = true;
    return "JMSMessageID IS NULL OR JMSMessageID NOT LIKE '" + CompactId.prefix(idOrigin) + "%'";
  }

  private void setSendHeaders(
      Headers headers, Destination destination, SendOptions options, long now) {
    headers.timestamp = options.disableTimestamp() ? 0 : now;
    headers.destination = destination;
    headers.deliveryMode = options.deliveryMode();
    headers.priority = options.priority();
    headers.id =
        options.disableMessageId() && !idsNeeded
            ? null
            : new CompactId(idOrigin, idSequence.incrementAndGet());
  }

  private static EncodedMessage encode(
      SpillwayMessage message, Address address, boolean isJob, long now) throws JMSException {
    Headers headers = message.headers();
    boolean persistent = headers.deliveryMode == DeliveryMode.PERSISTENT;
    Map<String, @Nullable Object> properties = message.properties().all();
    MessageBuilder builder =
        new MessageBuilder(address)
            .persistent(persistent || isJob)
            .priority(headers.priority)
            .compactId((CompactId) headers.id)
            .timestamp(headers.timestamp)
            .expiration(headers.expiration)
            .deliveryTime(headers.deliveryTime)
            .delayed(headers.deliveryTime > now || isJob)
            .replyTo(headers.replyTo == null ? null : Destinations.addressOf(headers.replyTo))
            .type(headers.type)
            .properties(
                isJob ? markedAsJob(properties, persistent) : withoutPerHopProperties(properties));
    if (headers.correlationId instanceof byte[] bytes) {
      builder.correlationIdBytes(bytes);
    } else {
      builder.correlationId((String) headers.correlationId);
    }
    try {
      return builder.body(message.body()).build();
    } catch (IllegalArgumentException e) {
      throw FormatErrors.causedBy(e, "Cannot send the message. " + e.getMessage());
    }
  }

  private static Map<String, ?> markedAsJob(
      Map<String, @Nullable Object> properties, boolean persistentCopies) {
    Map<String, @Nullable Object> marked = new LinkedHashMap<>(properties);
    marked.remove(MessageProperties.DELIVERY_COUNT);
    marked.put(Schedule.PERSISTENT_COPIES.name(), persistentCopies);
    return marked;
  }

  /**
   * Leaves out the properties that apply to one hop only. Routers copy every property onward, so a
   * relative delay would otherwise be applied again at each queue.
   */
  private static Map<String, ?> withoutPerHopProperties(Map<String, @Nullable Object> properties) {
    if (properties.isEmpty() || Collections.disjoint(properties.keySet(), PER_HOP_PROPERTIES)) {
      return properties;
    }
    Map<String, @Nullable Object> rest = new LinkedHashMap<>(properties);
    PER_HOP_PROPERTIES.forEach(rest::remove);
    return rest;
  }
}
