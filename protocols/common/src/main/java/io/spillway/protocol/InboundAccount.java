package io.spillway.protocol;

import io.spillway.link.Uploader;
import io.spillway.wire.Frame;
import io.spillway.wire.Protocol;
import io.spillway.wire.ProtocolViolationException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

/**
 * Accounts for the memory of one connection's frames, from their lengths until they have been
 * handled. Frames are admitted by the connection's event loop, and released by any.
 */
public final class InboundAccount {
  /** What a queued frame takes beside its bytes. */
  private static final int OVERHEAD_BYTES = 160;

  private final ListenerResources resources;
  private final ByteBudget requests;
  private final ByteBudget smallSends;
  private final ByteBudget largeSends;
  private final Executor loop;
  private volatile int maxMessageBytes;
  private Runnable onRoom = () -> {};

  /** Keeps one connection from taking all of the share for requests. */
  private final ByteBudget ownRequests;

  /** Takes the place of credit in a protocol that has none, so a flood stops only its sender. */
  private final ByteBudget ownSends = new ByteBudget(Protocol.SEND_WINDOW_BYTES);

  // The frame that is arriving: what it holds so far, and whether it is waiting for more.
  private final List<Hold> holds = new ArrayList<>(2);
  private final List<Hold> gathered = new ArrayList<>(0);
  private boolean waitingForRoom;

  // Guarded by this.
  private long reserved;
  private boolean closed;

  private record Hold(ByteBudget budget, long bytes) {
    void release() {
      budget.release(bytes);
    }
  }

  public InboundAccount(ListenerResources resources, Executor loop, int maxMessageBytes) {
    this.resources = resources;
    this.requests = resources.budget(ListenerResources.Share.REQUESTS);
    this.smallSends = resources.budget(ListenerResources.Share.SMALL_SENDS);
    this.largeSends = resources.budget(ListenerResources.Share.LARGE_SENDS);
    this.loop = loop;
    this.maxMessageBytes = maxMessageBytes;
    this.ownRequests = new ByteBudget(resources.settings().networkMemory() / 32);
  }

  /** Sets what is run, on the event loop, when a frame that had to wait may be offered again. */
  public void whenRoomIsGranted(Runnable action) {
    onRoom = action;
  }

  /** Admits an upload's pieces, however small the limit on a message is. */
  public void allowUploads() {
    maxMessageBytes = Math.max(maxMessageBytes, Uploader.BATCH_BYTES);
  }

  /** Takes the memory for a frame of these lengths, and tells whether there was any. */
  public boolean admit(int headBytes, int payloadBytes) {
    Frame.checkLengths(headBytes, payloadBytes, Protocol.MAX_HEAD_BYTES, maxMessageBytes);
    boolean large = payloadBytes > Protocol.SMALL_PAYLOAD_BYTES;
    long cost = costOf(headBytes, payloadBytes);
    if (waitingForRoom) {
      return false;
    }
    if (payloadBytes != 0 && !large) {
      return !holds.isEmpty() || hold(smallSends, cost);
    }
    if ((holds.isEmpty() && !hold(ownRequests, cost))
        || (holds.size() == 1 && !hold(requests, cost))) {
      return false;
    }
    if (large) {
      spendReserved(payloadBytes);
    }
    return true;
  }

  /**
   * As {@link #admit}, for a protocol whose clients send without credit or a reservation.
   *
   * @param bytes the heap that the frame will take
   */
  public boolean admitUnannounced(long bytes, boolean isSend) {
    long cost = OVERHEAD_BYTES + bytes;
    return !waitingForRoom
        && (!holds.isEmpty() || hold(isSend ? ownSends : ownRequests, cost))
        && (holds.size() > 1 || hold(sharedBudget(bytes, isSend), cost));
  }

  /**
   * Takes room for a frame whose length shows only at its end, and keeps it until the frame has
   * {@link #arrived}. A frame takes from each budget once, and all frames must do so in one order.
   */
  public boolean gather(ByteBudget budget, long bytes) {
    return !waitingForRoom
        && (gathered.stream().anyMatch(hold -> hold.budget().equals(budget))
            || hold(budget, bytes, gathered));
  }

