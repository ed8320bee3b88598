package io.spillway.message;

import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * An immutable message in its one encoding. Each accessor decodes only what it returns, and keeps
 * nothing, so a message's cost in memory is its {@link #size}. A map or a list inside it is
 * returned as a {@link NestedValue}. {@link MessageBuilder} makes one.
 */
public final class EncodedMessage {
  // The values that follow the two addresses, in order.
  private static final int CORRELATION_ID = 0;
  private static final int TYPE = 1;
  private static final int TEXT_ID = 2;

  private final byte[] bytes;

  private EncodedMessage(byte[] bytes) {
    this.bytes = bytes;
  }

  /** Takes ownership of trusted bytes that hold one encoded message. */
  public static EncodedMessage wrap(byte[] bytes) {
    return new EncodedMessage(bytes);
  }

  /**
   * Takes ownership of untrusted bytes, after checking all of them.
   *
   * @throws MalformedMessageException if they are not one encoded message
   */
  public static EncodedMessage parse(byte[] bytes) {
    EncodedMessage message = new EncodedMessage(bytes);
    FormatCheck.check(message);
    return message;
  }

  /** Returns the encoding itself, which the caller must not change. */
  public byte[] bytes() {
    return bytes;
  }

  /** Returns the size of the encoding, in which a body that lies in a file is only a pointer. */
  public int size() {
    return bytes.length;
  }

  /** Returns the size with the body, wherever that lies. Limits and statistics count this. */
  public long fullSize() {
    return hasBodyPointer() ? bodyOffset() + fullBodyLength() : bytes.length;
  }

  public int priority() {
    return bytes[Layout.PRIORITY_AT];
  }

  public boolean persistent() {
    return has(Layout.PERSISTENT);
  }

  /** Returns when the message was sent, or 0 if its sender turned timestamps off. */
  public long timestamp() {
    return longAt(Layout.TIMESTAMP_AT);
  }

  /** Returns when the message expires, or 0 for never. */
  public long expiration() {
    return longAt(Layout.EXPIRATION_AT);
  }

  public long deliveryTime() {
    return longAt(Layout.DELIVERY_TIME_AT);
  }

  /**
   * Tells whether the sender asked for a delay. If it did not, {@link #deliveryTime} must not hold
   * the message back, however far ahead the sender's clock was.
   */
  public boolean delayed() {
    return has(Layout.DELAYED);
  }

  public Address destination() {
    Address destination = variableHeaders().address();
    if (destination == null) {
      throw new MalformedMessageException("it has no destination");
    }
    return destination;
  }

  public @Nullable Address replyTo() {
    FieldReader fields = variableHeaders();
    fields.skipAddress();
    return fields.address();
  }

  public @Nullable String messageId() {
    CompactId id = compactId();
    return id != null ? id.toString() : (String) headerValue(TEXT_ID);
  }

  /** Returns the correlation id. One that was given as bytes is read as UTF-8. */
  public @Nullable String correlationId() {
    Object id = headerValue(CORRELATION_ID);
    return id instanceof byte[] raw ? Text.decode(raw, 0, raw.length) : (String) id;
  }

  /** Returns the correlation id as it was given: a {@code String}, a {@code byte[]} or null. */
  public @Nullable Object rawCorrelationId() {
    return headerValue(CORRELATION_ID);
  }

  public @Nullable String type() {
    return (String) headerValue(TYPE);
  }

  /** Returns a property's boxed value, or null if it is absent or was set to null. */
  public @Nullable Object property(String name) {
    return propertiesOffset() == bodyOffset() ? null : property(PropertyName.of(name));
  }

  /** Returns a property's boxed value, or null if it is absent or was set to null. */
  public @Nullable Object property(PropertyName name) {
    FieldReader fields = propertyFields();
    return fields.seek(name) ? fields.value() : null;
  }

  public boolean hasProperty(PropertyName name) {
    return propertyFields().seek(name);
  }

  /** Decodes all properties into a new map, in the order in which they were set. */
  public Map<String, @Nullable Object> properties() {
    return propertyFields().entries();
  }

  /** Decodes the properties in order, holding one at a time. */
  public void forEachProperty(BiConsumer<String, @Nullable Object> action) {
    propertyFields().forEachEntry(action);
  }

  public @Nullable Envelope envelope() {
    return Envelope.read(envelopeAndProperties());
  }

  public @Nullable String groupId() {
    return has(Layout.GROUPED) ? propertyAsText(PropertyName.GROUP_ID) : null;
  }

  public @Nullable String duplicateId() {
    return has(Layout.HAS_DUPLICATE_ID) ? propertyAsText(PropertyName.DUPLICATE_ID) : null;
  }

  public BodyType bodyType() {
    return BodyType.of(bytes[Layout.BODY_TYPE_AT]);
  }

  /** Tells a null text or object from an empty one. */
  public boolean hasNullBody() {
    return has(Layout.NULL_BODY);
  }

  /** Returns where in {@link #bytes} the body starts. It runs to their end. */
  public int bodyOffset() {
    return ByteBuffer.wrap(bytes).getInt(Layout.BODY_OFFSET_AT);
  }

