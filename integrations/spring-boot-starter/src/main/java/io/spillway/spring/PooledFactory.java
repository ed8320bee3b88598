package io.spillway.spring;

import jakarta.jms.ConnectionFactory;
import org.messaginghub.pooled.jms.JmsPoolConnectionFactory;

/** A pool that stops with the context. Only an application that has pooled-jms loads this class. */
final class PooledFactory extends JmsPoolConnectionFactory implements AutoCloseable {
  private PooledFactory() {}

  static ConnectionFactory over(ConnectionFactory target, PoolSettings settings) {
    var pool = new PooledFactory();
    pool.setConnectionFactory(target);
    pool.setBlockIfSessionPoolIsFull(settings.blockIfFull());
    pool.setBlockIfSessionPoolIsFullTimeout(settings.blockIfFullTimeout().toMillis());
    pool.setConnectionIdleTimeout(
        (int) Math.min(Integer.MAX_VALUE, settings.idleTimeout().toMillis()));
    pool.setMaxConnections(settings.maxConnections());
    pool.setMaxSessionsPerConnection(settings.maxSessionsPerConnection());
    pool.setConnectionCheckInterval(settings.timeBetweenExpirationCheck().toMillis());
    pool.setUseAnonymousProducers(settings.useAnonymousProducers());
    return pool;
  }

  @Override
  public void close() {
    stop();
  }
}
