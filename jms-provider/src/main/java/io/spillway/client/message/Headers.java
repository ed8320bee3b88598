package io.spillway.client.message;

import io.spillway.client.destination.Destinations;
import io.spillway.message.Address;
import io.spillway.message.CompactId;
import io.spillway.message.EncodedMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.Message;
import org.jspecify.annotations.Nullable;

/** The header fields of one message. Owned by the thread that uses the message. */
final class Headers {
  int deliveryMode = Message.DEFAULT_DELIVERY_MODE;
  int priority = Message.DEFAULT_PRIORITY;
  long timestamp;
  long expiration;
  long deliveryTime;
  boolean redelivered;
  @Nullable Destination destination;
  @Nullable Destination replyTo;
  @Nullable String type;

  /** A String, or a {@link CompactId} that nobody has asked for as text yet. */
  @Nullable Object id;

  /** A String or a byte[], as it was given. */
  @Nullable Object correlationId;

  static Headers of(ReceivedMessage source) {
    EncodedMessage encoded = source.encoded();
    CompactId compactId = encoded.compactId();
    Address replyTo = encoded.replyTo();
    Headers headers = new Headers();
    headers.deliveryMode =
        encoded.persistent() ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT;
    headers.priority = encoded.priority();
    headers.timestamp = encoded.timestamp();
    headers.expiration = encoded.expiration();
    headers.deliveryTime = encoded.deliveryTime();
    headers.redelivered = source.deliveryCount() > 1;
    headers.destination = Destinations.of(encoded.destination());
    headers.replyTo = replyTo == null ? null : Destinations.of(replyTo);
    headers.type = encoded.type();
    headers.id = compactId != null ? compactId : encoded.messageId();
    headers.correlationId = encoded.rawCorrelationId();
    return headers;
  }

  @Nullable String idAsText() {
    if (id instanceof CompactId compact) {
      id = compact.toString();
    }
    return (String) id;
  }
}
