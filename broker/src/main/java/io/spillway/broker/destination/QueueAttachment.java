package io.spillway.broker.destination;

import io.spillway.broker.dispatch.PrefetchGauge;
import io.spillway.broker.dispatch.QueueConsumer;
import io.spillway.broker.queue.InFlightMessage;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.Receipt;
import io.spillway.link.PrefetchConsumer.Want;
import java.util.Set;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** A consumer, and the queue that it has been added to. */
record QueueAttachment(MessageQueue queue, QueueConsumer consumer) implements Attachment {
  @Override
  public @Nullable InFlightMessage take(Want want, LongPredicate admit, long maxSteps) {
    if (declines(want)) {
      withdraw();
      return null;
    }
    return queue.take(consumer, want, admit, maxSteps);
  }

  /** In a client's buffer, a last value could be neither replaced nor held back. */
  private boolean declines(Want want) {
    return want.isAhead() && queue.lastValues() != null;
  }

  @Override
  public boolean awaitsWakeUp() {
    return consumer.awaitsWakeUp();
  }

  @Override
  public void withdraw() {
    queue.withdraw(consumer);
  }

  @Override
  public void keepReadyBetweenTakes() {
    consumer.keepReadyBetweenTakes();
  }

  @Override
  public void exclude(Receipt message) {
    queue.exclude(consumer, message.key());
  }

  @Override
  public Set<Long> queueIds() {
    return Set.of(queue.id());
  }

  @Override
  public PrefetchGauge prefetch() {
    return consumer.prefetch();
  }

  @Override
  public boolean isComposite() {
    return false;
  }
}
