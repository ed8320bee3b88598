package io.spillway.protocol.openwire.message;

import io.spillway.message.Address;
import io.spillway.message.NestedValue;
import io.spillway.message.PropertyName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.activemq.command.ActiveMQBlobMessage;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.util.ByteSequence;
import org.jspecify.annotations.Nullable;

/** Gathers the properties of a client's message, and the fields that are stored as properties. */
final class InboundProperties {
  private InboundProperties() {}

  /** Returns a new map, or null if there is nothing to put in one. */
  static @Nullable Map<String, @Nullable Object> of(ActiveMQMessage message) {
    ByteSequence marshalled = message.getMarshalledProperties();
    if (marshalled == null && !hasCarriedFields(message)) {
      return null;
    }
    Map<String, @Nullable Object> properties = new LinkedHashMap<>();
    if (marshalled != null) {
      new PrimitiveReader(marshalled).readProperties(properties);
      properties.remove("JMSXDeliveryCount");
      wrapTypesOutsideJms(properties);
    }
    putCarriedFields(message, properties);
    requireSimple(properties, PropertyName.GROUP_ID);
    requireSimple(properties, PropertyName.DUPLICATE_ID);
    return properties;
  }

  private static boolean hasCarriedFields(ActiveMQMessage message) {
    return message.getGroupID() != null
        || message.getGroupSequence() != 0
        || message.getUserID() != null
        || message.getOriginalDestination() != null
        || message instanceof ActiveMQBlobMessage;
  }

  private static void putCarriedFields(
      ActiveMQMessage message, Map<String, @Nullable Object> properties) {
    putIfSet(properties, CarriedProperties.GROUP_ID, message.getGroupID());
    if (message.getGroupSequence() != 0) {
      properties.put(CarriedProperties.GROUP_SEQUENCE, message.getGroupSequence());
    }
    putIfSet(properties, CarriedProperties.USER_ID, message.getUserID());
    if (message.getOriginalDestination() != null) {
      Address original = Destinations.addressOf(message.getOriginalDestination());
      properties.put(
          CarriedProperties.ORIGINAL_DESTINATION, original.kind().scheme() + original.name());
    }
    if (message instanceof ActiveMQBlobMessage blob) {
      properties.put(CarriedProperties.BLOB_URL, blob.getRemoteBlobUrl());
      putIfSet(properties, CarriedProperties.BLOB_MIME_TYPE, blob.getMimeType());
    }
  }

  private static void putIfSet(
      Map<String, @Nullable Object> properties, String name, @Nullable String value) {
    if (value != null) {
      properties.put(name, value);
    }
  }

  private static void wrapTypesOutsideJms(Map<String, @Nullable Object> properties) {
    List<String> wrapped = new ArrayList<>(0);
    for (Map.Entry<String, @Nullable Object> property : properties.entrySet()) {
      Object value = property.getValue();
      if (value instanceof Character || value instanceof byte[]) {
        property.setValue(value instanceof Character ? value.toString() : List.of(value));
        wrapped.add(property.getKey());
      }
    }
    if (!wrapped.isEmpty()) {
      properties.put(CarriedProperties.WRAPPED, wrapped);
    }
  }

  private static void requireSimple(Map<String, @Nullable Object> properties, PropertyName name) {
    Object value = properties.get(name.name());
    if (value instanceof NestedValue || value instanceof List) {
      throw new IllegalArgumentException(
          "Property '" + name + "' cannot be a map, a list or a byte array.");
    }
  }
}
