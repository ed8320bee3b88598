package io.spillway.server.soak;

import jakarta.jms.ConnectionFactory;
import java.util.SplittableRandom;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.apache.qpid.jms.provider.exceptions.ProviderIOException;

/** Works with Qpid JMS. With small frames, most messages arrive in several. */
final class AmqpWorker extends ForeignJmsWorker {
  private final int port;

  AmqpWorker(Workload workload, int port, SplittableRandom random) {
    super(workload, random, "AMQP");
    this.port = port;
  }

  @Override
  ConnectionFactory factory(int prefetch) {
    return new JmsConnectionFactory(
        "amqp://127.0.0.1:%d?jms.prefetchPolicy.all=%d&amqp.maxFrameSize=%d"
            .formatted(port, prefetch, between(1024, 1 << 20)));
  }

  @Override
  boolean meansLostLink(Throwable thrown) {
    return thrown instanceof ProviderIOException || super.meansLostLink(thrown);
  }
}
