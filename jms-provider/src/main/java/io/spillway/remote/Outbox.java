package io.spillway.remote;

import io.spillway.link.Delivery;
import io.spillway.wire.FrameWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The frames on their way out of one socket. Adding never blocks, so any thread may do it under any
 * lock, the reader too. Whoever flushes writes all that has gathered in one call.
 */
final class Outbox {
  private static final long SOON_NANOS = TimeUnit.MILLISECONDS.toNanos(3);
  private static final int FULL_BYTES = 48 << 10;
  private static final int FIRST_BYTES = 256;

  private final OutputStream out;
  private final Consumer<IOException> onFailure;
  private final Object writing = new Object();
  private byte[] spare = new byte[FIRST_BYTES]; // Guarded by writing.

  // Guarded by this, which comes after writing.
  private byte[] gathered = new byte[FIRST_BYTES];
  private int length;
  private @Nullable SeenRun run;
  private boolean flushIsDue;

  Outbox(OutputStream out, Consumer<IOException> onFailure) {
    this.out = out;
    this.onFailure = onFailure;
  }

  /** Adds a frame with a small payload, and tells whether enough has gathered to flush. */
  synchronized boolean add(FrameWriter frame) {
    endRun();
    gather(frame.head(), frame.headLength());
    gather(frame.payload(), frame.payload().length);
    return length >= FULL_BYTES;
  }

  /** Has the broker told, soon, that the application has a consumer's oldest loan. */
  synchronized void reportSeen(int session, int consumer, Delivery delivery) {
    if (run == null || !run.isOf(consumer)) {
      endRun();
      run = new SeenRun(session, consumer);
      flushSoon();
    }
    run.add(delivery);
  }

  /** Adds an automatic acknowledgement to a report that has yet to leave, if it belongs there. */
  synchronized boolean acknowledgeWithReport(int session, Delivery delivery) {
    return run != null && run.acknowledge(session, delivery);
  }

  private void endRun() {
    if (run != null) {
      FrameWriter report = run.toFrame();
      gather(report.head(), report.headLength());
      run = null;
    }
  }

  private void gather(byte[] bytes, int count) {
    if (length + count > gathered.length) {
      gathered = Arrays.copyOf(gathered, 2 * gathered.length + count);
    }
    System.arraycopy(bytes, 0, gathered, length, count);
    length += count;
  }

  /** Writes a frame after all that has gathered, without copying its payload. */
  void writeLarge(FrameWriter frame) {
    synchronized (writing) {
      flush();
      write(frame.head(), frame.headLength());
      write(frame.payload(), frame.payload().length);
    }
  }

  void flush() {
    synchronized (writing) {
      int count;
      synchronized (this) {
        endRun();
        if (length == 0) {
          return;
        }
        byte[] full = gathered;
        gathered = spare;
        spare = full;
        count = length;
        length = 0;
      }
      write(spare, count);
    }
  }

  /** Has what has gathered written in a moment, unless something else takes it along first. */
  synchronized void flushSoon() {
    if (!flushIsDue) {
      flushIsDue = true;
      NetworkThreads.after(SOON_NANOS, this::flushIfStillDue);
    }
  }

  private void flushIfStillDue() {
    synchronized (this) {
      flushIsDue = false;
      if (length == 0 && run == null) {
        return;
      }
    }
    NetworkThreads.run(this::flush);
  }

  private void write(byte[] bytes, int count) {
    try {
      out.write(bytes, 0, count);
    } catch (IOException e) {
      onFailure.accept(e);
    }
  }
}
