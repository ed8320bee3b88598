package io.spillway.spring;

import jakarta.jms.ConnectionFactory;
import java.time.Duration;
import org.messaginghub.pooled.jms.JmsPoolConnectionFactory;

/** A pool that stops with the context. Only an application that has pooled-jms loads this class. */
final class PooledFactory extends JmsPoolConnectionFactory implements AutoCloseable {
  private static final Duration NEVER = Duration.ofMillis(-1);

  private PooledFactory() {}

  /** Applies the {@code pool.*} properties of Boot's ActiveMQ starters, with Boot's defaults. */
  static ConnectionFactory over(ConnectionFactory target, ActiveMqStarterProperties given) {
    var pool = new PooledFactory();
    pool.setConnectionFactory(target);
    pool.setBlockIfSessionPoolIsFull(given.value("pool.block-if-full", Boolean.class).orElse(true));
    pool.setBlockIfSessionPoolIsFullTimeout(millis(given, "pool.block-if-full-timeout", NEVER));
    long idleMillis = millis(given, "pool.idle-timeout", Duration.ofSeconds(30));
    pool.setConnectionIdleTimeout((int) Math.min(Integer.MAX_VALUE, idleMillis));
    pool.setMaxConnections(given.value("pool.max-connections", Integer.class).orElse(1));
    pool.setMaxSessionsPerConnection(
        given.value("pool.max-sessions-per-connection", Integer.class).orElse(500));
    pool.setConnectionCheckInterval(millis(given, "pool.time-between-expiration-check", NEVER));
    pool.setUseAnonymousProducers(
        given.value("pool.use-anonymous-producers", Boolean.class).orElse(true));
    return pool;
  }

  private static long millis(ActiveMqStarterProperties given, String key, Duration otherwise) {
    return given.value(key, Duration.class).orElse(otherwise).toMillis();
  }

  @Override
  public void close() {
    stop();
  }
}
