package io.spillway.broker.paging;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.broker.storage.StorageTier;
import io.spillway.store.index.MessageKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BacklogTest extends PagingFixture {
  private static final long FIRST = MessageKey.of(4, 0);

  @BeforeEach
  void open() {
    openPaging("highWatermark=10");
  }

  private List<Long> waiting(long now) {
    return keys(backlog.load(backlog.page(FIRST, 100, Long.MAX_VALUE, now).entries()));
  }

  @Test
  void aPageEndsAtItsLimitsButHasAtLeastOneMessage() {
    List<QueueEntry> sent = entries(5);
    backlog.spill(sent, 0);

    assertThat(backlog.page(FIRST, 2, Long.MAX_VALUE, NOW).nextKey()).isEqualTo(sent.get(2).key());
    assertThat(backlog.page(FIRST, 5, 0, NOW).entries()).hasSize(1);
    assertThat(backlog.page(FIRST, 5, Long.MAX_VALUE, NOW).nextKey()).isEqualTo(MessageKey.NONE);
  }

  @Test
  void aMessageInFlightIsHiddenUntilItIsGivenBack() {
    List<QueueEntry> sent = entries(2);
    backlog.spill(sent, 0);

    backlog.markInFlight(sent.get(0).key());
    assertThat(waiting(NOW)).containsExactly(sent.get(1).key());

    backlog.clearInFlight(sent.get(0).key());
    assertThat(waiting(NOW)).isEqualTo(keys(sent));
  }

  @Test
  void aJournalledMessageIsHiddenUntilItsSyncIsReported() {
    QueueEntry sent = entry(4, Map.of());
    backlog.definedIn(StorageTier.JOURNAL).commit(List.of(sent.toAdd(identity.id(), 0, 0)));
    assertThat(waiting(NOW)).isEmpty();

    backlog.makeVisible(MessageKey.sequence(sent.key()));

    assertThat(waiting(NOW)).containsExactly(sent.key());
  }

  @Test
  void delaysEndInTimeOrderAndLeaveMessagesInTheirPlaces() {
    List<QueueEntry> sent = entries(3);
    long[] due = {NOW + 20, NOW + 10, NOW + 30};
    for (int i = 0; i < due.length; i++) {
      backlog.spill(List.of(sent.get(i)), due[i]);
      timers.add(sent.get(i).key(), 0, due[i]);
    }
    assertThat(timers.isAnyDue(NOW + 9)).isFalse();
    assertThat(waiting(NOW + 9)).isEmpty();

    List<Long> released = new ArrayList<>();
    timers.releaseDue(NOW + 20, released::add);

    assertThat(released).containsExactly(sent.get(1).key(), sent.get(0).key());
    assertThat(waiting(NOW + 20)).isEqualTo(keys(sent.subList(0, 2)));
    assertThat(timers.nextDue().time()).isEqualTo(NOW + 30);
  }

  @Test
  void whatTheDiskHasNoRoomForWaitsInMemoryAndIsWrittenLater() {
    long wholeDisk = Long.MAX_VALUE / 2;
    List<QueueEntry> sent = entries(3);
    storage.diskFloor().promise(wholeDisk);

    backlog.spill(sent, 0);
    assertThat(backlog.retryUnwritten()).isEqualTo(3);
    assertThat(waiting(NOW)).isEqualTo(keys(sent));

    storage.diskFloor().promise(-wholeDisk);
    assertThat(backlog.retryUnwritten()).isZero();
    assertThat(waiting(NOW)).isEqualTo(keys(sent));
    assertThat(storage.memory().used()).isZero();
  }
}
