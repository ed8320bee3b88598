package io.spillway.broker.destination;

import io.spillway.broker.dispatch.PrefetchGauge;
import io.spillway.broker.queue.InFlightMessage;
import io.spillway.broker.queue.Receipt;
import io.spillway.link.PrefetchConsumer.Want;
import java.util.Set;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** A consumer's place at one queue, or at all those of a list or a wildcard. */
public sealed interface Attachment permits QueueAttachment, CompositeAttachment {
  /** As {@link io.spillway.broker.queue.MessageQueue#take}. One thread at a time may call it. */
  @Nullable InFlightMessage take(Want want, LongPredicate admit, long maxSteps);

  /** Tells whether the last take asked for a wake-up, which may have come since. */
  boolean awaitsWakeUp();

  /** Cancels the request for a wake-up, and passes on one that has not been used. */
  void withdraw();

  /**
   * Has consumers of a lower priority give way to it until it withdraws, and not only while it
   * waits. It must follow each message with a take or a withdrawal.
   */
  void keepReadyBetweenTakes();

  /** Keeps a message of one of its queues from coming to it again. */
  void exclude(Receipt message);

  /** Returns the ids of its queues, as a live view. */
  Set<Long> queueIds();

  PrefetchGauge prefetch();

  /** Tells whether it is for a list or a wildcard, whose queues may be many and may change. */
  boolean isComposite();
}
