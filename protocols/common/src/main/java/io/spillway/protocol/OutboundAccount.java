package io.spillway.protocol;

import io.spillway.wire.Protocol;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/**
 * How much one connection holds of the budgets for bytes on their way out. Safe for several
 * threads.
 */
public final class OutboundAccount {
  /** With so few bytes waiting for the socket, a release is not worth a task on the event loop. */
  private static final int SLACK_BYTES = 8 << 10;

  private final ListenerResources resources;
  private final ServedSocket<?> socket;
  private final Share small;
  private final Share large;
  private final Share admin;
  private final AtomicLong progress = new AtomicLong();

  /** The connection's part of one budget. */
  public final class Share {
    private final ByteBudget budget;
    private final AtomicLong held = new AtomicLong();

    private Share(ListenerResources.Share kind) {
      this.budget = resources.budget(kind);
    }

    public boolean tryAcquire(long bytes) {
      boolean granted = budget.tryAcquire(bytes);
      if (granted) {
        held.addAndGet(bytes);
      }
      return granted;
    }

    /** Waits for room, and fails if none comes free within {@code sendTimeout}. */
    public CompletableFuture<Void> acquire(long bytes) {
      return resources.acquire(budget, bytes).thenRun(() -> held.addAndGet(bytes));
    }

    /** Waits for room without a time limit, and returns what cancels the wait. */
    public Runnable request(long bytes, Runnable onGranted) {
      Runnable granted =
          () -> {
            held.addAndGet(bytes);
            onGranted.run();
          };
      if (budget.acquire(bytes, granted)) {
        granted.run();
      }
      return () -> budget.cancel(bytes, granted);
    }

    /** Gives bytes back, or with a negative number takes more. */
    public void release(long bytes) {
      if (bytes != 0) {
        held.addAndGet(-bytes);
        budget.release(bytes);
      }
    }

    /** Gives back the room of payloads, once they are no longer waiting for the socket either. */
    public void releaseOnceWritten(long bytes) {
      if (bytes == 0 || socket.isClosed() || socket.out().unwrittenBytes() <= SLACK_BYTES) {
        release(bytes);
      } else {
        socket
            .out()
            .whenWritten(
                () -> {
                  noteProgress();
                  release(bytes);
                });
      }
    }

    private boolean blocksOthers() {
      return held.get() > 0 && budget.isContended();
    }
  }

  public OutboundAccount(ListenerResources resources, ServedSocket<?> socket) {
    this.resources = resources;
    this.socket = socket;
    this.small = new Share(ListenerResources.Share.SMALL_DELIVERIES);
    this.large = new Share(ListenerResources.Share.LARGE_DELIVERIES);
    this.admin = new Share(ListenerResources.Share.ADMIN_ANSWERS);
  }

  public static boolean isLarge(long bytes) {
    return bytes > Protocol.SMALL_PAYLOAD_BYTES;
  }

  /** Returns the share for a delivery of a size. */
  public Share shareFor(long bytes) {
    return isLarge(bytes) ? large : small;
  }

  public Share adminShare() {
    return admin;
  }

  /**
   * Gives back the room of small and large deliveries, as {@link Share#releaseOnceWritten} does.
   */
  public void releaseDeliveries(long smallBytes, long largeBytes) {
    small.releaseOnceWritten(smallBytes);
    large.releaseOnceWritten(largeBytes);
  }

  /** Notes that the client has used something that it was sent. */
  public void noteProgress() {
    progress.incrementAndGet();
  }

  public long progress() {
    return progress.get();
  }

  /** Tells whether others are waiting for room that this connection holds. */
  public boolean blocksOthers() {
    return small.blocksOthers() || large.blocksOthers() || admin.blocksOthers();
  }
}