  /** Returns how many of {@link #bytes} hold the body, or its pointer. */
  public int bodyLength() {
    return bytes.length - bodyOffset();
  }

  /** Returns the length of the body, wherever it lies. */
  public long fullBodyLength() {
    return hasBodyPointer() ? longAt(bytes.length - Long.BYTES) : bodyLength();
  }

  /** Tells whether the body lies in a file. It must then be fetched before it can be decoded. */
  public boolean hasBodyPointer() {
    return has(Layout.BODY_POINTER);
  }

  public @Nullable BodyPointer bodyPointer() {
    return hasBodyPointer()
        ? BodyPointer.read(ByteBuffer.wrap(bytes, bodyOffset(), BodyPointer.BYTES))
        : null;
  }

  /** Returns this message with a pointer in place of its body. */
  public EncodedMessage withBodyPointer(BodyPointer pointer) {
    byte[] copy = copyOfHead(BodyPointer.BYTES);
    copy[Layout.FLAGS_AT] =
        (byte) ((copy[Layout.FLAGS_AT] & ~Layout.NULL_BODY) | Layout.BODY_POINTER);
    pointer.writeTo(ByteBuffer.wrap(copy, bodyOffset(), BodyPointer.BYTES));
    return new EncodedMessage(copy);
  }

  /**
   * Returns the encoding that this message has with its body inline, up to {@link #bodyOffset}, and
   * then {@code room} bytes of zeros. Once the whole body has been read into those, pass the array
   * to {@link #parse}, since no broker looks inside a body that lies in a file.
   */
  public byte[] copyOfHead(int room) {
    byte[] copy = new byte[Math.addExact(bodyOffset(), room)];
    System.arraycopy(bytes, 0, copy, 0, bodyOffset());
    copy[Layout.FLAGS_AT] = (byte) (copy[Layout.FLAGS_AT] & ~Layout.BODY_POINTER);
    return copy;
  }

  /** Decodes a {@link BodyType#TEXT} body. */
  public @Nullable String textBody() {
    requireInlineBody();
    return hasNullBody() ? null : Text.decode(bytes, bodyOffset(), bodyLength());
  }

  /** Decodes a {@link BodyType#MAP} body into a new map. */
  public Map<String, @Nullable Object> mapBody() {
    return bodyFields().entries();
  }

  /** Decodes a {@link BodyType#STREAM} body into a new list. */
  public List<@Nullable Object> streamBody() {
    return bodyFields().values();
  }

  /**
   * Starts a copy for another queue, with some properties removed and some added. The duplicate id
   * is always removed, or the copy could be dropped as a duplicate.
   */
  public MessageBuilder amend(Set<String> droppedProperties, Map<String, Object> addedProperties) {
    Set<String> leftOut = new HashSet<>(droppedProperties);
    leftOut.add(PropertyName.DUPLICATE_ID.name());
    leftOut.addAll(addedProperties.keySet());
    // Properties are copied as bytes, since a map of small ones takes ten times their size.
    return MessageBuilder.copyOf(this)
        .encodedProperties(
            propertyFields().entriesExcept(leftOut),
            has(Layout.GROUPED) && !leftOut.contains(PropertyName.GROUP_ID.name()))
        .properties(addedProperties);
  }

  /** Returns the id, unless there is none or it is text. */
  public @Nullable CompactId compactId() {
    return has(Layout.COMPACT_ID)
        ? new CompactId(longAt(Layout.ID_ORIGIN_AT), longAt(Layout.ID_SEQUENCE_AT))
        : null;
  }

  boolean has(int flag) {
    return (bytes[Layout.FLAGS_AT] & flag) != 0;
  }

  int propertiesOffset() {
    return ByteBuffer.wrap(bytes).getInt(Layout.PROPERTIES_OFFSET_AT);
  }

  FieldReader variableHeaders() {
    return new FieldReader(bytes, Layout.HEADER_SIZE, propertiesOffset());
  }

  FieldReader propertyFields() {
    FieldReader fields = envelopeAndProperties();
    Envelope.skip(fields);
    return fields;
  }

  FieldReader envelopeAndProperties() {
    return new FieldReader(bytes, propertiesOffset(), bodyOffset());
  }

  FieldReader bodyFields() {
    requireInlineBody();
    return new FieldReader(bytes, bodyOffset(), bytes.length);
  }

  private void requireInlineBody() {
    if (hasBodyPointer()) {
      throw new IllegalStateException("The body lies in a file, and has not been read from it.");
    }
  }

  private long longAt(int offset) {
    return ByteBuffer.wrap(bytes).getLong(offset);
  }

  private @Nullable Object headerValue(int index) {
    FieldReader fields = variableHeaders();
    fields.skipAddress();
    fields.skipAddress();
    for (int skipped = 0; skipped < index; skipped++) {
      fields.skipValue();
    }
    return fields.value();
  }

  private @Nullable String propertyAsText(PropertyName name) {
    Object value = property(name);
    return value == null ? null : value.toString();
  }
}
