package io.spillway.interop;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Path;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.TransportConnector;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A migration that exits with 0 has dealt with every message, each in its own queue. */
@Tag("slow")
class MigrateCountsTest {
  @TempDir Path directory;

  private String run(int status, Peer peer, String... arguments) throws Exception {
    String target = Migration.targetUrl(directory);
    try (var run = new Migration(directory, peer, target, Migration.peerJars(), arguments)) {
      return run.exitsWith(status);
    }
  }

  /** Classic limits a browse only where some policy applies to the queue, even an empty one. */
  private Peer classicWithADestinationPolicy() throws Exception {
    var policies = new PolicyMap();
    policies.setDefaultEntry(new PolicyEntry());
    var broker = new BrokerService();
    broker.setDestinationPolicy(policies);
    broker.setDataDirectoryFile(directory.resolve("peer").toFile());
    broker.setPersistent(false);
    broker.setUseJmx(false);
    broker.setUseShutdownHook(false);
    TransportConnector connector = broker.addConnector("tcp://127.0.0.1:0");
    broker.start();
    String url = "tcp://127.0.0.1:" + connector.getConnectUri().getPort();
    return new Peer(Peer.Kind.CLASSIC, url, broker::stop);
  }

  private static void fill(Connection source, String queue, int count, long delayMillis)
      throws JMSException {
    try (Session session = source.createSession(Session.SESSION_TRANSACTED)) {
      MessageProducer producer = session.createProducer(session.createQueue(queue));
      if (delayMillis > 0) {
        producer.setDeliveryDelay(delayMillis);
      }
      for (int i = 0; i < count; i++) {
        Message message = session.createMessage();
        message.setIntProperty("n", i);
        producer.send(message);
      }
      session.commit();
    }
  }

  @Test
  void aNameThatStandsForSeveralQueuesIsRefusedBeforeAnythingMoves() throws Exception {
    try (Peer peer = Peer.start(Peer.Kind.CLASSIC, directory.resolve("peer"));
        Connection source = peer.connect("")) {
      fill(source, "w.a", 1, 0);
      fill(source, "w.b", 1, 0);

      assertThat(run(2, peer, "w.a", "w.>")).contains("'w.>'", "Name each queue");
      assertThat(run(2, peer, "w.a,w.b")).contains("Name each queue");

      assertThat(directory.resolve("target")).doesNotExist();
    }
  }

  @Test
  void whatClassicHasNotPagedInIsNotPassedOverInSilence() throws Exception {
    try (Peer peer = classicWithADestinationPolicy();
        Connection source = peer.connect("")) {
      fill(source, "orders", 1_000, 0);

      assertThat(run(3, peer, "--dry-run", "orders")).contains("would move at least 400");
      assertThat(run(3, peer, "--selector=n = 999", "orders")).contains("matches may remain");
    }
  }

  @Test
  void delayedMessagesThatArtemisKeepsAreCounted() throws Exception {
    try (Peer peer = Peer.start(Peer.Kind.ARTEMIS, directory.resolve("peer"));
        Connection source = peer.connect("")) {
      fill(source, "orders", 3, 0);
      fill(source, "orders", 2, 3_600_000);

      assertThat(run(3, peer, "--dry-run", "orders")).contains("would move 3", "2 more");
      assertThat(run(3, peer, "orders")).contains("moved 3", "still has 2");
    }
  }
}
