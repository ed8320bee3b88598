package io.spillway.remote;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.link.Delivery;
import io.spillway.link.SessionLink;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class UnsettledWorkTest {
  private final StubBroker broker = new StubBroker();
  private final RemoteLink link = broker.connect();
  private final RemoteSession first = link.openSession(SessionLink.Mode.DIRECT);
  private final UnsettledWork work = new UnsettledWork();
  private final Delivery early = StubBroker.delivery(1, 1);

  @AfterEach
  void stop() {
    broker.close();
  }

  @Test
  void aSessionWithNoWorkLosesNothing() {
    link.abandon();
    assertThat(work.isLost()).isFalse();
    assertThat(work.clear()).isNull();
  }

  @Test
  void aDeliveryIsSettledOnTheSessionThatHoldsIt() {
    work.add(first, early);
    assertThat(work.remove(early)).isSameAs(first);
    assertThat(work.isLost()).isFalse();
  }

  @Test
  void workIsLostWithItsLinkUntilItIsCleared() {
    work.add(first, null);
    link.abandon();
    assertThat(work.isLost()).isTrue();
    work.clear();
    assertThat(work.isLost()).isFalse();
  }

  @Test
  void afterALossOnlyLaterDeliveriesCanBeSettled() {
    work.add(first, early);
    link.abandon();
    RemoteSession second = broker.connect().openSession(SessionLink.Mode.DIRECT);
    Delivery late = StubBroker.delivery(2, 1);
    work.add(second, late);

    assertThat(work.remove(early)).isNull();
    assertThat(work.remove(late)).isSameAs(second);
    assertThat(work.isLost()).isTrue();
  }
}
