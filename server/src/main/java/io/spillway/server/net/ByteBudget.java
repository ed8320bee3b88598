package io.spillway.server.net;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * A number of bytes that are handed out first come, first served. One claim that is larger than the
 * whole is granted when nothing else is out. Guarded by its monitor.
 */
final class ByteBudget {
  private record Claim(long bytes, Runnable granted) {}

  private final long limit;
  private final Deque<Claim> waiting = new ArrayDeque<>(0);
  private long used;
  private long releases;

  ByteBudget(long limit) {
    this.limit = limit;
  }

  /**
   * Takes some bytes and returns true, or joins the line and has an action run once it has them.
   */
  synchronized boolean acquire(long bytes, Runnable granted) {
    if (tryAcquire(bytes)) {
      return true;
    }
    waiting.add(new Claim(bytes, granted));
    return false;
  }

  /** Takes some bytes if they can be had at once. */
  synchronized boolean tryAcquire(long bytes) {
    boolean granted = waiting.isEmpty() && fits(bytes);
    used += granted ? bytes : 0;
    return granted;
  }

  /** Waits for some bytes, and gives up only if the line stands still for a whole timeout. */
  boolean acquireWhileMoving(long bytes, Duration timeout) {
    var granted = new CompletableFuture<Boolean>();
    Runnable grant = () -> granted.complete(true);
    if (acquire(bytes, grant)) {
      return true;
    }
    while (true) {
      long before = releases();
      if (granted
          .copy()
          .completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS)
          .join()) {
        return true;
      }
      if (releases() == before && cancel(bytes, grant)) {
        return false;
      }
    }
  }

  /**
   * Takes a claim out of the line, and tells whether that was in time to keep it from its bytes.
   */
  boolean cancel(long bytes, Runnable granted) {
    boolean left = leaveLine(new Claim(bytes, granted));
    if (left) {
      release(0); // Those behind may fit.
    }
    return left;
  }

  private synchronized boolean leaveLine(Claim claim) {
    return waiting.remove(claim);
  }

  /** Gives bytes back, or with a negative number takes more whether or not there are any. */
  void release(long bytes) {
    List<Claim> granted;
    synchronized (this) {
      used -= bytes;
      releases += bytes > 0 ? 1 : 0;
      if (waiting.isEmpty()) {
        return;
      }
      granted = new ArrayList<>();
      while (!waiting.isEmpty() && fits(waiting.element().bytes())) {
        used += waiting.element().bytes();
        granted.add(waiting.remove());
      }
    }
    granted.forEach(claim -> claim.granted().run());
  }

  private boolean fits(long bytes) {
    return used == 0 || used + bytes <= limit;
  }

  synchronized long used() {
    return used;
  }

  synchronized boolean isContended() {
    return !waiting.isEmpty();
  }

  private synchronized long releases() {
    return releases;
  }
}
