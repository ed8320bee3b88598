package io.spillway.protocol.amqp.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillway.message.Address;
import io.spillway.message.BodyType;
import io.spillway.message.EncodedMessage;
import io.spillway.message.NestedValue;
import io.spillway.message.PropertyName;
import io.spillway.message.ValueCursor;
import io.spillway.protocol.amqp.codec.ValueBuffer;
import io.spillway.protocol.amqp.message.MessageHead.Field;
import io.spillway.protocol.foreign.WrappedProperties;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.MessageAnnotations;
import org.apache.qpid.protonj2.types.messaging.Properties;
import org.jspecify.annotations.Nullable;

/** Writes a stored message as AMQP sections. Used for one message, by one thread. */
final class OutboundSections {
  /** The most that one data section is given, well within what any client can count. */
  private static final long MAX_SECTION_BYTES = 1L << 30;

  private static final long MAX_STRING_BYTES = 0xffff_ffffL;
  private static final byte[] SERIALIZED_NULL = {(byte) 0xac, (byte) 0xed, 0, 5, 0x70};
  private static final int USUAL_BYTES = 256;

  private static final Symbol JMS_TYPE = Symbol.valueOf(MessageHead.JMS_TYPE);
  private static final Symbol JMS_DESTINATION = Symbol.valueOf(MessageHead.JMS_DESTINATION);
  private static final Symbol JMS_REPLY_TO = Symbol.valueOf(MessageHead.JMS_REPLY_TO);
  private static final Symbol DELIVERY_TIME = Symbol.valueOf(MessageHead.DELIVERY_TIME);

  private static final PropertyName STOMP_CONTENT_TYPE = PropertyName.of("content-type");
  private static final PropertyName STOMP_CONTENT_ENCODING = PropertyName.of("content-encoding");

  private final EncodedMessage stored;
  private final Properties fields = new Properties();
  private final ValueBuffer out = new ValueBuffer(USUAL_BYTES);

  private OutboundSections(EncodedMessage stored) {
    this.stored = stored;
  }

  /** Returns the form of a message that did not come from an AMQP client. */
  static OriginalForm translate(EncodedMessage stored) {
    var sections = new OutboundSections(stored);
    sections.writeAnnotations();
    sections.fillFields();
    if (stored.bodyType() == BodyType.BYTES) {
      sections.describeBytes();
    }
    sections.writeFieldsAndProperties(Map.of());
    return sections.withBody();
  }

  /**
   * Returns the head of an AMQP client's message that the broker has changed, as it does a dead
   * letter. What it has not changed keeps its AMQP type.
   */
  static ByteBuffer amendedHead(EncodedMessage stored, ByteBuffer originalHead) {
    int start = originalHead.arrayOffset() + originalHead.position();
    var original = new MessageHead(originalHead.array(), start, start + originalHead.remaining());
    var sections = new OutboundSections(stored);
    original.writeAnnotationsOfCopy(sections.out);
    sections.fillFields();
    sections.fields.setTo(original.text(Field.TO)).setReplyTo(original.text(Field.REPLY_TO));
    sections.fields.setContentType(original.text(Field.CONTENT_TYPE));
    Map<String, ByteBuffer> originalValues = new HashMap<>();
    original.forEachProperty(originalValues::put);
    sections.writeFieldsAndProperties(originalValues);
    return sections.out.bytes();
  }

  private void writeAnnotations() {
    Map<Symbol, Object> annotations = new LinkedHashMap<>();
    annotations.put(JMS_TYPE, (byte) MessageHead.JMS_TYPES.indexOf(stored.bodyType()));
    annotations.put(JMS_DESTINATION, annotationOf(stored.destination()));
    Address replyTo = stored.replyTo();
    if (replyTo != null) {
      annotations.put(JMS_REPLY_TO, annotationOf(replyTo));
    }
    if (stored.delayed()) {
      annotations.put(DELIVERY_TIME, stored.deliveryTime());
    }
    out.write(new MessageAnnotations(annotations));
  }

  private static byte annotationOf(Address address) {
    return (byte) Addresses.JMS_KINDS.indexOf(address.kind());
  }

  private void fillFields() {
    fields.setMessageId(MessageIds.toAmqp(stored.messageId()));
    fields.setCorrelationId(MessageIds.toAmqp(stored.rawCorrelationId()));
    fields.setTo(stored.destination().name()).setSubject(stored.type());
    Address replyTo = stored.replyTo();
    fields.setReplyTo(replyTo == null ? null : Addresses.format(replyTo));
    if (stored.timestamp() > 0) {
      fields.setCreationTime(stored.timestamp());
    }
    if (stored.expiration() > 0) {
      fields.setAbsoluteExpiryTime(stored.expiration());
    }
  }

