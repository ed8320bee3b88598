package io.spillway.benchmarks.provider;

import jakarta.jms.ConnectionFactory;
import org.apache.qpid.jms.JmsConnectionFactory;

/** The library with which a load reaches a broker in another JVM. */
public enum Client {
  /** Each broker's own, in its own protocol. */
  OWN,
  /** Qpid JMS, the same for every broker. */
  AMQP,
  /** The benchmarks' own small client, the same for every broker. */
  STOMP;

  public ConnectionFactory connect(Provider provider, int port) {
    return switch (this) {
      case OWN -> provider.connect(Provider.loopback(port));
      case AMQP -> new JmsConnectionFactory("amqp://127.0.0.1:" + port);
      case STOMP -> throw new IllegalStateException("STOMP has no JMS client.");
    };
  }
}
