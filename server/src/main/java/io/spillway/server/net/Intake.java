package io.spillway.server.net;

import io.spillway.wire.Frame;
import io.spillway.wire.Protocol;
import io.spillway.wire.ProtocolViolationException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;

/**
 * Accounts for the memory of one connection's frames, from their lengths until they have been
 * handled. Frames are admitted by the connection's I/O thread, and released by any.
 */
final class Intake {
  /** What a queued frame takes beside its bytes. */
  private static final int OVERHEAD_BYTES = 160;

  private final ListenerResources resources;
  private final Executor loop;
  private final Runnable onRoom;

  /** Keeps one connection from taking all of the share for requests. */
  private final ByteBudget ownRequests;

  // The frame that is arriving: what it holds so far, and whether it is in line for more.
  private final List<Hold> holds = new ArrayList<>(2);
  private boolean inLine;

  // Guarded by this.
  private long reserved;
  private boolean closed;

  private record Hold(ByteBudget budget, long bytes) {
    void release() {
      budget.release(bytes);
    }
  }

  /**
   * Makes an account. {@code onRoom} is run on the I/O thread when a frame may be offered again.
   */
  Intake(ListenerResources resources, Executor loop, Runnable onRoom) {
    this.resources = resources;
    this.loop = loop;
    this.onRoom = onRoom;
    this.ownRequests = new ByteBudget(resources.settings.networkMemory() / 32);
  }

  boolean admit(int headBytes, int payloadBytes) {
    boolean large = payloadBytes > Protocol.SMALL_PAYLOAD_BYTES;
    long cost = costOf(headBytes, payloadBytes);
    if (inLine) {
      return false;
    }
    if (payloadBytes != 0 && !large) {
      return !holds.isEmpty() || hold(resources.smallSends, cost);
    }
    if ((holds.isEmpty() && !hold(ownRequests, cost))
        || (holds.size() == 1 && !hold(resources.requests, cost))) {
      return false;
    }
    if (large) {
      spendReserved(payloadBytes);
    }
    return true;
  }

  private static long costOf(int headBytes, int payloadBytes) {
    return (long) OVERHEAD_BYTES
        + headBytes
        + (payloadBytes > Protocol.SMALL_PAYLOAD_BYTES ? 0 : payloadBytes);
  }

  private boolean hold(ByteBudget budget, long bytes) {
    var hold = new Hold(budget, bytes);
    inLine = !budget.acquire(bytes, () -> loop.execute(() -> granted(hold)));
    return !inLine && holds.add(hold);
  }

  private void granted(Hold hold) {
    inLine = false;
    if (isClosed()) {
      hold.release();
    } else {
      holds.add(hold);
      onRoom.run();
    }
  }

  private synchronized void spendReserved(int bytes) {
    if (bytes > reserved) {
      throw new ProtocolViolationException(
          "it began a message of " + bytes + " bytes with no room reserved");
    }
    reserved -= bytes;
    holds.add(new Hold(resources.largeSends, bytes));
  }

  /**
   * Passes what the arriving frame holds to whoever will release it; false if it was never
   * admitted.
   */
  boolean arrived() {
    boolean admitted = !holds.isEmpty();
    holds.clear();
    return admitted;
  }

  void release(Frame frame) {
    int payloadBytes = frame.payload().length;
    long cost = costOf(frame.headLength(), payloadBytes);
    if (payloadBytes != 0 && payloadBytes <= Protocol.SMALL_PAYLOAD_BYTES) {
      resources.smallSends.release(cost);
      return;
    }
    ownRequests.release(cost);
    resources.requests.release(cost);
    if (payloadBytes != 0) {
      resources.largeSends.release(payloadBytes);
    }
  }

  /** Sets room aside for a large message, waiting for it on a worker. */
  void reserve(int bytes) {
    if (bytes <= Protocol.SMALL_PAYLOAD_BYTES
        || bytes > resources.broker.settings().maxMessageSize()) {
      throw new ProtocolViolationException(
          "it asked for room for a message of " + bytes + " bytes");
    }
    resources.acquire(resources.largeSends, bytes);
    synchronized (this) {
      if (!closed) {
        reserved += bytes;
        return;
      }
    }
    resources.largeSends.release(bytes);
  }

  /** Tells whether it is we, and not the client, who keep its bytes from arriving. */
  boolean isInLine() {
    return inLine;
  }

  /** Tells whether others are waiting for room that this one holds for bytes yet to come. */
  synchronized boolean isInTheWay() {
    return (reserved > 0 && resources.largeSends.isContended())
        || holds.stream().anyMatch(hold -> hold.budget().isContended());
  }

  /** Tells whether every request that has arrived has been handled. */
  boolean isIdle() {
    return ownRequests.used() == 0;
  }

  private synchronized boolean isClosed() {
    return closed;
  }

  void close() {
    synchronized (this) {
      closed = true;
      holds.add(new Hold(resources.largeSends, reserved));
      reserved = 0;
    }
    holds.forEach(Hold::release);
    holds.clear();
  }
}
