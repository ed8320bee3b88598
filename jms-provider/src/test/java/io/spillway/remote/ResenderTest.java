package io.spillway.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import io.spillway.wire.Op;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** In each test the connection is lost after send number 2 has arrived, and before its reply. */
class ResenderTest {
  private final StubBroker broker = new StubBroker();
  private final SessionLink session = broker.openFailoverSession(SessionLink.Mode.DIRECT);

  @AfterEach
  void stop() {
    broker.close();
  }

  @BeforeEach
  void sendOne() {
    send(true);
    broker.dropAt(Op.SEND);
  }

  private void send(boolean persistent) {
    session.send(Address.queue("q"), StubBroker.message(0, persistent)).await();
  }

  private void assertOutcomeUnknown(String why) {
    assertThatThrownBy(() -> send(true))
        .hasMessageContaining(why)
        .isInstanceOfSatisfying(
            BrokerException.class, e -> assertThat(e.reason()).isEqualTo(Reason.OUTCOME_UNKNOWN));
    assertThat(broker.sendNumbers()).containsExactly(1L, 2L);
  }

  @Test
  void aSendThatTheLedgerLacksIsResentUnderItsOwnNumber() {
    broker.setLedger(1, 0, false);
    send(true);
    send(true);
    assertThat(broker.sendNumbers()).containsExactly(1L, 2L, 2L, 3L);
  }

  @Test
  void aSendThatTheLedgerHasIsNotResent() {
    broker.setLedger(2, 0, false);
    send(true);
    send(true);
    assertThat(broker.sendNumbers()).containsExactly(1L, 2L, 3L);
  }

  @Test
  void aStreamedSendIsResentThoughNobodyWaitsForIt() {
    broker.setLedger(1, 0, false);
    send(false);
    await().untilAsserted(() -> assertThat(broker.sendNumbers()).containsExactly(1L, 2L, 2L));
  }

  @Test
  void aNonPersistentSendIsNotResentAfterARestart() {
    broker.setLedger(1, 0, false);
    broker.pretendToRestart();
    send(false);
    await().until(() -> broker.received().lastIndexOf(Op.OPEN_SESSION) > 0);
    send(true);
    assertThat(broker.sendNumbers()).containsExactly(1L, 2L, 3L);
  }

  @Test
  void theOutcomeIsUnknownIfTheBrokerRefusedASend() {
    broker.setLedger(1, 2, false);
    assertOutcomeUnknown("refused this send or a later one");
  }

  @Test
  void theOutcomeIsUnknownIfTheBrokerHasForgottenTheSession() {
    broker.setLedger(0, 0, true);
    assertOutcomeUnknown("The broker no longer remembers how far this session had come.");
  }

  @Test
  void theOutcomeIsUnknownOnABrokerWithOtherData() {
    broker.pretendToHaveOtherData();
    assertOutcomeUnknown("The broker that has taken over has other data.");
  }
}
