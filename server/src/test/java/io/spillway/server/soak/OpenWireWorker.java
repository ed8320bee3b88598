package io.spillway.server.soak;

import jakarta.jms.ConnectionFactory;
import java.util.SplittableRandom;
import org.apache.activemq.ActiveMQConnectionFactory;

/** Works with ActiveMQ Classic's client. */
final class OpenWireWorker extends ForeignJmsWorker {
  private final String url;

  OpenWireWorker(Workload workload, int port, SplittableRandom random) {
    super(workload, random, "OpenWire");
    this.url =
        "tcp://127.0.0.1:"
            + port
            + "?jms.redeliveryPolicy.initialRedeliveryDelay=0&jms.redeliveryPolicy.maximumRedeliveries=1";
  }

  @Override
  ConnectionFactory factory(int prefetch) {
    return new ActiveMQConnectionFactory(
        url + "&jms.prefetchPolicy.all=" + prefetch + "&jms.useCompression=" + oneIn(4));
  }
}
