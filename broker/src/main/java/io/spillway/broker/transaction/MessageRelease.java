package io.spillway.broker.transaction;

import io.spillway.broker.queue.InFlightMessage;
import io.spillway.broker.queue.InFlightMessages;
import io.spillway.broker.queue.MessagePointer;
import io.spillway.broker.queue.Receipt;
import io.spillway.broker.storage.CommitRetries;
import io.spillway.config.ClientRedelivery;
import io.spillway.config.QueueSettings;
import io.spillway.link.Seen;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives received messages back, each queue's in the order received. A pointer's body is read only
 * if the message is to be delayed or dead-lettered. If {@link #run} throws, another call carries
 * on. Used by one thread at a time.
 */
final class MessageRelease implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(MessageRelease.class);
  private static final int MESSAGES_PER_STEP = 1024;
  private static final int BYTES_PER_READ = 1 << 20;

  private final CommitRetries retries;
  private final DeadLetters deadLetters;
  private final Seen seen;
  private final ClientRedelivery policy;
  private final Deque<Receipt> pending = new ArrayDeque<>();
  private @Nullable String cause;

  MessageRelease(
      CommitRetries retries, DeadLetters deadLetters, Seen seen, ClientRedelivery policy) {
    this.retries = retries;
    this.deadLetters = deadLetters;
    this.seen = seen;
    this.policy = policy;
  }

  MessageRelease add(Collection<? extends Receipt> messages) {
    messages.stream()
        .sorted(Comparator.comparingLong(receipt -> receipt.queue().id()))
        .forEach(pending::add);
    return this;
  }

  /** Gives a client's reason for rejecting the messages, which their dead letters then have. */
  MessageRelease because(String rejection) {
    cause = rejection;
    return this;
  }

  /** Runs now, and again later for whatever a failing disk holds up. */
  void start() {
    retries.run(this);
  }

  @Override
  public void run() {
    // First, since a superseded message can be neither read nor dead-lettered.
    for (int left = pending.size(); left > 0; left--) {
      Receipt next = pending.remove();
      if (!next.queue().inFlight().dropIfSuperseded(next)) {
        pending.add(next);
      }
    }
    while (!pending.isEmpty()) {
      if (pending.element() instanceof MessagePointer first) {
        giveBackPointers(first);
      } else {
        List<InFlightMessage> whole = new ArrayList<>();
        while (pending.peek() instanceof InFlightMessage) {
          whole.add((InFlightMessage) pending.remove());
        }
        giveBack(whole);
      }
    }
  }

  private void giveBackPointers(MessagePointer first) {
    QueueSettings settings = policy.applyTo(first.queue().settings());
    List<MessagePointer> some = leadingPointersLike(first, settings);
    InFlightMessages inFlight = first.queue().inFlight();
    if (needsBody(first, settings) && readAndGiveBack(inFlight, some)) {
      return;
    }
    if (seen == Seen.MAYBE) {
      inFlight.markMaybeDelivered(some);
    }
    inFlight.giveBackPointers(some, seen == Seen.YES);
    some.forEach(done -> pending.remove());
  }

  /** Returns false if the bodies cannot be read, which their next consumer will be told. */
  private boolean readAndGiveBack(InFlightMessages inFlight, List<MessagePointer> some) {
    // One batch of bodies is in the heap at a time. This lock comes right after a unit of work's.
    synchronized (deadLetters) {
      List<InFlightMessage> whole;
      try {
        whole = inFlight.load(some);
      } catch (RuntimeException e) {
        LOG.warn(
            "{} takes back messages that cannot be read. {}", some.get(0).queue(), e.toString());
        return false;
      }
      some.forEach(done -> pending.remove());
      giveBack(whole);
      return true;
    }
  }

  private List<MessagePointer> leadingPointersLike(MessagePointer first, QueueSettings settings) {
    boolean reading = needsBody(first, settings);
    List<MessagePointer> some = new ArrayList<>();
    long bytes = 0;
    for (Receipt receipt : pending) {
      if (!(receipt instanceof MessagePointer pointer)
          || !pointer.queue().equals(first.queue())
          || needsBody(pointer, settings) != reading) {
        break;
      }
      bytes += reading ? pointer.size() : 0;
      if (some.size() == MESSAGES_PER_STEP || (!some.isEmpty() && bytes > BYTES_PER_READ)) {
        break;
      }
      some.add(pointer);
    }
    return some;
  }

  /** A dead letter is a copy, and a delayed message holds up the group that its properties name. */
  private boolean needsBody(MessagePointer pointer, QueueSettings settings) {
    return seen == Seen.YES
        && !pointer.queue().isDeleted()
        && (pointer.deliveries() + 1L >= settings.maxDeliveries()
            || deadLetters.knowsOfDamage()
            || !settings.redeliveryDelay().isZero());
  }

  private void giveBack(List<InFlightMessage> messages) {
    if (seen == Seen.MAYBE) {
      messages.forEach(
          delivered -> delivered.queue().inFlight().markMaybeDelivered(List.of(delivered)));
    }
    deadLetters.giveBack(messages, seen == Seen.YES, policy, cause);
  }
}
