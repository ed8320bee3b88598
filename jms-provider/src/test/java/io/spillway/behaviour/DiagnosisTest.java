package io.spillway.behaviour;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.Finding;
import io.spillway.admin.Finding.Cause;
import io.spillway.admin.TransactionInfo;
import io.spillway.client.ClientConnection;
import io.spillway.config.WireProtocol;
import io.spillway.link.AssignedConsumer;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.HeapAccount;
import io.spillway.link.HostLink;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Each diagnosis is brought about, read, and put right. */
class DiagnosisTest extends AdminFixture {
  private static final long LONG_ENOUGH_MILLIS = 180_000;

  private void assertProblem(Cause cause, String... words) {
    assertFirst(cause, true, words);
  }

  private void assertFine(Cause cause, String... words) {
    assertFirst(cause, false, words);
  }

  private void assertFirst(Cause cause, boolean problem, String... words) {
    eventually()
        .untilAsserted(
            () -> {
              Finding first = info().diagnosis().get(0);
              assertThat(first.cause()).as(first.text()).isEqualTo(cause);
              assertThat(first.problem()).as(first.text()).isEqualTo(problem);
              assertThat(first.text()).contains(words);
            });
  }

  private Session sessionOf(String clientId, int mode) throws JMSException {
    ClientConnection connection = broker.connection();
    connection.setClientID(clientId);
    connection.start();
    return connection.createSession(mode);
  }

  private long connectionOf(String clientId) {
    return admin().connections().stream()
        .filter(each -> each.clientId().equals(clientId))
        .findAny()
        .orElseThrow()
        .id();
  }

  @Test
  void noConsumerThenFlowingThenEmpty() throws JMSException {
    start("");
    fill("q", 3);
    assertProblem(Cause.NO_CONSUMER, "3 messages are waiting, and there is no consumer");
    MessageConsumer consumer = consumer(session(), "q");
    assertFine(Cause.FLOWING, "3 messages are waiting for 1 consumer");
    drain(consumer);
    assertFine(Cause.EMPTY, "1 consumer");
  }

  @Test
  void deadLettersWantARetryAndNotAConsumer() throws JMSException {
    start("deadLetterQueue=q");
    fill("q", 1);
    assertProblem(Cause.NO_CONSUMER, "dead-letter queue", "retry or purge");
  }

  @Test
  void aConnectionThatWasNeverStartedOrHasBeenStopped() throws JMSException {
    start("");
    fill("q", 1);
    ClientConnection connection = broker.connection();
    connection.setClientID("bill\ning");
    consumer(connection.createSession(), "q");
    connection.stop();
    assertProblem(
        Cause.NOT_STARTED, "client id 'bill\\ning'", "was never started", "Connection.start()");
    connection.start();
    assertFine(Cause.FLOWING, "1 message is");
    connection.stop();
    assertProblem(Cause.NOT_STARTED, "has been stopped");
  }

  @Test
  void selectorsThatMatchNothingInMemoryOrOnDisk() throws JMSException {
    start("highWatermark=10&lowWatermark=2");
    fill("q", 100);
    assertThat(drain(consumer(session(), "q", "n = '5'"))).isEmpty();
    assertThat(drain(consumer(session(), "q", "n > 97"))).containsExactly(98, 99);
    assertProblem(Cause.NO_SELECTOR_MATCHES, "98 messages are", "n = '5'", "n > 97");
    consumer(session(), "q");
    assertFine(Cause.FLOWING, "3 consumers");
  }

  @Test
  void aGroupHeldByAStalledConsumerWhileOthersFlow() throws JMSException {
    start("");
    fill(
        "q", 6, (message, n) -> message.setStringProperty("JMSXGroupID", n < 3 ? "acme" : "g" + n));
    assertThat(take(consumer(sessionOf("slow", Session.AUTO_ACKNOWLEDGE), "q"), 1))
        .containsExactly(0);
    MessageConsumer other = consumer(session(), "q");
    assertFine(Cause.FLOWING, "2 consumers");
    pass(LONG_ENOUGH_MILLIS);
    assertThat(drain(other)).containsExactly(3, 4, 5);
    assertProblem(
        Cause.GROUP_HELD,
        "group 'acme'",
        "client id 'slow'",
        "has not asked for a message in 3 minutes");
    admin().closeConnection(connectionOf("slow"));
    assertThat(drain(other)).containsExactly(1, 2);
  }

  @Test
  void aGroupThatIsOnDiskAndHeldByAClosedConsumer() throws JMSException {
    start("memoryLimit=1");
    fill("q", 3, (message, n) -> message.setStringProperty("JMSXGroupID", "acme"));
    try (MessageConsumer first = consumer(sessionOf("open", Session.SESSION_TRANSACTED), "q")) {
      take(first, 1);
    }
    assertThat(drain(consumer(session(), "q"))).isEmpty();
    idle();
    assertThat(info().inMemory()).isZero();
    assertProblem(Cause.GROUP_HELD, "group 'acme'", "client id 'open'", "has been closed");
  }

  @Test
  void aStalledExclusiveConsumerKeepsTheOthersOut() throws JMSException {
    start("exclusive=true");
    fill("q", 2);
    consumer(sessionOf("first", Session.AUTO_ACKNOWLEDGE), "q");
    MessageConsumer second = consumer(session(), "q");
    pass(LONG_ENOUGH_MILLIS);
    assertThat(drain(second)).isEmpty();
    assertProblem(Cause.STALLED, "client id 'first'", "3 minutes", "keeps out 1 other consumer");
  }

