package io.spillway.broker.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.link.PrefetchConsumer.Want;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WakeUpTest extends DispatchFixture {
  @Test
  void eachMessageWakesOneConsumerAndTheLongestWaitingFirst() {
    List.of("a", "b", "c").forEach(name -> receive(consumer(name)));

    send(Map.of());
    send(Map.of());

    assertThat(woken).containsExactly("a", "b");
  }

  @Test
  void onlyAConsumerThatAskedIsWokenAndOnlyOnce() {
    receive(consumer("polling"), Want.NOW);
    receive(consumer("waiting"));

    send(Map.of());
    send(Map.of());

    assertThat(woken).containsExactly("waiting");
  }

  @Test
  void aSelectorIsWokenOnlyByAMatch() {
    receive(consumer("red", "colour = 'red'", false));
    receive(consumer("blue", "colour = 'blue'", false));

    send(Map.of("colour", "blue"));

    assertThat(woken).containsExactly("blue");
  }

  @Test
  void aConsumerThatClosesPassesItsUnusedWakeUpOn() {
    QueueConsumer closing = consumer("closing");
    receive(closing);
    receive(consumer("next"));
    send(Map.of());

    consumers.remove(closing);

    assertThat(woken).containsExactly("closing", "next");
  }

  @Test
  void aPausedQueueDeliversNothingAndWakesEveryConsumerWhenItResumes() {
    long key = send(Map.of());
    consumers.setPaused(true);
    QueueConsumer first = consumer("a");
    assertThat(receive(first)).isNull();
    assertThat(receive(consumer("b"))).isNull();

    consumers.setPaused(false);

    assertThat(woken).containsExactly("a", "b");
    assertThat(receive(first).key()).isEqualTo(key);
  }
}
