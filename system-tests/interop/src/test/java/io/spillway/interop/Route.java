package io.spillway.interop;

import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.junit.TestBroker;
import io.spillway.server.BrokerListener;
import org.jspecify.annotations.Nullable;

/** A way to a test's broker, so that a framework is tried on each kind of URL. */
record Route(SpillwayConnectionFactory factory, @Nullable BrokerListener listener)
    implements AutoCloseable {
  enum Kind {
    EMBEDDED,
    TCP,
    FAILOVER
  }

  static Route to(TestBroker broker, Kind kind) {
    if (kind == Kind.EMBEDDED) {
      return new Route(new SpillwayConnectionFactory(broker.url()), null);
    }
    BrokerListener listener = BrokerListener.start(broker.url() + "?port=0");
    String url =
        kind == Kind.TCP
            ? listener.url()
            : "failover:(" + listener.url() + ")?maxReconnectAttempts=1";
    return new Route(new SpillwayConnectionFactory(url), listener);
  }

  @Override
  public void close() {
    factory.close();
    if (listener != null) {
      listener.close();
    }
  }
}
