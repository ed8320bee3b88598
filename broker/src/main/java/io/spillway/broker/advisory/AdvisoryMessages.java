package io.spillway.broker.advisory;

import io.spillway.broker.destination.Client;
import io.spillway.broker.storage.Storage;
import io.spillway.message.Address;
import io.spillway.message.Advisory;
import io.spillway.message.CompactId;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes the advisory that one subscriber gets. Each method returns null if the subscriber does not
 * want it, or may not see it. Owned by the publisher's thread.
 */
final class AdvisoryMessages {
  private final Storage storage;
  private final Supplier<Advisories.Origin> origin;

  /** Connections' numbers start again with each run, so their ids have this too. */
  private final long run = ThreadLocalRandom.current().nextLong();

  private long sequence;

  AdvisoryMessages(Storage storage, Supplier<Advisories.Origin> origin) {
    this.storage = storage;
    this.origin = origin;
  }

  @Nullable EncodedMessage of(Subject subject, boolean added, KnownSubjects known, Subscriber to) {
    String topic = AdvisoryTopics.of(subject);
    if (!to.wants(topic)) {
      return null;
    }
    Map<String, Object> properties = new LinkedHashMap<>();
    properties.put(Advisory.EVENT, added ? Advisory.ADDED : Advisory.REMOVED);
    if (subject instanceof Subject.Connection connection && to.maySee(connection)) {
      putOwner(properties, connection.client());
      properties.put(Advisory.CONNECTION_ID, idOf(connection.client()));
      properties.put(Advisory.PROTOCOL, connection.protocol());
      properties.put(Advisory.CLIENT_ADDRESS, connection.address());
    } else if (subject instanceof Subject.Destination destination && to.maySee(destination)) {
      properties.put(Advisory.DESTINATION, textOf(destination.address()));
    } else if (subject instanceof Subject.Endpoint endpoint) {
      return of(endpoint, properties, known, to);
    } else {
      return null;
    }
    return build(topic, properties);
  }

  private @Nullable EncodedMessage of(
      Subject.Endpoint endpoint,
      Map<String, Object> properties,
      KnownSubjects known,
      Subscriber to) {
    // To whoever watches one destination, a wildcard's consumer is a consumer of that one.
    Address watched =
        KnownSubjects.isWildcard(endpoint.destination()) ? to.watchedFor(endpoint) : null;
    Address destination = watched != null ? watched : endpoint.destination();
    if (!to.maySee(endpoint, destination)) {
      return null;
    }
    boolean withOwner = to.maySeeOwnerOf(endpoint);
    // Even a connection's number would show which endpoints have one owner.
    String id =
        (withOwner ? idOf(endpoint.client()) + ":" + endpoint.sessionId() : idOf(0) + ":0")
            + ":"
            + endpoint.id();
    properties.put(Advisory.DESTINATION, textOf(destination));
    if (withOwner) {
      properties.put(Advisory.CONNECTION_ID, idOf(endpoint.client()));
      putOwner(properties, endpoint.client());
    }
    if (endpoint instanceof Subject.Consumer consumer) {
      properties.put(Advisory.CONSUMER_ID, id);
      properties.put(Advisory.CONSUMER_COUNT, known.consumersOf(destination));
      if (withOwner) {
        putText(properties, Advisory.SELECTOR, consumer.spec().selector());
        putText(properties, Advisory.SUBSCRIPTION, consumer.spec().subscriptionName());
        properties.put(Advisory.NO_LOCAL, consumer.spec().noLocal());
      }
    } else {
      properties.put(Advisory.PRODUCER_ID, id);
      properties.put(Advisory.PRODUCER_COUNT, known.producersOf(destination));
    }
    String topic =
        watched != null
            ? AdvisoryTopics.prefixOf(endpoint) + watched.name()
            : AdvisoryTopics.of(endpoint);
    return build(topic, properties);
  }

  @Nullable EncodedMessage of(Event.Failure failure, Subscriber to) {
    String topic = AdvisoryTopics.of(failure);
    if (!to.wants(topic) || !to.maySeeMessagesOf(failure.source())) {
      return null;
    }
    Map<String, Object> properties = new LinkedHashMap<>(failure.facts());
    properties.put(Advisory.EVENT, failure.expired() ? Advisory.EXPIRED : Advisory.DEAD_LETTERED);
    properties.put(Advisory.DESTINATION, textOf(failure.source()));
    return build(topic, properties);
  }

  private EncodedMessage build(String topic, Map<String, Object> properties) {
    Advisories.Origin broker = origin.get();
    properties.put(Advisory.BROKER_ID, Long.toHexString(storage.journal().storeId()));
    properties.put(Advisory.BROKER_NAME, broker.name());
    properties.put(Advisory.BROKER_URL, broker.url());
    long now = storage.now();
    return new MessageBuilder(Address.topic(topic))
        .persistent(false)
        .compactId(new CompactId(run, ++sequence))
        .timestamp(now)
        .deliveryTime(now)
        .type(Advisory.TYPE)
        .properties(properties)
        .build();
  }

  private static void putOwner(Map<String, Object> properties, Client owner) {
    putText(properties, Advisory.CLIENT_ID, owner.clientId());
    putText(properties, Advisory.USER, owner.user().name());
  }

  private static void putText(Map<String, Object> properties, String name, @Nullable String text) {
    if (text != null && !text.isEmpty()) {
      properties.put(name, text);
    }
  }

  private String idOf(Client client) {
    return idOf(client.connectionId());
  }

  private String idOf(long connectionId) {
    return "ID:" + HexFormat.of().toHexDigits(run) + "-" + connectionId;
  }

  private static String textOf(Address address) {
    return address.kind().scheme() + address.name();
  }
}
