package io.spillway.broker.body;

import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.flow.CountAndBytes;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.statistics.MessageEvent;
import io.spillway.broker.storage.IoManager;
import io.spillway.broker.transaction.MessageRouter;
import io.spillway.broker.transaction.SendWaiter;
import io.spillway.config.Printable;
import io.spillway.config.Units;
import io.spillway.link.BrokerException;
import io.spillway.link.Refusals;
import io.spillway.link.WouldBlock;
import io.spillway.message.Address;
import io.spillway.message.BodyPointer;
import io.spillway.store.body.BodyStore;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The file of one {@link Upload}, and the limits on what goes into it. One thread at a time may
 * write, finish or discard it, while others reserve room for it.
 */
final class UploadFile {
  /** The disk floor is asked for this much at a time. */
  private static final int SLICE_BYTES = 1 << 20;

  private final MessageRouter router;
  private final BodyStore bodies;
  private final Address destination;
  private final IoManager manager;
  private final boolean durable;
  private final SendWaiter waiter;
  private final @Nullable MessageQueue queue;
  private BodyStore.@Nullable NewBody body;
  private long length;
  private volatile @Nullable BodyPointer pointer;
  private volatile long progressAtMillis;

  // Guarded by this.
  private long reservedBytes;
  private boolean discarded;

  UploadFile(
      MessageRouter router,
      Address destination,
      IoManager manager,
      boolean durable,
      SendWaiter waiter) {
    this.router = router;
    this.bodies = router.storage().bodies();
    this.destination = destination;
    this.manager = manager;
    this.durable = durable;
    this.waiter = waiter;
    this.queue = router.routes().unforwardedQueueAt(destination);
    this.progressAtMillis = router.storage().now();
  }

  VolumeThreads threads() {
    return new VolumeThreads(manager, router.settings());
  }

  boolean isFinished() {
    return pointer != null;
  }

  /** Appends a buffer's bytes. After a {@link WouldBlock}, another call carries on. */
  void write(ByteBuffer bytes) {
    if (isFinished()) {
      throw BrokerErrors.illegalState("The body has been finished, and can take no more bytes.");
    }
    checkLength(length + bytes.remaining());
    while (bytes.hasRemaining()) {
      int count = Math.min(SLICE_BYTES, bytes.remaining());
      if (!spendReserved(count)) {
        awaitDisk(count, waiter);
      }
      opened().writer().write(bytes.array(), bytes.arrayOffset() + bytes.position(), count);
      bytes.position(bytes.position() + count);
      length += count;
      progressAtMillis = router.storage().now();
    }
  }

  private void checkLength(long total) {
    long limit = router.settings().maxStreamSize();
    if (total > limit) {
      throw Refusals.streamTooLong(destination, limit);
    }
    String queueLimit = queue == null ? null : queue.quota().limitBelow(CountAndBytes.ofOne(total));
    if (queueLimit != null) {
      throw BrokerErrors.noRoom(
          "%s can never hold a message of over %s bytes (%s). Send less at once, or raise the limit."
              .formatted(queue, total, queueLimit));
    }
  }

  /** Returns a waiter for one {@link #reserve}, which {@link #abortWaits} ends too. */
  SendWaiter newWaiter() {
    return waiter.nonBlocking();
  }

  /** Sets room on the disk aside for later writes. After a {@link WouldBlock}, call it again. */
  void reserve(int bytes, SendWaiter forRoom) {
    awaitDisk(bytes, forRoom);
    synchronized (this) {
      if (!discarded) {
        reservedBytes += bytes;
        manager.floor().promise(bytes);
      }
    }
  }

  private synchronized boolean spendReserved(long bytes) {
    if (bytes > reservedBytes) {
      return false;
    }
    reservedBytes -= bytes;
    manager.floor().promise(-bytes);
    return true;
  }

  private synchronized void endReservations() {
    discarded = true;
    spendReserved(reservedBytes);
  }

  private void awaitDisk(int bytes, SendWaiter forRoom) {
    try {
      forRoom.untilDiskHasRoom(
          () -> {
            if (manager.floor().admit(bytes)) {
              return null;
            }
            router.storage().wakeMaintenance();
            return manager.floor().describe();
          });
    } finally {
      forRoom.endAttempt();
    }
  }

  private BodyStore.NewBody opened() {
    body = body != null ? body : bodies.create(manager.name(), durable);
    return body;
  }

  BodyPointer finish() {
    BodyPointer finished = pointer;
    if (finished == null) {
      if (body == null) {
        awaitDisk(0, waiter);
      }
      finished = bodies.finish(opened(), durable);
      pointer = finished; // From here on it cannot stall, however long the other nodes take.
      if (durable) {
        bodies.share(finished);
      }
    }
    return finished;
  }

  /** Returns why the upload is to be dropped, if it has stalled. Any thread may ask. */
  @Nullable BrokerException stallAt(long now) {
    Duration timeout = router.settings().streamTimeout();
    return now - progressAtMillis < timeout.toMillis()
        ? null
        : BrokerErrors.noRoom(
            "A body for %s has stalled: it made no progress for streamTimeout=%s."
                .formatted(Printable.quote(destination.name()), Units.formatDuration(timeout)));
  }

  /** Ends a wait for the disk floor. Any thread may call it. */
  void abortWaits() {
    waiter.abort();
  }

  void countRefused(BrokerException cause) {
    router
        .destinations()
        .count(MessageEvent.REFUSED, destination, 1, String.valueOf(cause.getMessage()));
  }

  /** Tells whether {@link #discard} would use the manager's volume. */
  boolean isHalfWritten() {
    return body != null && !isFinished();
  }

  /** Lets go of the file, and deletes it if it was never finished. It never throws. */
  void discard() {
    waiter.endAttempt();
    endReservations();
    if (body == null) {
      return;
    }
    if (isFinished()) {
      body.hold().close();
      return;
    }
    try {
      bodies.abandon(body);
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(UploadFile.class).debug("An unfinished body is deleted later", e);
    }
  }
}