  @Test
  void aNamedTransactionHoldsMessagesInMemoryAndOnDisk() throws JMSException {
    start("largeTransactionMessages=8");
    fill("q", 20);
    Session session = sessionOf("batch", Session.SESSION_TRANSACTED);
    drain(consumer(session, "q"));
    String name = "Transaction " + admin().transactions().get(0).id();
    assertFine(Cause.HELD, name, "holds 20 messages");
    pass(LONG_ENOUGH_MILLIS);
    assertProblem(Cause.HELD, name, "client id 'batch'", "holds 20 messages", "open for 3 minutes");
    session.commit();
    assertFine(Cause.EMPTY, "empty");
  }

  @Test
  void anOpenWireConsumerIsAProblemOnlyOnceItsPrefetchStandsStill() throws JMSException {
    start("");
    fill("q", 3);
    try (HostLink link =
        broker.broker().connectRemote(null, WireProtocol.OPENWIRE, "host:1", () -> {}, () -> {})) {
      AssignedConsumer idle =
          link.openSession(SessionLink.Mode.DIRECT)
              .openAssignedConsumer(
                  ConsumerSpec.of(Address.queue("q"), null, false),
                  () -> {},
                  HeapAccount.UNLIMITED);
      long first = idle.next(false, size -> true).id();
      idle.next(false, size -> true);
      idle.next(false, size -> true);
      consumer(session(), "q");
      pass(LONG_ENOUGH_MILLIS);
      assertProblem(
          Cause.HELD,
          "OpenWire from host:1",
          "3 of them in its prefetch, and has acknowledged none for 3 minutes",
          "cannot be recalled for the queue's 1 other consumer");
      idle.accept(AssignedConsumer.Ids.of(first));
      idle.flushAccepted(SessionLink.Acknowledgement.AUTOMATIC);
      assertFine(Cause.HELD, "holds 2 messages, 2 of them in its prefetch");
    }
  }

  @Test
  void aSessionThatNeverAcknowledges() throws JMSException {
    start("");
    fill("q", 2);
    drain(consumer(sessionOf("forgetful", Session.CLIENT_ACKNOWLEDGE), "q"));
    pass(LONG_ENOUGH_MILLIS);
    assertProblem(Cause.HELD, "client id 'forgetful'", "holds 2 unacknowledged messages");
  }

  @Test
  void aSenderThatNeverCommits() throws JMSException {
    start("");
    send(sessionOf("shop", Session.SESSION_TRANSACTED), "q", 0, 2);
    pass(LONG_ENOUGH_MILLIS);
    assertProblem(Cause.HELD, "client id 'shop'", "has sent 2 uncommitted messages");
  }

  @Test
  void aPreparedBranchIsStillNamedAfterARestart() throws Exception {
    start("");
    fill("q", 2);
    prepare("q", 2, "q", 1);
    restart();
    pass(LONG_ENOUGH_MILLIS);
    assertProblem(
        Cause.HELD,
        "Prepared XA branch 7:0102:03 holds 2 messages and has sent 1 uncommitted message",
        "by hand");
  }

  @Test
  void paused() throws JMSException {
    start("");
    fill("q", 2);
    admin().pause(Q);
    assertProblem(Cause.PAUSED, "paused", "2 messages are");
  }

  @Test
  void atItsLimitAndStillAnsweringWhileACommitWaits() throws Exception {
    start("maxMessages=2&sendTimeout=1m");
    fill("q", 2);
    MessageConsumer consumer = consumer(session(), "q");
    assertProblem(Cause.FULL, "maxMessages=2", "0 senders waiting");
    Session session = transacted();
    send(session, "q", 2, 3);
    Task<Boolean> commit =
        inAnotherThread(
            () -> {
              session.commit();
              return true;
            });
    assertProblem(Cause.FULL, "1 sender waiting");
    assertThat(admin().transactions()).extracting(TransactionInfo::sent).containsExactly(1L);
    take(consumer, 2);
    commit.result();
    assertFine(Cause.FLOWING, "1 message is");
  }

  @Test
  void theDiskAtItsFloor() throws JMSException {
    start("diskFloor=64MB");
    fill("q", 1);
    assertThat(admin().problem()).isEmpty();
    disk.setUsableBytes(60 << 20);
    assertProblem(Cause.DISK_AT_FLOOR, "diskFloor=64MB");
    assertThat(admin().overview().problem()).isEqualTo(admin().problem()).contains("floor");
    disk.setUsableBytes(1 << 30);
    assertThat(admin().problem()).isEmpty();
  }

  @Test
  void aStoreWhoseSyncHasFailed() throws JMSException {
    start("");
    Session session = session();
    send(session, "q", 0, 1);
    disk.failSyncs();
    assertThatThrownBy(() -> send(session, "q", 1, 2)).isInstanceOf(JMSException.class);
    assertProblem(Cause.STORE_FAILED, "not taking writes", "Input/output error");
    assertThat(admin().problem()).contains("not taking writes");
  }

  @Test
  void delayed() throws JMSException {
    start("");
    sendDelayed("q", 0, 2, 600_000);
    assertFine(Cause.DELAYED, "2 messages are delayed", "10 minutes");
  }

  @Test
  void aDamagedFirstMessageIsNamedAndHidesNoFigure() throws Exception {
    start("");
    fill("q", 3, (message, number) -> message.setJMSType("mark " + number));
    restart();
    for (Path segment : filesIn("journal")) {
      int at = new String(Files.readAllBytes(segment), ISO_8859_1).indexOf("mark 0");
      if (at >= 0) {
        try (var file = new RandomAccessFile(segment.toFile(), "rw")) {
          file.seek(at);
          file.write('?');
        }
      }
    }

    assertThat(info().depth()).isEqualTo(3);
    assertThat(info().diagnosis().get(0).text()).contains("cannot be read from disk", "offset");
  }
}
