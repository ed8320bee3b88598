package io.spillway.protocol.openwire.message;

import io.spillway.message.Address;
import io.spillway.protocol.foreign.WrappedProperties;
import java.util.LinkedHashMap;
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
      WrappedProperties.wrap(properties);
    }
    putCarriedFields(message, properties);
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
}
