package io.spillway.simulation;

import static io.spillway.simulation.LinkSession.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.link.BrokerException;
import java.time.Duration;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever sessions do on a full volume, they leave room to consume, checkpoint and start. */
@Tag("slow")
class SessionsAtTheFloorTest {
  private static final long FLOOR_BYTES = 8 << 20;
  private static final String FLOOR = "diskFloor=8MB&largeTransactionMessages=500";

  private final CapturedLog log = new CapturedLog();
  private Clerk clerk;
  private long sent;
  private long leastFreeBytes = Long.MAX_VALUE;

  @AfterEach
  void restoreTheLog() {
    log.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void holdingEverythingAgainAndAgainDoesNotFillTheVolume(boolean persistent) {
    fillToTheFloor("", 17 << 20, persistent, 50);

    for (int round = 0; round < 3; round++) {
      try (var session = new LinkSession(clerk.broker())) {
        holdAsManyAsAllowed(session);
      }
      passTime();
    }

    clerk.broker().close();
    clerk.start();
    assertDrainsTo(numbers(0, sent));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSessionThatNeverAcknowledgesIsRefusedWhileOthersGoOn(boolean persistent)
      throws XAException {
    fillToTheFloor("", 4 << 20, persistent, 50);
    clerk.machine.disk.leaveFree(FLOOR_BYTES / 2);
    var hoarder = new LinkSession(clerk.broker());

    long held = holdAsManyAsAllowed(hoarder);
    assertThatThrownBy(() -> hoarder.poll("q")).hasMessageContaining("diskFloor=8MB");

    var other = new LinkSession(clerk.broker());
    assertThat(other.receive("q", 10)).isEqualTo(numbers(held, held + 10));
    other.commit();
    for (int number = 0; number < 100; number++) {
      prepare(other, new TestXid(number), 1);
      other.link.xa().commit(new TestXid(number), false);
      passTime();
    }
    hoarder.commit();
    assertThat(hoarder.drain("q", this::passTime)).isEqualTo(numbers(held + 110, sent));
    assertTheReserveWasLeftAlone();
  }

  @Test
  void rollingBackForEverDoesNotFillTheVolume() {
    fillToTheFloor("&maxDeliveries=1000000", 1 << 20, true, 50);

    // With no background work, so that it is not reclaim that keeps up.
    for (int round = 0; round < 600; round++) {
      try (var session = new LinkSession(clerk.broker())) {
        assertThat(session.poll("q").deliveryCount()).isEqualTo(round + 1);
        assertThat(session.receive("q", 400)).hasSize(400);
      }
      noteFreeBytes();
    }

    clerk.cutPowerAndStart();
    assertDrainsTo(numbers(0, sent));
  }

  @Test
  void preparingAndRollingBackForEverDoesNotFillTheVolume() throws XAException {
    fillToTheFloor("&maxDeliveries=1000000", 1 << 20, true, 50);
    var session = new LinkSession(clerk.broker());

    assertThatThrownBy(
            () -> {
              for (int round = 0; round < 100_000; round++) {
                var xid = new TestXid(round);
                prepare(session, xid, 400);
                session.link.xa().rollback(xid);
                noteFreeBytes();
              }
            })
        .isInstanceOf(XAException.class)
        .hasStackTraceContaining("diskFloor=8MB");

    clerk.cutPowerAndStart();
    assertDrainsTo(numbers(0, sent));
  }

  @Test
  void deadLettersDoNotFillTheVolume() {
    fillToTheFloor("&maxDeliveries=1", 12 << 20, true, 10_000);

    try (var session = new LinkSession(clerk.broker())) {
      for (int i = 0; i < sent && !session.receive("q", 1).isEmpty(); i++) {
        session.session.rollback();
        noteFreeBytes();
      }
    }

    clerk.cutPowerAndStart();
    clerk.machine.background().pass(Duration.ofMinutes(1));
    var session = new LinkSession(clerk.broker());
    List<Long> all = session.drain("DLQ", this::passTime);
    all.addAll(session.drain("q", this::passTime));
    assertThat(all).containsExactlyInAnyOrderElementsOf(numbers(0, sent));
    assertTheReserveWasLeftAlone();
  }

  private void fillToTheFloor(String options, long roomBytes, boolean persistent, int bodyBytes) {
    clerk = new Clerk(FLOOR + options);
    clerk.machine.disk.setCapacity(FLOOR_BYTES + roomBytes);
    clerk.rest();
    var session = new LinkSession(clerk.broker());
    assertThatThrownBy(
            () -> {
              while (true) {
                session.send("q", sent, persistent, bodyBytes);
                if (++sent % 100 == 0) {
                  session.commit();
                  passTime();
                }
              }
            })
        .hasMessageContaining("diskFloor=8MB");
    session.commit();
    clerk.rest();
  }

  /** Returns how many it received before the queue was empty or the session was refused. */
  private long holdAsManyAsAllowed(LinkSession session) {
    long held = 0;
    try {
      while (session.poll("q") != null) {
        if (++held % 100 == 0) {
          passTime();
        }
      }
    } catch (BrokerException e) {
      assertThat(e.reason()).as(e.getMessage()).isEqualTo(BrokerException.Reason.NO_ROOM);
    }
    return held;
  }

  private static void prepare(LinkSession session, TestXid xid, int messages) throws XAException {
    session.session.startBranch(xid, XAResource.TMNOFLAGS, 0);
    assertThat(session.receive("q", messages)).hasSize(messages);
    session.session.endBranch(xid, XAResource.TMSUCCESS);
    assertThat(session.link.xa().prepare(xid)).isEqualTo(XAResource.XA_OK);
  }

  private void assertDrainsTo(List<Long> expected) {
    assertThat(new LinkSession(clerk.broker()).drain("q", this::passTime)).isEqualTo(expected);
    assertTheReserveWasLeftAlone();
  }

  private void assertTheReserveWasLeftAlone() {
    assertThat(leastFreeBytes).isPositive();
    assertThat(clerk.backgroundFailures).isEmpty();
    assertThat(log.take()).doesNotContain("reserve is in use", "ERROR");
  }

  private void passTime() {
    clerk.machine.background().pass(Duration.ofMillis(1));
    noteFreeBytes();
  }

  private void noteFreeBytes() {
    leastFreeBytes = Math.min(leastFreeBytes, clerk.machine.disk.usableBytes(Machine.DATA));
  }
}
