package io.spillway.broker.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.broker.paging.QueueEntry;
import io.spillway.link.PrefetchConsumer.Want;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MessageGroupsTest extends DispatchFixture {
  private static final Map<String, ?> RED = Map.of("JMSXGroupID", "red");
  private static final Map<String, ?> BLUE = Map.of("JMSXGroupID", "blue");

  @Test
  void aGroupStaysWithItsFirstConsumerWhileOthersGoPastIt() {
    QueueConsumer owner = consumer("owner");
    QueueConsumer other = consumer("other");
    send(RED);
    long second = send(RED);
    long blue = send(BLUE);
    consumers.settled(receive(owner).group());

    assertThat(receive(other).key()).isEqualTo(blue);
    assertThat(receive(other)).isNull();
    assertThat(receive(owner).key()).isEqualTo(second);
  }

  @Test
  void aClosedConsumerKeepsItsGroupUntilItsMessagesAreSettled() {
    QueueConsumer owner = consumer("owner");
    QueueConsumer other = consumer("other");
    long first = send(RED);
    long second = send(RED);
    Received unsettled = receive(owner);
    consumers.remove(owner);
    assertThat(receive(other)).isNull();

    giveBack(unsettled);

    assertThat(woken).containsExactly("other");
    assertThat(receive(other).key()).isEqualTo(first);
    assertThat(receive(other).key()).isEqualTo(second);
  }

  @Test
  void aNegativeSequenceEndsAGroupOnceItsMessageIsSettled() {
    QueueConsumer other = consumer("other");
    send(Map.of("JMSXGroupID", "red", "JMSXGroupSeq", -1));
    long next = send(RED);
    Received last = receive(consumer("owner"));
    assertThat(receive(other)).isNull();

    consumers.settled(last.group());

    assertThat(receive(other).key()).isEqualTo(next);
  }

  @Test
  void aPrefetchNeverDecidesWhoOwnsAGroup() {
    QueueConsumer consumer = consumer("a");
    send(RED);
    long second = send(RED);

    assertThat(receive(consumer, Want.AHEAD)).isNull();
    assertThat(receive(consumer, Want.NOW)).isNotNull();
    assertThat(receive(consumer, Want.AHEAD).key()).isEqualTo(second);
  }

  @Test
  void theNextExclusiveConsumerTakesOverOnceTheFirstHasClosedAndSettled() {
    QueueConsumer plain = consumer("plain");
    QueueConsumer first = consumer("first", null, true);
    QueueConsumer second = consumer("second", null, true);
    send(Map.of());
    long next = send(Map.of());
    assertThat(receive(second)).isNull();
    Received unsettled = receive(first);

    consumers.remove(first);
    assertThat(receive(second)).isNull();
    woken.clear();
    consumers.settled(unsettled.group());

    assertThat(woken).containsExactly("second");
    assertThat(receive(plain)).isNull();
    assertThat(receive(second).key()).isEqualTo(next);
  }

  @Test
  void aDelayedRedeliveryHoldsUpTheRestOfItsGroupOnly() {
    QueueConsumer consumer = consumer("a");
    QueueEntry sent = entry(4, RED);
    var failed = new QueueEntry(sent.key(), sent.message(), 1, sent.tier());
    backlog.spill(List.of(failed), NOW + 1000);
    timers.add(failed.key(), 0, NOW + 1000);
    consumers.redeliveryDelayed(failed);
    long red = send(RED);
    long blue = send(BLUE);

    assertThat(receive(consumer).key()).isEqualTo(blue);
    assertThat(receive(consumer)).isNull();

    consumers.endDelay(failed.key());
    assertThat(woken).containsExactly("a");
    assertThat(receive(consumer).key()).isEqualTo(red);
  }
}
