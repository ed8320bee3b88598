package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.BrokerAdmin;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What becomes of a consumer's messages when its process dies. */
@Tag("slow")
class ConsumerDeathTest extends RemoteFixture {
  /** Far enough into a queue for its consumer to be fetching well ahead. */
  private static final int FATAL = 300;

  private static final int COUNT = 400;

  private void dieOf(int fatal, ClientProcess.Way way, String url) throws Exception {
    ClientProcess.dieOf("" + fatal, way, url, directory);
    BrokerAdmin admin = admin();
    eventually()
        .until(
            () -> admin.connections().stream().noneMatch(each -> each.clientId().equals("doomed")));
  }

  @ParameterizedTest
  @CsvSource({
    "AUTO_LISTENER, %s",
    "AUTO_LISTENER, failover:(%s)",
    "DUPS_OK_LISTENER, %s",
    "CLIENT, %s",
    "TRANSACTED, %s",
    "XA, %s",
    "SERVER_SESSION, %s"
  })
  void onlyTheMessageThatKilledItUsesUpAnAttempt(ClientProcess.Way way, String url)
      throws Exception {
    start("maxDeliveries=1");
    fill("q", COUNT);
    dieOf(FATAL, way, url.formatted(listener.url()) + "?clientId=doomed");
    assertThat(drain("DLQ")).containsExactly("" + FATAL);
    assertThat(drain("q")).isEqualTo(numbers(FATAL + 1, COUNT));
  }

  @Test
  void eachDeathRaisesTheCountByOne() throws Exception {
    start("");
    fill("q", COUNT);
    for (int death = 0; death < 3; death++) {
      dieOf(FATAL, ClientProcess.Way.TRANSACTED, listener.url() + "?clientId=doomed");
    }
    Message fatal = consumer(session(), "q").receiveNoWait();
    assertThat(fatal.getBody(String.class)).isEqualTo("" + FATAL);
    assertThat(fatal.getIntProperty("JMSXDeliveryCount")).isEqualTo(4);
  }

  @Test
  void aNonPersistentMessageInAFastStreamKillsAtMostOnceMore() throws Exception {
    start("maxDeliveries=1");
    Session session = session(Session.SESSION_TRANSACTED);
    MessageProducer producer = session.createProducer(session.createQueue("q"));
    for (String text : numbers(0, COUNT)) {
      producer.send(session.createTextMessage(text), DeliveryMode.NON_PERSISTENT, 4, 0);
    }
    session.commit();
    List<String> dead = new ArrayList<>();
    for (int death = 0; death < 2 && !dead.contains("" + FATAL); death++) {
      dieOf(FATAL, ClientProcess.Way.AUTO_LISTENER, listener.url() + "?clientId=doomed");
      dead.addAll(drain("DLQ"));
    }
    assertThat(dead).contains("" + FATAL);
  }

  @ParameterizedTest
  @CsvSource({
    "AUTO_RECEIVE, false",
    "AUTO_RECEIVE, true",
    "AUTO_LISTENER, true",
    "SERVER_SESSION, true"
  })
  void atMostTheLastAutomaticallyAcknowledgedMessageComesAgain(
      ClientProcess.Way way, boolean embedded) throws Exception {
    int warmUp = 8000; // The faster it consumes, the more a late acknowledgement would repeat.
    int fatal = FATAL + warmUp;
    start("");
    fill("q", COUNT + warmUp);
    if (embedded) {
      listener.close();
      String url = "vm://doomed?journalFileSize=1MB&dataDir=" + directory.resolve("data");
      ClientProcess.dieOf("" + fatal, way, url, directory);
      start("");
    } else {
      dieOf(fatal, way, listener.url() + "?clientId=doomed");
    }
    assertThat(drain("q")).isIn(numbers(fatal, COUNT + warmUp), numbers(fatal + 1, COUNT + warmUp));
  }
}
