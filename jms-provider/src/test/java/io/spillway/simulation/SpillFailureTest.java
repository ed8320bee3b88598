package io.spillway.simulation;

import static io.spillway.simulation.LinkSession.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.link.BrokerException;
import io.spillway.link.ConsumerLink;
import io.spillway.link.ConsumerSpec;
import io.spillway.message.Address;
import io.spillway.simulation.Interference.Operation;
import io.spillway.simulation.Interference.Verdict;
import java.time.Duration;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A commit is all or nothing while the spill files fail, and finishes once they work. */
class SpillFailureTest {
  private static final int MESSAGES = 10;

  /** With a few of these waiting to be written, a spill store refuses further commands. */
  private static final int HUGE_BYTES = 6 << 20;

  private final CapturedLog log = new CapturedLog();
  private Clerk clerk;
  private LinkSession session;

  @AfterEach
  void restoreTheLog() {
    log.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCommitThatHasBegunToArriveArrivesWholeAndInOrder(boolean withPersistent) {
    start();
    breakSpillFiles();
    sendBatch("q", false);
    if (withPersistent) {
      sendBatch("durable", true);
    }

    session.commit();
    assertThat(drain("durable")).hasSize(withPersistent ? MESSAGES : 0);
    session.send("q", MESSAGES, false, 10);
    assertThatThrownBy(session::commit).hasMessageContaining("spill files");
    mendSpillFiles();

    assertThat(drain("q")).isEqualTo(numbers(0, MESSAGES));
    assertNothingIsLeft();
  }

  @Test
  void aCommitOfWhichNothingCanArriveIsRolledBack() {
    start();
    for (long number = 0; number < 4; number++) {
      session.send("q", number, false, 10);
    }
    session.send("in", 0, false, 10);
    session.commit();
    breakSpillFiles();
    session.receive("in", 1);
    sendBatch("q", false);

    assertThatThrownBy(session::commit).isInstanceOf(BrokerException.class);
    mendSpillFiles();

    assertThat(drain("q")).isEqualTo(numbers(0, 4));
    assertThat(drain("in")).containsExactly(0L);
    assertNothingIsLeft();
  }

  @Test
  void anOrderlyCloseFinishesACommitThatWasHeldUp() {
    start();
    breakSpillFiles();
    sendBatch("q", false);
    session.commit();
    clerk.machine.disk.interfere(Interference.NONE);

    clerk.broker().close();
    clerk.start();

    assertThat(drain("q")).isEqualTo(numbers(0, MESSAGES));
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"true, false", "true, true", "false, false", "false, true"})
  void aDecisionStandsWhileTheSpillFilesRefuseCommands(boolean commit, boolean prepared)
      throws XAException {
    start();
    sendBatch("in", false);
    session.commit();
    var xid = new TestXid(1);
    session.session.startBranch(xid, XAResource.TMNOFLAGS, 0);
    session.receive("in", MESSAGES);
    sendBatch("q", false);
    sendBatch("durable", true);
    session.session.endBranch(xid, XAResource.TMSUCCESS);
    if (prepared) {
      session.link.xa().prepare(xid);
    }
    stallSpillFiles();

    if (commit) {
      session.link.xa().commit(xid, !prepared);
    } else {
      session.link.xa().rollback(xid);
    }
    assertThat(drain("durable")).hasSize(commit ? MESSAGES : 0);
    mendSpillFiles();

    assertThat(drain("q")).isEqualTo(numbers(0, commit ? MESSAGES : 0));
    assertThat(drain("in")).isEqualTo(numbers(0, commit ? 0 : MESSAGES));
    drain("ballast");
    assertNothingIsLeft();
  }

  @Tag("slow")
  @Test
  void aLookUpTreeThatCannotBeWrittenStrandsNoCommittedMessage() {
    start();
    int batch = 2000;
    for (int number = 0; number < batch; number++) {
      session.send("q", number, true, 1);
    }
    session.commit();
    var selecting = new LinkSession(clerk.broker());
    ConsumerSpec spec = ConsumerSpec.of(Address.queue("q"), "JMSTimestamp = 149999", false);
    ConsumerLink selector = selecting.session.openConsumer(spec, () -> {});
    assertThat(selector.poll(false)).isNull();
    breakSpillFiles();

    // Enough rows for the tree to outgrow its cache.
    for (int number = batch; number < 150_000; number++) {
      session.send("q", number, true, 1);
      if (number % batch == batch - 1) {
        session.send("durable", number, true, 1);
        session.commit();
      }
    }
    mendSpillFiles();

    assertThat(clerk.broker().statistics("q").depth()).isEqualTo(150_000);
    assertThat(drain("durable")).hasSize(150_000 / batch - 1);
    assertThat(selector.poll(false).message().timestamp()).isEqualTo(149_999);
  }

  private void start() {
    clerk = new Clerk("bodyFileThreshold=6MB&highWatermark=4&memoryLimit=4MB");
    session = new LinkSession(clerk.broker());
  }

  private void sendBatch(String queue, boolean persistent) {
    for (long number = 0; number < MESSAGES; number++) {
      session.send(queue, number, persistent, 10);
    }
  }

  private void breakSpillFiles() {
    clerk.machine.disk.interfere(
        (operation, path) ->
            operation != Operation.READ && path.startsWith(Machine.SPILL)
                ? Verdict.FAIL
                : Verdict.PROCEED);
  }

  private void stallSpillFiles() {
    breakSpillFiles();
    var filler = new LinkSession(clerk.broker());
    assertThatThrownBy(
            () -> {
              for (int i = 0; i < 10; i++) {
                filler.send("ballast", i, false, HUGE_BYTES);
              }
            })
        .isInstanceOf(BrokerException.class);
    filler.close();
  }

  private void mendSpillFiles() {
    clerk.machine.disk.interfere(Interference.NONE);
    clerk.machine.background().pass(Duration.ofSeconds(5));
  }

  private List<Long> drain(String queue) {
    try (var reader = new LinkSession(clerk.broker())) {
      return reader.drain(queue, () -> {});
    }
  }

  private void assertNothingIsLeft() {
    for (String queue : List.of("in", "q", "durable")) {
      assertThat(clerk.broker().statistics(queue).depth()).as(queue).isZero();
    }
    assertThat(clerk.broker().memoryUsed()).isZero();
  }
}