  /**
   * Makes room for the sends that a client has promised to stop at. While they wait for a full
   * queue its socket is then still read, and with it the acknowledgements that end that wait.
   */
  public void allowUnannouncedSends(long bytes) {
    long most = resources.settings().networkMemory() / 64;
    ownSends.setLimit(Protocol.SEND_WINDOW_BYTES + Math.min(bytes, most));
  }

  /** Gives back what {@link #admitUnannounced} took. */
  public void releaseUnannounced(long bytes, boolean isSend) {
    (isSend ? ownSends : ownRequests).release(OVERHEAD_BYTES + bytes);
    sharedBudget(bytes, isSend).release(OVERHEAD_BYTES + bytes);
  }

  private ByteBudget sharedBudget(long bytes, boolean isSend) {
    if (!isSend) {
      return requests;
    }
    return bytes > Protocol.SMALL_PAYLOAD_BYTES ? largeSends : smallSends;
  }

  private static long costOf(int headBytes, int payloadBytes) {
    return (long) OVERHEAD_BYTES
        + headBytes
        + (payloadBytes > Protocol.SMALL_PAYLOAD_BYTES ? 0 : payloadBytes);
  }

  private boolean hold(ByteBudget budget, long bytes) {
    return hold(budget, bytes, holds);
  }

  private boolean hold(ByteBudget budget, long bytes, List<Hold> into) {
    var hold = new Hold(budget, bytes);
    waitingForRoom = !budget.acquire(bytes, () -> loop.execute(() -> granted(hold, into)));
    return !waitingForRoom && into.add(hold);
  }

  private void granted(Hold hold, List<Hold> into) {
    waitingForRoom = false;
    if (isClosed()) {
      hold.release();
    } else {
      into.add(hold);
      onRoom.run();
    }
  }

  private synchronized void spendReserved(int bytes) {
    if (bytes > reserved) {
      throw new ProtocolViolationException(
          "it began a message of " + bytes + " bytes with no room reserved");
    }
    reserved -= bytes;
    holds.add(new Hold(largeSends, bytes));
  }

  /**
   * Passes what the arriving frame holds to whoever will release it; false if it was never
   * admitted.
   */
  public boolean arrived() {
    boolean admitted = !holds.isEmpty();
    holds.clear();
    releaseGathered();
    return admitted;
  }

  private void releaseGathered() {
    gathered.forEach(Hold::release);
    gathered.clear();
  }

  public void release(Frame frame) {
    int payloadBytes = frame.payload().length;
    long cost = costOf(frame.headLength(), payloadBytes);
    if (payloadBytes != 0 && payloadBytes <= Protocol.SMALL_PAYLOAD_BYTES) {
      smallSends.release(cost);
      return;
    }
    ownRequests.release(cost);
    requests.release(cost);
    if (payloadBytes != 0) {
      largeSends.release(payloadBytes);
    }
  }

  /** Sets room aside for a large message that the client is about to send. */
  public CompletableFuture<Void> reserve(int bytes) {
    if (bytes <= Protocol.SMALL_PAYLOAD_BYTES || bytes > maxMessageBytes) {
      throw new ProtocolViolationException(
          "it asked for room for a message of " + bytes + " bytes");
    }
    return resources.acquire(largeSends, bytes).thenRun(() -> keepReserved(bytes));
  }

  private void keepReserved(int bytes) {
    synchronized (this) {
      if (!closed) {
        reserved += bytes;
        return;
      }
    }
    largeSends.release(bytes);
  }

  /** Tells whether the broker has stopped reading, so that silence is not the client's fault. */
  public boolean isWaitingForRoom() {
    return waitingForRoom;
  }

  /** Tells whether others are waiting for room that this connection holds for bytes yet to come. */
  public synchronized boolean blocksOthers() {
    return (reserved > 0 && largeSends.isContended())
        || Stream.concat(holds.stream(), gathered.stream())
            .anyMatch(hold -> hold.budget().isContended());
  }

  /** Tells whether every request that has arrived has been handled. */
  public boolean isIdle() {
    return ownRequests.used() == 0;
  }

  private synchronized boolean isClosed() {
    return closed;
  }

  public void close() {
    synchronized (this) {
      closed = true;
      holds.add(new Hold(largeSends, reserved));
      reserved = 0;
    }
    holds.forEach(Hold::release);
    holds.clear();
    releaseGathered();
  }
}
