package io.spillway.remote;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.link.Delivery;
import io.spillway.link.SessionLink;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RecentAcknowledgementsTest {
  private final StubBroker broker = new StubBroker();
  private final RemoteLink link = broker.connect();
  private final RemoteSession session = link.openSession(SessionLink.Mode.DIRECT);
  private final RecentAcknowledgements recent = new RecentAcknowledgements();

  @AfterEach
  void stop() {
    recent.close();
    broker.close();
  }

  @BeforeEach
  void acknowledgeOne() {
    recent.onLink(session.loginReply());
    recent.add(StubBroker.delivery(1, 1), session);
  }

  private boolean isDuplicate(Delivery delivery) {
    return RecentAcknowledgements.wasAcknowledged(delivery, session.loginReply());
  }

  @Test
  void aRedeliveryIsADuplicateOnlyAfterALossAndOnlyOnce() {
    assertThat(isDuplicate(StubBroker.delivery(1, 2))).isFalse();
    recent.onLoss();
    assertThat(isDuplicate(StubBroker.delivery(1, 2))).isTrue();
    assertThat(isDuplicate(StubBroker.delivery(1, 3))).isFalse();
  }

  @Test
  void aFirstDeliveryOrAnotherMessageUnderTheSameKeyIsNoDuplicate() {
    recent.onLoss();
    assertThat(isDuplicate(StubBroker.delivery(1, 1))).isFalse();
    assertThat(isDuplicate(new Delivery(1, 1, StubBroker.message(7, true), 2))).isFalse();
  }

  @Test
  void anAcknowledgementOnALinkThatIsAlreadyLostIsInDoubt() {
    link.abandon();
    recent.onLoss();
    recent.add(StubBroker.delivery(2, 1), session);
    assertThat(isDuplicate(StubBroker.delivery(2, 2))).isTrue();
  }

  @Test
  void aBrokerWithOtherDataHasNoDuplicates() {
    recent.onLoss();
    broker.pretendToHaveOtherData();
    LoginReply other = broker.connect().transport().loginReply();
    recent.onLink(other);
    assertThat(RecentAcknowledgements.wasAcknowledged(StubBroker.delivery(1, 2), other)).isFalse();
  }

  @Test
  void theOldestAreForgottenSoThatMemoryIsBounded() {
    for (int key = 2; key <= 40_000; key++) {
      recent.add(StubBroker.delivery(key, 1), session);
    }
    recent.onLoss();
    assertThat(isDuplicate(StubBroker.delivery(1, 2))).isFalse();
    assertThat(isDuplicate(StubBroker.delivery(39_000, 2))).isTrue();
  }

  @Test
  void aClosedConnectionSuppressesNothing() {
    recent.onLoss();
    recent.close();
    assertThat(isDuplicate(StubBroker.delivery(1, 2))).isFalse();
  }
}
