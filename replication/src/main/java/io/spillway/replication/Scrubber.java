package io.spillway.replication;

import io.spillway.journal.JournalCorruptException;
import io.spillway.message.BodyPointer;
import io.spillway.platform.Scheduler;
import io.spillway.store.body.BodyDamagedException;
import io.spillway.store.body.BodySource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the whole store after each start and then daily, so that damage is found while other nodes
 * still have sound copies. It replaces a damaged body itself. The journal remembers its own damage,
 * on which the {@link Supervisor} acts. Its place belongs to the worker's thread.
 */
final class Scrubber implements Scheduler.Step {
  private static final Logger LOG = LoggerFactory.getLogger(Scrubber.class);
  private static final long PERIOD_MILLIS = TimeUnit.DAYS.toMillis(1);
  private static final long RETRY_MILLIS = 1000;

  /** It rests this many times as long as it works. */
  private static final int REST = 9;

  private static final int BODY_BYTES_PER_STEP = 16 << 20;

  private final LocalNode node;
  private final BodyCopies copies;
  private final Scheduler.Worker worker;
  private final AtomicBoolean restart = new AtomicBoolean();
  private final Deque<BodyPointer> bodies = new ArrayDeque<>();
  private int lastSegment;
  private boolean inBodies;
  private @Nullable BodyPointer lastListed;
  private long bodyPosition;

  Scrubber(LocalNode node, BodyCopies copies) {
    this.node = node;
    this.copies = copies;
    this.worker = node.platform().scheduler().start("spillway-scrub", this);
  }

  void beginNow() {
    restart.set(true);
    worker.wake();
  }

  @Override
  public long run() {
    Replica replica = node.replica();
    if (replica == null) {
      return RETRY_MILLIS;
    }
    if (restart.getAndSet(false)) {
      lastSegment = 0;
      inBodies = false;
      lastListed = null;
      bodies.clear();
      bodyPosition = 0;
    }
    long begun = System.nanoTime();
    try {
      if (inBodies ? checkSomeBody(replica) : checkSegment(replica)) {
        return REST * Threads.millisSince(begun);
      }
    } catch (JournalCorruptException e) {
      LOG.error("{}", e.getMessage());
      node.wake();
    } catch (RuntimeException e) {
      LOG.debug("The scrub is held up", e);
      return RETRY_MILLIS;
    }
    restart.set(true);
    return PERIOD_MILLIS;
  }

  private boolean checkSegment(Replica replica) {
    lastSegment = replica.withStore(store -> store.syncedSegments().verifyAfter(lastSegment));
    inBodies = lastSegment == 0;
    return true;
  }

  /** Tells whether there is more to check. */
  private boolean checkSomeBody(Replica replica) {
    if (bodies.isEmpty()) {
      bodies.addAll(replica.withStore(store -> store.bodiesAfter(lastListed)));
      lastListed = bodies.peekLast();
      return lastListed != null;
    }
    BodyPointer body = bodies.element();
    if (checkNextPart(replica, body)) {
      bodies.remove();
      bodyPosition = 0;
    }
    return true;
  }

  /**
   * Tells whether the body is finished. One that is missing is left to the {@link BodyBackfill}.
   */
  private boolean checkNextPart(Replica replica, BodyPointer body) {
    byte[] piece = new byte[BodySource.PIECE_BYTES];
    try {
      for (long end = Math.min(body.length(), bodyPosition + BODY_BYTES_PER_STEP);
          bodyPosition < end; ) {
        int length = (int) Math.min(piece.length, body.length() - bodyPosition);
        replica.bodies().readOwnCopy(body, bodyPosition, piece, 0, length);
        bodyPosition += length;
      }
      return bodyPosition == body.length();
    } catch (BodyDamagedException e) {
      return !BodyCopies.has(replica.bodies(), body) || replace(replica, body, e);
    }
  }

  private boolean replace(Replica replica, BodyPointer body, BodyDamagedException damage) {
    BodyCopies.Outcome outcome = copies.fetch(replica.bodies(), body);
    switch (outcome) {
      case FETCHED -> LOG.warn("{} It has been replaced from another node.", damage.getMessage());
      case LOST -> LOG.error("{} No node that is running has a sound copy.", damage.getMessage());
      case UNAVAILABLE -> throw damage;
    }
    return true;
  }

  void close() {
    worker.close();
  }
}
