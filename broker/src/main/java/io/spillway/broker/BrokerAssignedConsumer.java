package io.spillway.broker;

import io.spillway.admin.QueueInfo;
import io.spillway.broker.admin.Clients;
import io.spillway.broker.destination.Attachment;
import io.spillway.broker.queue.InFlightMessage;
import io.spillway.broker.statistics.QueueStatistics;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.broker.transaction.Assignments;
import io.spillway.link.AssignedConsumer;
import io.spillway.link.Completion;
import io.spillway.link.HostSession;
import io.spillway.link.PrefetchConsumer.Want;
import io.spillway.link.Seen;
import io.spillway.link.SessionLink.Acknowledgement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Takes messages for a client that keeps all that it is sent. It is not in the {@link
 * PrefetchRegistry}, so nobody waits for it to give any back. Guarded by its monitor.
 */
final class BrokerAssignedConsumer implements AssignedConsumer {
  /** Long enough for the consumers that have been woken to take their shares. */
  private static final Executor AFTER_OTHERS =
      CompletableFuture.delayedExecutor(2, TimeUnit.MILLISECONDS, Runnable::run);

  private static final int GROUPS_ONE_BY_ONE = 16;

  private final BrokerSession session;
  private final Attachment attachment;
  private final Assignments assignments;
  private final Runnable onReady;

  /** What it may take in a row before the queue's other consumers get a turn; 0 if not known. */
  private long share;

  /** Doubles at each pause until the queue is empty, since the others may never come. */
  private long leastShare;

  private long groups;
  private long groupsAtNextPause;

  /** When the client last told of any message; 0 if it never has. */
  private volatile long movedAtMillis;

  private volatile boolean pausing;
  private long lastMaybeSeenId;
  private boolean closed;

  BrokerAssignedConsumer(
      BrokerSession session, Attachment attachment, Assignments assignments, Runnable onReady) {
    this.session = session;
    this.attachment = attachment;
    this.assignments = assignments;
    this.onReady = onReady;
    attachment.prefetch().watch(assignments::unseenCount);
    attachment.keepReadyBetweenTakes();
  }

  @Override
  public synchronized @Nullable Assignment next(boolean wantsWakeUp, LongPredicate admit) {
    if (closed || (pausing && wantsWakeUp)) {
      return null;
    }
    try {
      Want want = wantsWakeUp ? Want.WAITING : Want.NOW;
      InFlightMessage message = attachment.take(want, admit, BrokerSession.STEPS_PER_TURN);
      if (message == null) {
        share = 0;
        leastShare = 0;
        return null;
      }
      boolean startsGroup = message.group() != null && message.group().isNew();
      var assignment =
          new Assignment(
              assignments.add(message),
              message.delivery(),
              queueNameOf(message),
              startsGroup,
              message.deliveryCount() > 1 && !message.queue().settings().ackTimeout().isZero());
      if (wantsWakeUp && !attachment.isComposite()) {
        spendShare(message, startsGroup);
      }
      return assignment;
    } catch (RuntimeException e) {
      throw Failures.translate(e);
    }
  }

  private static @Nullable String queueNameOf(InFlightMessage message) {
    QueueDescription queue = message.queue().description();
    return queue != null && queue.kind() == QueueInfo.Kind.QUEUE ? queue.name() : null;
  }

  /** Without this, the quickest thread would take a whole batch, and leave other workers idle. */
  private void spendShare(InFlightMessage taken, boolean startsGroup) {
    if (startsGroup && ++groups >= groupsAtNextPause) {
      // A group stays for good, so the first few must go round one by one.
      groupsAtNextPause = groups + 1 + groups / GROUPS_ONE_BY_ONE;
      share = 1;
    }
    if (share > 1) {
      share--;
      return;
    }
    QueueStatistics queue = taken.queue().statistics();
    long waiting = queue.depth() - queue.inFlight();
    boolean spent = share == 1;
    share = waiting <= 0 ? 0 : Math.max(leastShare, waiting / Math.max(1, queue.consumers()));
    if ((spent || share == 0) && waiting > 0 && queue.consumers() > 1) {
      share = 0;
      leastShare = Math.min(2 * leastShare + 1, Integer.MAX_VALUE);
      pausing = true;
      AFTER_OTHERS.execute(this::resume);
    }
  }

  private void resume() {
    pausing = false;
    onReady.run();
  }

  @Override
  public void withdraw() {
    attachment.withdraw();
  }

  @Override
  public boolean isCurrent(long id) {
    return assignments.isCurrent(id);
  }

  @Override
  public long count(Ids ids) {
    return assignments.count(ids);
  }

  @Override
  public void markSeen(long lastId) {
    movedAtMillis = session.nowMillis();
    assignments.markSeen(lastId);
  }

  @Override
  public synchronized void markMaybeSeen(long lastId) {
    lastMaybeSeenId = Math.max(lastMaybeSeenId, lastId);
  }

  @Override
  public long unseenCount() {
    return assignments.unseenCount();
  }

  @Override
  public void accept(Ids ids) {
    movedAtMillis = session.nowMillis();
    Failures.run(() -> assignments.accept(ids));
  }

  @Override
  public Completion flushAccepted(Acknowledgement kind) {
    return session.applyAckSync(kind, Failures.call(assignments::flushAccepted));
  }

  @Override
  public void accept(Ids ids, HostSession transaction) {
    movedAtMillis = session.nowMillis();
    var other = (BrokerSession) transaction;
    other.checkOpen();
    Failures.run(() -> assignments.lend(ids, other.work()));
  }

  @Override
  public void release(Ids ids, Seen seen) {
    movedAtMillis = session.nowMillis();
    Failures.run(() -> assignments.release(ids, seen));
  }

  @Override
  public void decline(Ids ids, Seen seen) {
    movedAtMillis = session.nowMillis();
    Failures.run(() -> assignments.release(ids, seen, attachment::exclude));
  }

  @Override
  public void releaseAfter(Ids ids, Duration delay) {
    movedAtMillis = session.nowMillis();
    Failures.run(() -> assignments.releaseAfter(ids, delay));
  }

  @Override
  public void expire(Ids ids) {
    movedAtMillis = session.nowMillis();
    Failures.run(() -> assignments.expire(ids));
  }

  @Override
  public void reject(Ids ids, String cause) {
    movedAtMillis = session.nowMillis();
    Failures.run(() -> assignments.reject(ids, cause));
  }

  @Override
  public void passOver(Ids ids, String cause) {
    Failures.run(() -> assignments.passOver(ids, cause));
  }

  Clients.Session describe() {
    return new Clients.Session(
        session.id(), false, assignments.work(), unseenCount(), movedAtMillis);
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    boolean lost = session.isLost();
    if (session.isDead()) {
      // A client tells of a message only afterwards, so the one that killed it is likely the next.
      assignments.markOldestSeen();
    }
    Seen seen = lost && !session.isDead() ? Seen.MAYBE : Seen.YES;
    // The messages go back first, so that each group reaches its next consumer in order.
    Failures.runAll(
        List.of(
            this::withdraw,
            () -> assignments.close(seen, lost ? Long.MAX_VALUE : lastMaybeSeenId),
            () -> session.detach(attachment)));
  }
}
