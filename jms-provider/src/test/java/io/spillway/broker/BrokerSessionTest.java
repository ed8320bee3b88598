package io.spillway.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.spillway.link.BrokerLink;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import io.spillway.message.MessageBuilder;
import io.spillway.testing.TestBroker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BrokerSessionTest {
  @Test
  void aCommitThatACloseOvertakesDoesNotClaimSuccess(@TempDir Path directory) {
    try (var broker = new TestBroker(directory, "journalFileSize=64KB");
        BrokerLink link = broker.broker().connect(null, null, failure -> {})) {
      var session = (BrokerSession) link.openSession(SessionLink.Mode.TRANSACTED);
      Address queue = Address.queue("q");
      session.send(queue, new MessageBuilder(queue).build());
      var commit = new FutureTask<>(() -> session.commit(1));
      var committer = new Thread(commit);

      // This stops the commit once it has found the session open, and lets the close pass it.
      synchronized (session.work()) {
        committer.start();
        await()
            .atMost(Duration.ofMinutes(2))
            .until(() -> committer.getState() == Thread.State.BLOCKED);
        session.close();
      }

      assertThatThrownBy(commit::get).hasMessageContaining("The session is closed");
      assertThat(broker.broker().statistics("q").depth()).isZero();
    }
  }
}
