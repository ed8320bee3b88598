package io.spillway.spring;

import io.spillway.spring.ActiveMqStarterProperties.Property;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;

/**
 * Finds the broker of an application that has no {@code spillway.broker-url}. It is embedded only
 * if nothing points at a server, because sends to a private broker succeed and reach nobody.
 */
record BrokerLocation(Binder binder, ActiveMqStarterProperties activeMq) {
  static final String DEFAULT_EMBEDDED = "vm://localhost";
  private static final String DEFAULT_SERVER = "tcp://localhost:61616";

  /** The values of {@code spring.artemis.mode}. */
  enum Mode {
    NATIVE,
    EMBEDDED
  }

  /** Returns the URL, with the property to name if it is refused. */
  Property<String> url() {
    Optional<Mode> mode = activeMq.value("mode", Mode.class);
    Optional<Boolean> embed = activeMq.value("embedded.enabled", Boolean.class);
    Optional<Boolean> inMemory = activeMq.value("in-memory", Boolean.class);
    // Artemis's mode wins over its URL, which is how a test profile overrides production's.
    if (mode.equals(Optional.of(Mode.EMBEDDED))) {
      if (isSet("spring.activemq.broker-url")) {
        throw ActiveMqStarterProperties.conflict(
            "spring.artemis.mode", "spring.activemq.broker-url");
      }
      return embedded();
    }
    Optional<Property<String>> given = activeMq.find("broker-url", String.class);
    if (given.isPresent()) {
      return given.get();
    }
    refuseHostAndPort();
    boolean remote = mode.isPresent() || !embed.or(() -> inMemory).orElse(!hasLoginForServer());
    return remote ? new Property<>("spillway.broker-url", DEFAULT_SERVER) : embedded();
  }

  /** Artemis keeps the brokers of one JVM apart by their ids, and so do their names here. */
  private Property<String> embedded() {
    return activeMq
        .find("embedded.server-id", Integer.class)
        .map(id -> new Property<>(id.name(), "vm://" + id.value()))
        .orElse(new Property<>("spillway.broker-url", DEFAULT_EMBEDDED));
  }

  private void refuseHostAndPort() {
    for (String key : new String[] {"host", "port"}) {
      Optional<Property<String>> found = activeMq.find(key, String.class);
      if (found.isPresent()) {
        throw new IllegalArgumentException(
            "Property '%s' points at a server, but Boot does not read it. Set spillway.broker-url=tcp://HOST:PORT."
                .formatted(found.get().name()));
      }
    }
  }

  /** A login or TLS is for a server, unless the embedded broker has users or JAAS. */
  private boolean hasLoginForServer() {
    boolean login =
        binder.bind("spillway.use-tls", Boolean.class).orElse(false)
            || Stream.of(
                    "spillway.user",
                    "spillway.key-store",
                    "spillway.trust-store",
                    "spring.activemq.user",
                    "spring.artemis.user")
                .anyMatch(this::isSet);
    return login
        && !binder.bind("spillway.jaas-domain", String.class).isBound()
        && !binder.bind("spillway.users", Bindable.mapOf(String.class, String.class)).isBound();
  }

  private boolean isSet(String name) {
    return !binder.bind(name, String.class).orElse("").isBlank();
  }
}
