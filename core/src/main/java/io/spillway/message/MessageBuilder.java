package io.spillway.message;

import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gathers a message's parts, then measures them and encodes them into one array of the exact size.
 * It copies nothing before {@link #build}, and trusts its caller to keep to the ranges that {@link
 * EncodedMessage#parse} checks. Used by one thread.
 */
public final class MessageBuilder {
  private Address destination;
  private boolean persistent = true;
  private boolean delayed;
  private int priority = 4;
  private long timestamp;
  private long expiration;
  private long deliveryTime;
  private @Nullable CompactId compactId;
  private @Nullable String textId;
  private @Nullable Address replyTo;
  private @Nullable Object correlationId;
  private @Nullable String type;
  private Map<String, ?> properties = Map.of();
  private @Nullable ByteBuffer encodedProperties;
  private boolean encodedGroup;
  private @Nullable Envelope envelope;
  private Body body = Body.NONE;

  /** Starts a persistent message of priority 4 that has no id, times, properties or body. */
  public MessageBuilder(Address destination) {
    this.destination = destination;
  }

  /** Starts with everything that a message has, except its properties. */
  static MessageBuilder copyOf(EncodedMessage message) {
    MessageBuilder copy = new MessageBuilder(message.destination());
    copy.compactId = message.compactId();
    copy.textId = copy.compactId == null ? message.messageId() : null;
    copy.correlationId = message.rawCorrelationId();
    Envelope envelope = message.envelope();
    copy.envelope = envelope == null ? null : new Envelope(envelope.bytes(), true);
    return copy.persistent(message.persistent())
        .delayed(message.delayed())
        .priority(message.priority())
        .timestamp(message.timestamp())
        .expiration(message.expiration())
        .deliveryTime(message.deliveryTime())
        .replyTo(message.replyTo())
        .type(message.type())
        .body(Body.of(message));
  }

  public MessageBuilder destination(Address destination) {
    this.destination = destination;
    return this;
  }

  public MessageBuilder persistent(boolean persistent) {
    this.persistent = persistent;
    return this;
  }

  public MessageBuilder delayed(boolean delayed) {
    this.delayed = delayed;
    return this;
  }

  public MessageBuilder priority(int priority) {
    this.priority = priority;
    return this;
  }

  public MessageBuilder timestamp(long timestamp) {
    this.timestamp = timestamp;
    return this;
  }

  public MessageBuilder expiration(long expiration) {
    this.expiration = expiration;
    return this;
  }

  public MessageBuilder deliveryTime(long deliveryTime) {
    this.deliveryTime = deliveryTime;
    return this;
  }

  public MessageBuilder compactId(@Nullable CompactId id) {
    this.compactId = id;
    this.textId = null;
    return this;
  }

  /** Sets an id of any form, such as one that another broker gave. */
  public MessageBuilder messageId(@Nullable String id) {
    this.compactId = null;
    this.textId = id;
    return this;
  }

  public MessageBuilder replyTo(@Nullable Address replyTo) {
    this.replyTo = replyTo;
    return this;
  }

  public MessageBuilder correlationId(@Nullable String id) {
    this.correlationId = id;
    return this;
  }

  public MessageBuilder correlationIdBytes(byte[] id) {
    this.correlationId = id;
    return this;
  }

  public MessageBuilder type(@Nullable String type) {
    this.type = type;
    return this;
  }

  /** Sets the properties: strings, nulls, maps, lists, and boxed primitives other than chars. */
  public MessageBuilder properties(Map<String, ?> properties) {
    this.properties = properties;
    return this;
  }

  /** Sets properties that are encoded already. They come first, and have no duplicate id. */
  MessageBuilder encodedProperties(ByteBuffer entries, boolean includeGroup) {
    this.encodedProperties = entries;
    this.encodedGroup = includeGroup;
    return this;
  }

  public MessageBuilder envelope(Envelope envelope) {
    this.envelope = envelope;
    return this;
  }

  public MessageBuilder body(Body body) {
    this.body = body;
    return this;
  }

  /**
   * Encodes the message.
   *
   * @throws IllegalArgumentException if it is too large for an array, or a value cannot be encoded
   */
  public EncodedMessage build() {
    long propertiesOffset = Layout.HEADER_SIZE + sizeOfVariableHeaders();
    long bodyOffset =
        propertiesOffset
            + (envelope == null ? 0 : envelope.encodedSize())
            + (encodedProperties == null ? 0 : encodedProperties.remaining())
            + (properties.isEmpty() ? 0 : FieldWriter.sizeOfEntries(properties));
    long size = bodyOffset + body.size();
    if (size > Layout.MAX_SIZE) {
      throw new IllegalArgumentException(
          "The message takes " + size + " bytes, and none can take over " + Layout.MAX_SIZE + ".");
    }
    ByteBuffer out = ByteBuffer.allocate((int) size);
    out.put(Layout.VERSION).put(flags()).put((byte) priority).put(body.type().code());
    out.putLong(timestamp).putLong(expiration).putLong(deliveryTime);
    out.putLong(compactId == null ? 0 : compactId.origin());
    out.putLong(compactId == null ? 0 : compactId.sequence());
    out.putInt((int) propertiesOffset).putInt((int) bodyOffset);

    FieldWriter fields = new FieldWriter(out);
    fields.address(destination);
    fields.address(replyTo);
    fields.value(correlationId);
    fields.value(type);
    fields.value(textId);
    if (envelope != null) {
      envelope.writeTo(out);
    }
    if (encodedProperties != null) {
      out.put(encodedProperties.duplicate());
    }
    if (!properties.isEmpty()) {
      fields.entries(properties);
    }
    body.writeTo(out);
    return EncodedMessage.wrap(out.array());
  }

  private long sizeOfVariableHeaders() {
    return FieldWriter.sizeOfAddress(destination)
        + FieldWriter.sizeOfAddress(replyTo)
        + FieldWriter.sizeOfValue(correlationId)
        + FieldWriter.sizeOfValue(type)
        + FieldWriter.sizeOfValue(textId);
  }

  private byte flags() {
    return (byte)
        ((persistent ? Layout.PERSISTENT : 0)
            | (delayed ? Layout.DELAYED : 0)
            | (compactId != null ? Layout.COMPACT_ID : 0)
            | (encodedGroup || has(PropertyName.GROUP_ID) ? Layout.GROUPED : 0)
            | (has(PropertyName.DUPLICATE_ID) ? Layout.HAS_DUPLICATE_ID : 0)
            | (body.content() instanceof BodyPointer ? Layout.BODY_POINTER : 0)
            | (body.content() == null ? Layout.NULL_BODY : 0));
  }

  private boolean has(PropertyName property) {
    return properties.containsKey(property.name());
  }
}
