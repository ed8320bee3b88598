package io.spillway.protocol;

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
public final class ByteBudget {
  private record Claim(long bytes, Runnable granted) {}

  private final Deque<Claim> waiting = new ArrayDeque<>(0);
  private long limit;
  private long used;
  private long releases;

  public ByteBudget(long limit) {
    this.limit = limit;
  }

  /**
   * Takes some bytes and returns true, or joins the line and has an action run once it has them.
   */
  public synchronized boolean acquire(long bytes, Runnable granted) {
    if (tryAcquire(bytes)) {
      return true;
    }
    waiting.add(new Claim(bytes, granted));
    return false;
  }

  /** Takes some bytes if they can be had at once. */
  public synchronized boolean tryAcquire(long bytes) {
    boolean granted = waiting.isEmpty() && fits(bytes);
    used += granted ? bytes : 0;
    return granted;
  }

  /**
   * Joins the line for some bytes. The result is false if the line stands still for a whole
   * timeout.
   */
  CompletableFuture<Boolean> acquireWhileMoving(long bytes, Duration timeout) {
    var granted = new CompletableFuture<Boolean>();
    var claim = new Claim(bytes, () -> granted.complete(true));
    return acquire(bytes, claim.granted())
        ? CompletableFuture.completedFuture(true)
        : awaitGrant(claim, granted, timeout);
  }

  private CompletableFuture<Boolean> awaitGrant(
      Claim claim, CompletableFuture<Boolean> granted, Duration timeout) {
    long before = releases();
    return granted
        .copy()
        .completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS)
        .thenCompose(
            inTime ->
                inTime || (releases() == before && cancel(claim.bytes(), claim.granted()))
                    ? CompletableFuture.completedFuture(inTime)
                    : awaitGrant(claim, granted, timeout));
  }

  /**
   * Takes a claim out of the line, and tells whether that was in time to keep it from its bytes.
   */
  public boolean cancel(long bytes, Runnable granted) {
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
  public void release(long bytes) {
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

  void setLimit(long bytes) {
    synchronized (this) {
      limit = bytes;
    }
    release(0); // Those in the line may fit now.
  }

  private boolean fits(long bytes) {
    return used == 0 || used + bytes <= limit;
  }

  public synchronized long used() {
    return used;
  }

  public synchronized boolean isContended() {
    return !waiting.isEmpty();
  }

  private synchronized long releases() {
    return releases;
  }
}
