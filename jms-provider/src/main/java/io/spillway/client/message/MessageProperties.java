package io.spillway.client.message;

import io.spillway.config.ActiveMqConvention;
import io.spillway.message.NestedValue;
import io.spillway.message.PropertyName;
import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageNotWriteableException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The properties of one message. Those of a received message are read-only, and are looked up in
 * its encoded bytes. Owned by the thread that uses the message.
 */
final class MessageProperties {
  /** Belongs to a delivery, so it is never stored with the message. */
  static final String DELIVERY_COUNT = "JMSXDeliveryCount";

  /** Null once the properties are writable. */
  private @Nullable ReceivedMessage source;

  /** Null until a property is set, or those of a received message are listed. */
  private @Nullable Map<String, @Nullable Object> values;

  MessageProperties(@Nullable ReceivedMessage source) {
    this.source = source;
  }

  @Nullable Object get(@Nullable String name) {
    if (name == null) {
      return null;
    }
    if (source != null && isDeliveryCount(name)) {
      return source.deliveryCount();
    }
    if (values != null) {
      return values.get(name);
    }
    return source == null ? null : source.encoded().property(name);
  }

  boolean contains(@Nullable String name) {
    if (name == null) {
      return false;
    }
    if (isDeliveryCount(name)) {
      return true;
    }
    if (values != null) {
      return values.containsKey(name);
    }
    return source != null && source.encoded().hasProperty(PropertyName.of(name));
  }

  Enumeration<String> names() {
    List<String> names = new ArrayList<>(all().keySet());
    if (isDeliveryCount(DELIVERY_COUNT) && !names.contains(DELIVERY_COUNT)) {
      names.add(DELIVERY_COUNT);
    }
    return Collections.enumeration(names);
  }

  /** Returns what was set or stored, which the caller must not change. */
  Map<String, @Nullable Object> all() {
    if (values == null && source != null) {
      values = source.encoded().properties();
    }
    return values == null ? Collections.emptyMap() : values;
  }

  /** Takes any name, also one that no selector can spell: frameworks use '-' and '.' freely. */
  void checkSettable(@Nullable String name, @Nullable Object value) throws JMSException {
    if (name == null || name.isEmpty()) {
      throw new IllegalArgumentException("A property's name cannot be null or empty.");
    }
    if (source != null) {
      throw new MessageNotWriteableException(
          "Cannot set '%s': the properties of a received message are read-only. Call clearProperties() first."
              .formatted(name));
    }
    if (value != null && !Conversions.isPropertyValue(value)) {
      checkMapOrList(name, value);
    }
    ActiveMqConvention.noticeProperty(name);
  }

  private static void checkMapOrList(String name, Object value) throws MessageFormatException {
    if (!NestedValue.isMapOrList(value) || ReservedProperties.needsSimpleValue(name)) {
      throw new MessageFormatException(
          "Property '%s' cannot hold a %s. Give a Boolean, Byte, Short, Integer, Long, Float, Double or String."
              .formatted(name, value.getClass().getTypeName()));
    }
    Conversions.checkedMapOrList(name, value);
  }

  void put(String name, @Nullable Object value) {
    if (values == null) {
      values = new LinkedHashMap<>();
    }
    values.put(name, value);
  }

  boolean isReadOnly() {
    return source != null;
  }

  void clear() {
    source = null;
    values = null;
  }

  private boolean isDeliveryCount(String name) {
    return source != null && source.deliveryCount() > 0 && name.equals(DELIVERY_COUNT);
  }
}
