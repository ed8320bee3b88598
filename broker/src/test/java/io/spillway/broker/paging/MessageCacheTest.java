package io.spillway.broker.paging;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.broker.storage.StorageTier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MessageCacheTest extends PagingFixture {
  private List<QueueEntry> fill(String options, int count) {
    openPaging(options);
    List<QueueEntry> sent = entries(count);
    sent.forEach(this::place);
    return sent;
  }

  @Test
  void messagesBeyondTheHighWatermarkStayOnDiskOnly() {
    List<QueueEntry> sent = fill("highWatermark=10&lowWatermark=2", 25);

    assertThat(keys(cache.entries())).isEqualTo(keys(sent.subList(0, 10)));
    assertThat(cache.bucketOf(sent.get(0).key()).spilledFrom()).isEqualTo(sent.get(10).key());
    assertThat(storage.memory().used()).isEqualTo(cache.bytes());
  }

  @Test
  void aNewMessageDoesNotOvertakeSpilledOnesWhenTheCacheHasRoomAgain() {
    List<QueueEntry> sent = fill("highWatermark=10&lowWatermark=2", 11);
    takeOut(sent.get(0));

    assertThat(cache.wouldKeep(entry(4, Map.of()).key(), 100)).isFalse();
    assertThat(cache.wouldKeep(entry(9, Map.of()).key(), 100)).isTrue();
  }

  @Test
  void readAheadStartsAtTheLowWatermarkAndStopsAtTheHigh() {
    List<QueueEntry> sent = fill("highWatermark=10&lowWatermark=2", 25);
    sent.subList(0, 7).forEach(this::takeOut);
    assertThat(cache.isReadingAhead()).isFalse();

    takeOut(sent.get(7));
    assertThat(cache.isReadingAhead()).isTrue();
    cache.readAhead(NOW);

    assertThat(keys(cache.entries())).isEqualTo(keys(sent.subList(8, 18)));
    assertThat(cache.isReadingAhead()).isFalse();
  }

  @Test
  void everySpilledMessageIsReadBackOnceAndInOrder() {
    List<QueueEntry> sent = fill("highWatermark=10&lowWatermark=2", 95);

    for (QueueEntry expected : sent) {
      QueueEntry next = cache.oldest(NOW);
      assertThat(next.key()).isEqualTo(expected.key());
      assertThat(next.message().bytes()).isEqualTo(expected.message().bytes());
      takeOut(next);
    }

    assertThat(cache.oldest(NOW)).isNull();
    assertThat(cache.isSpilling()).isFalse();
    assertThat(backlog.messagesRead()).isEqualTo(85);
  }

  @Test
  void aMessageThatComesBackPushesOutTheLast() {
    List<QueueEntry> sent = fill("highWatermark=3&lowWatermark=1", 3);
    takeOut(sent.get(0));
    place(entry(4, Map.of()));

    place(sent.get(0));
    cache.trim();

    assertThat(keys(cache.entries())).isEqualTo(keys(sent));
    assertThat(cache.isSpilling()).isTrue();
  }

  @Test
  void theLeastUrgentMessagesAreShedFirst() {
    openPaging("highWatermark=10");
    QueueEntry low = entry(0, Map.of());
    QueueEntry high = entry(9, Map.of());
    List.of(low, high).forEach(this::place);

    assertThat(cache.shedHalf()).isTrue();

    assertThat(cache.entries()).containsExactly(high);
    assertThat(backlog.find(low.key()).tier()).isEqualTo(StorageTier.SPILL);
    assertThat(storage.memory().used()).isEqualTo(high.cost());
  }

  @Test
  void aFullMemoryBudgetSpillsButStillReadsBackOneMessage() {
    openPaging("memoryLimit=1MB");
    List<String> shortages = new ArrayList<>();
    storage.memory().onShortage(() -> shortages.add("reported"));
    storage.memory().charge(storage.memory().limit());
    List<QueueEntry> sent = entries(3);

    sent.forEach(this::place);

    assertThat(cache.count()).isZero();
    assertThat(shortages).isNotEmpty();
    assertThat(cache.oldest(NOW).key()).isEqualTo(sent.get(0).key());
    assertThat(cache.count()).isOne();
  }
}
