package io.spillway.spring;

import java.time.Duration;
import java.util.Optional;
import org.springframework.util.ClassUtils;

/** The {@code pool.*} properties of Boot's ActiveMQ and Artemis starters, with Boot's defaults. */
record PoolSettings(
    boolean blockIfFull,
    Duration blockIfFullTimeout,
    Duration idleTimeout,
    int maxConnections,
    int maxSessionsPerConnection,
    Duration timeBetweenExpirationCheck,
    boolean useAnonymousProducers) {
  private static final String POOL_CLASS = "org.messaginghub.pooled.jms.JmsPoolConnectionFactory";
  private static final Duration NEVER = Duration.ofMillis(-1);

  /** Returns nothing unless pooling is turned on. */
  static Optional<PoolSettings> of(ActiveMqProperties activeMq) {
    return activeMq
        .find("pool.enabled", Boolean.class)
        .filter(ActiveMqProperties.Property::value)
        .map(enabled -> read(enabled.name(), activeMq));
  }

  private static PoolSettings read(String enabledBy, ActiveMqProperties activeMq) {
    if (!ClassUtils.isPresent(POOL_CLASS, null)) {
      throw new IllegalArgumentException(
          "Property '%s' asks for a pool. Add the dependency org.messaginghub:pooled-jms, or remove the property."
              .formatted(enabledBy));
    }
    return new PoolSettings(
        activeMq.value("pool.block-if-full", Boolean.class).orElse(true),
        activeMq.value("pool.block-if-full-timeout", Duration.class).orElse(NEVER),
        activeMq.value("pool.idle-timeout", Duration.class).orElse(Duration.ofSeconds(30)),
        activeMq.value("pool.max-connections", Integer.class).orElse(1),
        activeMq.value("pool.max-sessions-per-connection", Integer.class).orElse(500),
        activeMq.value("pool.time-between-expiration-check", Duration.class).orElse(NEVER),
        activeMq.value("pool.use-anonymous-producers", Boolean.class).orElse(true));
  }
}
