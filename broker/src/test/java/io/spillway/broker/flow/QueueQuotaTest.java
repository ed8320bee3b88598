package io.spillway.broker.flow;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.QueueInfo;
import io.spillway.broker.statistics.BrokerTotals;
import io.spillway.broker.statistics.QueueCounters;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.broker.storage.QueueIdentity;
import io.spillway.config.BrokerUrl;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class QueueQuotaTest implements QueueQuota.Owner {
  private final List<Long> woken = new ArrayList<>();
  private QueueCounters counters;
  private QueueQuota quota;

  private void open(String options, long depth) {
    var settings =
        BrokerUrl.parse("vm://test?" + options).settings().broker("test").forDestination("q");
    var identity =
        new QueueIdentity(
            1,
            null,
            queue -> ByteBuffer.allocate(0),
            true,
            settings,
            QueueDescription.of(QueueInfo.Kind.QUEUE, "q"));
    counters = new QueueCounters(identity, new BrokerTotals(0), 0);
    quota = new QueueQuota(this, settings, counters);
    quota.add(depth, depth);
  }

  private QuotaTicket ticket(long number) {
    return new QuotaTicket(number, () -> woken.add(number));
  }

  private static CountAndBytes messages(long count) {
    return new CountAndBytes(count, count);
  }

  @Test
  void aReservationCountsAgainstTheLimitUntilItIsReleased() {
    open("maxMessages=10", 4);

    assertThat(quota.tryReserve(ticket(1), messages(6), () -> {})).isNull();
    assertThat(quota.tryReserve(ticket(2), messages(1), () -> {})).isEqualTo("maxMessages=10");

    quota.release(messages(6));
    assertThat(woken).containsExactly(2L);
    assertThat(quota.tryReserve(ticket(2), messages(1), () -> {})).isNull();
  }

  @Test
  void aSpentReservationIsNotCountedTwice() {
    open("maxMessages=10", 0);
    quota.tryReserve(ticket(1), messages(6), () -> {});

    assertThat(quota.spendReserved(() -> quota.add(6, 6))).isEqualTo(messages(6));

    assertThat(quota.reservedMessages()).isZero();
    assertThat(quota.tryReserve(ticket(2), messages(4), () -> {})).isNull();
  }

  @Test
  void aSmallSendCannotStarveALargeOneThatCameFirst() {
    open("maxMessages=10", 8);
    QuotaTicket large = ticket(2);
    quota.tryReserve(large, messages(5), () -> {});

    assertThat(quota.tryReserve(ticket(3), messages(1), () -> {})).isNotNull();
    assertThat(quota.tryReserve(ticket(1), messages(1), () -> {})).isNull();

    quota.leaveLine(large);
    assertThat(woken).containsExactly(3L);
  }

  @Test
  void sendersAreWokenInLineAsFarAsThereIsQuota() {
    open("maxMessages=10", 10);
    List.of(3, 1, 2).forEach(number -> quota.tryReserve(ticket(number), messages(2), () -> {}));

    quota.remove(1, 1);
    assertThat(woken).isEmpty();

    quota.remove(3, 3);
    assertThat(woken).containsExactly(1L, 2L);
  }

  @Test
  void aCommitThatAddsNothingPassesAFullQueue() {
    open("maxMessages=10", 12);

    assertThat(quota.tryReserve(ticket(1), CountAndBytes.NONE, () -> {})).isNull();
  }

  @Test
  void dropOldestMakesJustEnoughRoomAndCountsWhatItDrops() {
    open("maxMessages=10&whenFull=dropOldest", 10);

    assertThat(quota.tryReserve(ticket(1), messages(3), () -> {})).isNull();

    assertThat(quota.depth()).isEqualTo(7);
    assertThat(counters.events().dropped()).isEqualTo(3);
  }

  @Override
  public boolean isLive() {
    return true;
  }

  @Override
  public boolean isOpen() {
    return true;
  }

  @Override
  public boolean dropOldest() {
    quota.remove(1, 1);
    return true;
  }
}
