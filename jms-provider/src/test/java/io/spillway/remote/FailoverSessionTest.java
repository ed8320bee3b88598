package io.spillway.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import io.spillway.wire.Op;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** In each test the connection is lost after a commit has arrived, and before its reply. */
class FailoverSessionTest {
  private final StubBroker broker = new StubBroker();
  private final SessionLink session = broker.openFailoverSession(SessionLink.Mode.TRANSACTED);

  @AfterEach
  void stop() {
    broker.close();
  }

  @BeforeEach
  void sendOne() {
    session.send(Address.queue("q"), StubBroker.message(0, true));
    broker.dropAt(Op.COMMIT);
  }

  private void assertCommitFails(Reason reason) {
    assertThatThrownBy(() -> session.commit(1).await())
        .isInstanceOfSatisfying(
            BrokerException.class, e -> assertThat(e.reason()).isEqualTo(reason));
  }

  @Test
  void aCommitThatTheLedgerHasSucceedsAndIsNotRepeated() {
    broker.setLedger(1, 0, false);
    session.commit(1).await();
    assertThat(broker.received()).containsOnlyOnce(Op.SEND, Op.COMMIT);
  }

  @Test
  void aCommitThatTheLedgerLacksWasRolledBack() {
    assertCommitFails(Reason.ROLLED_BACK);
  }

  @Test
  void theOutcomeIsUnknownOnABrokerWithOtherData() {
    broker.pretendToHaveOtherData();
    assertCommitFails(Reason.OUTCOME_UNKNOWN);
  }
}
