package io.spillway.remote;

import io.spillway.link.Delivery;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Collects the frames that are to be written to one socket. Adding a frame never blocks, so any
 * thread may do so under any lock, including the reader. A flush writes all buffered frames at
 * once.
 */
final class OutboundBuffer {
  private static final long FLUSH_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(3);
  private static final int FULL_BYTES = 48 << 10;
  private static final int FIRST_BYTES = 256;

  private final OutputStream out;
  private final Consumer<IOException> onFailure;
  private final Object writeLock = new Object();
  private byte[] spare = new byte[FIRST_BYTES]; // Guarded by writeLock.

  // Guarded by this, which is locked after writeLock.
  private byte[] buffer = new byte[FIRST_BYTES];
  private int length;

  private boolean flushScheduled;

  // The DELIVERED frame being built, which reports one consumer's consecutive deliveries.
  private int reportSession;
  private int reportConsumer;
  private int delivered;
  private int acknowledged;
  private long lastQueueId;
  private long lastKey;

  OutboundBuffer(OutputStream out, Consumer<IOException> onFailure) {
    this.out = out;
    this.onFailure = onFailure;
  }

  /** Adds a frame with a small payload, and tells whether the buffer should now be flushed. */
  synchronized boolean add(FrameWriter frame) {
    appendReport();
    append(frame.head(), frame.headLength());
    append(frame.payload(), frame.payload().length);
    return length >= FULL_BYTES;
  }

  /** Tells the broker, soon, that the application has a consumer's oldest prefetched message. */
  synchronized void reportDelivered(int session, int consumer, Delivery delivery) {
    if (delivered == 0 || consumer != reportConsumer) {
      appendReport();
      reportSession = session;
      reportConsumer = consumer;
      flushSoon();
    }
    delivered++;
    lastQueueId = delivery.queueId();
    lastKey = delivery.key();
  }

  /** Acknowledges in the unsent DELIVERED frame, if this is its one unacknowledged delivery. */
  synchronized boolean acknowledgeWithReport(int session, Delivery delivery) {
    boolean isNext =
        session == reportSession
            && acknowledged == delivered - 1
            && delivery.queueId() == lastQueueId
            && delivery.key() == lastKey;
    acknowledged += isNext ? 1 : 0;
    return isNext;
  }

  private void appendReport() {
    if (delivered > 0) {
      var report = new FrameWriter(Op.DELIVERED, reportSession).putInt(reportConsumer);
      report.putInt(delivered).putInt(acknowledged);
      append(report.head(), report.headLength());
      delivered = 0;
      acknowledged = 0;
    }
  }

  private void append(byte[] bytes, int count) {
    if (length + count > buffer.length) {
      buffer = Arrays.copyOf(buffer, 2 * buffer.length + count);
    }
    System.arraycopy(bytes, 0, buffer, length, count);
    length += count;
  }

  /** Writes a frame after the buffered ones, without copying its payload. */
  void writeLarge(FrameWriter frame, byte[] payload, int offset, int count) {
    synchronized (writeLock) {
      flush();
      write(frame.headFor(count), 0, frame.headLength());
      write(payload, offset, count);
    }
  }

  void flush() {
    synchronized (writeLock) {
      int count;
      synchronized (this) {
        appendReport();
        if (length == 0) {
          return;
        }
        byte[] full = buffer;
        buffer = spare;
        spare = full;
        count = length;
        length = 0;
      }
      write(spare, 0, count);
    }
  }

  /** Schedules a flush, so that buffered frames leave even if no later call flushes them. */
  synchronized void flushSoon() {
    if (!flushScheduled) {
      flushScheduled = true;
      NetworkThreads.after(FLUSH_DELAY_NANOS, this::flushIfNotEmpty);
    }
  }

  private void flushIfNotEmpty() {
    synchronized (this) {
      flushScheduled = false;
      if (length == 0 && delivered == 0) {
        return;
      }
    }
    NetworkThreads.run(this::flush);
  }

  private void write(byte[] bytes, int offset, int count) {
    try {
      out.write(bytes, offset, count);
    } catch (IOException e) {
      onFailure.accept(e);
    }
  }
}
