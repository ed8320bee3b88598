package io.spillway.broker.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.broker.paging.LookupTrees;
import io.spillway.link.PrefetchConsumer.Want;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DispatcherTest extends DispatchFixture {
  private void sendNumbered(int count) {
    for (int i = 0; i < count; i++) {
      send(Map.of("n", i));
    }
  }

  @Test
  void anUrgentMessageOnDiskComesBeforeCachedOnes() {
    sendNumbered(10);
    long urgent = send(9, Map.of());
    assertThat(cache.find(urgent)).isNull();

    assertThat(receive(consumer("a")).key()).isEqualTo(urgent);
  }

  @Test
  void aSelectorReadsEachSpilledMessageOnce() {
    sendNumbered(100);
    QueueConsumer consumer = consumer("a", "n < 0", false);

    assertThat(receive(consumer)).isNull();
    assertThat(receive(consumer)).isNull();

    assertThat(backlog.messagesRead()).isEqualTo(90);
  }

  @Test
  void aNewConsumerContinuesTheScanOfAClosedOneWithTheSameSelector() {
    sendNumbered(100);
    QueueConsumer first = consumer("first", "n < 0", false);
    receive(first);
    consumers.remove(first);
    long match = send(Map.of("n", -1));

    assertThat(receive(consumer("second", "n < 0", false)).key()).isEqualTo(match);
    assertThat(backlog.messagesRead()).isEqualTo(91);
  }

  @Test
  void aCursorReturnsForAMessageThatIsGivenBackAndForNoOther() {
    long match = send(Map.of("n", -1));
    sendNumbered(100);
    QueueConsumer selective = consumer("selective", "n < 0", false);
    Received taken = receive(consumer("plain"));
    assertThat(receive(selective)).isNull();
    long skipped = selective.cursor().skipped();

    giveBack(taken);

    assertThat(woken).containsExactly("selective");
    assertThat(receive(selective).key()).isEqualTo(match);
    assertThat(receive(selective)).isNull();
    assertThat(selective.cursor().skipped()).isEqualTo(skipped);
  }

  @Test
  void afterOneLongScanAnEqualitySelectorReadsOnlyItsMatch() {
    sendNumbered(3 * LookupTrees.DEEP);
    assertThat(receive(consumer("first", "n = -1", false))).isNull();
    // The tree was started in the middle of that scan, and the monitor fills in the rest.
    for (int step = 0; step < 100 && lookups.isBuilding(); step++) {
      lookups.buildInBackground();
    }
    long read = backlog.messagesRead();

    Received found = receive(consumer("second", "n = 2000", false));

    assertThat(found.entry().message().property("n")).isEqualTo(2000);
    assertThat(backlog.messagesRead()).isEqualTo(read + 1);
  }

  @Test
  void aMessageThatTheBudgetRefusesStaysAndAnotherConsumerIsWoken() {
    QueueConsumer refusing = consumer("refusing");
    QueueConsumer other = consumer("other");
    receive(refusing);
    receive(other);
    long key = send(Map.of());

    var search =
        new Dispatcher(
            this, cache, backlog, lookups, timers, consumers, refusing, size -> false, NOW);

    assertThat(search.next(Want.WAITING)).isNull();
    assertThat(woken).containsExactly("refusing", "other");
    assertThat(receive(other).key()).isEqualTo(key);
  }
}
