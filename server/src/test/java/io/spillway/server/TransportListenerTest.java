package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.jms.DefaultTransportListener;
import io.spillway.jms.SpillwayConnection;
import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.jms.TransportListener;
import io.spillway.server.demo.LoopbackCluster;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TransportListenerTest {
  private static final String BROKER = "vm://listened-to?persistent=false&port=";

  private final BlockingQueue<String> events = new LinkedBlockingQueue<>();
  private final TransportListener recorder =
      new TransportListener() {
        @Override
        public void transportInterupted() {
          events.add("interrupted");
        }

        @Override
        public void transportResumed() {
          events.add("resumed");
        }

        @Override
        public void onException(IOException error) {
          events.add("exception");
        }
      };
  private BrokerListener server = BrokerListener.start(BROKER + LoopbackCluster.freePort());

  @AfterEach
  void stopServer() {
    server.close();
  }

  private SpillwayConnection connect(String url, TransportListener listener) throws JMSException {
    var factory = new SpillwayConnectionFactory(url);
    factory.setTransportListener(listener);
    var connection = (SpillwayConnection) factory.createConnection();
    connection.setFailoverListener(event -> events.add(event.name()));
    return connection;
  }

  private void expect(String... expected) throws InterruptedException {
    for (String event : expected) {
      assertThat(events.poll(30, TimeUnit.SECONDS)).isEqualTo(event);
    }
  }

  @Test
  void eachOutageIsToldInOrder() throws Exception {
    int port = server.port();
    try (var connection = connect("failover:(" + server.url() + ")", recorder)) {
      expect("resumed");
      for (int outage = 0; outage < 2; outage++) {
        server.close();
        expect("FAILURE_DETECTED", "interrupted");
        server = BrokerListener.start(BROKER + port);
        expect("FAILOVER_COMPLETED", "resumed");
      }
      connection.removeTransportListener(recorder);
      server.close();
      server = BrokerListener.start(BROKER + port);
      expect("FAILURE_DETECTED", "FAILOVER_COMPLETED");
    }
  }

  @Test
  void givingUpIsTold() throws Exception {
    try (var connection =
        connect("failover:(" + server.url() + ")?maxReconnectAttempts=1", recorder)) {
      server.close();
      expect("resumed", "FAILURE_DETECTED", "interrupted", "FAILOVER_FAILED", "exception");
      assertThatThrownBy(connection::createSession).isInstanceOf(JMSException.class);
    }
  }

  @Test
  void withoutFailoverALossIsFinalAndTheFactorysExceptionListenerHearsIt() throws Exception {
    var failed = new CountDownLatch(1);
    var factory = new SpillwayConnectionFactory(server.url());
    factory.setExceptionListener(error -> failed.countDown());
    try (var connection = (SpillwayConnection) factory.createConnection()) {
      connection.addTransportListener(recorder);
      connection.setFailoverListener(event -> events.add(event.name()));
      server.close();
      expect("FAILURE_DETECTED", "FAILOVER_FAILED", "exception");
      assertThat(failed.await(30, TimeUnit.SECONDS)).isTrue();
    }
  }

  @Test
  void aListenerThatBlocksAndThrowsStopsNeitherReconnectingNorLaterEvents() throws Exception {
    var release = new CompletableFuture<Boolean>();
    TransportListener faulty =
        new DefaultTransportListener() {
          @Override
          public void transportInterupted() {
            events.add("blocked");
            release.join();
            throw new IllegalStateException("A listener's fault");
          }
        };
    int port = server.port();
    try (var connection = connect("failover:(" + server.url() + ")", faulty)) {
      server.close();
      expect("FAILURE_DETECTED", "blocked");
      server = BrokerListener.start(BROKER + port);

      connection.createSession().close();

      release.complete(true);
      expect("FAILOVER_COMPLETED");
    }
  }
}