  /** A STOMP client says what its bytes are in two headers, which have become properties. */
  private void describeBytes() {
    fields.setContentType(
        stored.property(STOMP_CONTENT_TYPE) instanceof String type
            ? type
            : CarriedProperties.OCTET_STREAM);
    if (stored.property(STOMP_CONTENT_ENCODING) instanceof String encoding) {
      fields.setContentEncoding(encoding);
    }
  }

  /** The properties are written first, and apart, since some of them turn out to be fields. */
  private void writeFieldsAndProperties(Map<String, ByteBuffer> originalValues) {
    var properties = new ValueBuffer(stored.bodyOffset());
    int start = Section.APPLICATION_PROPERTIES.begin(properties).beginCompound(true);
    int count = 0;
    var wrapped = new WrappedProperties(stored);
    for (ValueCursor all = ValueCursor.overProperties(stored); all.hasMore(); ) {
      String name = all.name();
      Object value = wrapped.unwrap(name, all.value());
      if (name.startsWith("JMS") && takeAsField(name, value)) {
        continue;
      }
      ByteBuffer original = originalValues.get(name);
      properties.write(name);
      if (original != null && Objects.deepEquals(new JmsValues().read(original), value)) {
        properties.writeEncoded(original);
      } else {
        writeValue(value, properties);
      }
      count += 2;
    }
    properties.endCompound(start, count);
    if (stored.bodyType() == BodyType.OBJECT) {
      fields.setContentType(CarriedProperties.SERIALIZED_OBJECT);
    }
    out.write(fields);
    if (count > 0) {
      out.writeEncoded(properties.bytes());
    }
  }

  /** Tells whether a property has gone into a field, and so is not to be written. */
  private boolean takeAsField(String name, @Nullable Object value) {
    if (name.equals(CarriedProperties.GROUP_SEQUENCE) && value instanceof Integer sequence) {
      fields.setGroupSequence(Integer.toUnsignedLong(sequence));
      return true;
    }
    if (!(value instanceof String text)) {
      return name.equals(WrappedProperties.NAMES) || name.equals(CarriedProperties.ENCODED_BODY);
    }
    switch (name) {
      case CarriedProperties.GROUP_ID -> fields.setGroupId(text);
      case CarriedProperties.USER_ID -> fields.setUserId(text.getBytes(UTF_8));
      case CarriedProperties.CONTENT_TYPE -> fields.setContentType(text);
      case CarriedProperties.CONTENT_ENCODING -> fields.setContentEncoding(text);
      case CarriedProperties.REPLY_TO_GROUP_ID -> fields.setReplyToGroupId(text);
      default -> {
        return false;
      }
    }
    return true;
  }

  private static void writeValue(@Nullable Object value, ValueBuffer out) {
    if (value instanceof NestedValue nested) {
      writeCompound(ValueCursor.over(nested), nested.isMap(), out);
    } else {
      out.write(value instanceof byte[] bytes ? new Binary(bytes) : value);
    }
  }

  private static void writeCompound(ValueCursor values, boolean isMap, ValueBuffer out) {
    int start = out.beginCompound(isMap);
    int count = 0;
    for (; values.hasMore(); count += isMap ? 2 : 1) {
      if (isMap) {
        out.write(values.name());
      }
      writeValue(values.value(), out);
    }
    out.endCompound(start, count);
  }

  private OriginalForm withBody() {
    BodyType type = stored.bodyType();
    List<OriginalForm.Run> runs = List.of();
    if (type == BodyType.MAP || type == BodyType.STREAM) {
      Section section = type == BodyType.MAP ? Section.VALUE : Section.SEQUENCE;
      writeCompound(ValueCursor.overBody(stored), type == BodyType.MAP, section.begin(out));
    } else if (type == BodyType.OBJECT && stored.hasNullBody()) {
      Section.DATA.begin(out).write(new Binary(SERIALIZED_NULL));
    } else if (stored.hasNullBody()) {
      Section.VALUE.begin(out).write(null);
    } else {
      runs = runsOf(type == BodyType.TEXT, stored.fullBodyLength());
    }
    return new OriginalForm(out.bytes(), runs, ByteBuffer.allocate(0));
  }

  private static List<OriginalForm.Run> runsOf(boolean isText, long length) {
    if (isText && length <= MAX_STRING_BYTES) {
      return List.of(runOf(Section.VALUE, length, 1));
    }
    long full = length / MAX_SECTION_BYTES;
    OriginalForm.Run last = runOf(Section.DATA, length % MAX_SECTION_BYTES, 1);
    return full == 0 ? List.of(last) : List.of(runOf(Section.DATA, MAX_SECTION_BYTES, full), last);
  }

  private static OriginalForm.Run runOf(Section section, long length, long count) {
    ValueBuffer prefix = section.begin(new ValueBuffer(Long.BYTES));
    return new OriginalForm.Run(
        prefix.writeSize(section == Section.VALUE, length).bytes(), length, count);
  }
}
