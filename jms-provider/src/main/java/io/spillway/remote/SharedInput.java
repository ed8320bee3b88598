package io.spillway.remote;

import io.spillway.link.Uninterruptibly;
import io.spillway.wire.Frame;
import io.spillway.wire.Op;
import io.spillway.wire.Protocol;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets a caller read its own reply from the socket, which saves waking a thread for each call. The
 * reader thread stands aside while no frame is expected, and a caller then borrows the input. A
 * caller takes only short replies and credit. At any other frame, or after a short wait, it leaves
 * the bytes unread and recalls the reader thread. That also comes back by itself when calls pause.
 *
 * <p>Guarded by its monitor, which is never held while reading.
 */
final class SharedInput {
  /**
   * How long a caller waits for a frame, deaf to interrupts, and the reader thread for a caller.
   */
  private static final int WAIT_MILLIS = 10;

  private static final int MAX_SHORT_HEAD_BYTES = 256;

  /** Gets the frames that a caller has read. */
  interface Sink {
    void accept(Frame frame) throws IOException;
  }

  private enum Holder {
    READER_THREAD,
    NOBODY,
    CALLER
  }

  private final Socket socket;
  private final InboundBuffer in;
  private final BooleanSupplier awaitsReply;
  private Holder holder = Holder.READER_THREAD;
  private int subscribers;
  private boolean borrowedLately;
  private boolean standsAside; // Owned by the reader thread.

  SharedInput(Socket socket, InboundBuffer in, BooleanSupplier awaitsReply) {
    this.socket = socket;
    this.in = in;
    this.awaitsReply = awaitsReply;
  }

  /** Makes the reader thread stand aside if no frame is expected. From a caller it does nothing. */
  synchronized void offer() {
    if (holder == Holder.READER_THREAD && subscribers == 0 && !awaitsReply.getAsBoolean()) {
      holder = Holder.NOBODY;
      standsAside = true;
    }
  }

  /** Returns once the reader thread, which calls it, may read. Tells whether it had stood aside. */
  boolean reclaim() {
    if (!standsAside) {
      return false;
    }
    standsAside = false;
    synchronized (this) {
      do {
        borrowedLately = false;
        Uninterruptibly.await(
            this, () -> holder == Holder.READER_THREAD, TimeUnit.MILLISECONDS.toNanos(WAIT_MILLIS));
      } while (holder == Holder.CALLER || (holder == Holder.NOBODY && borrowedLately));
      holder = Holder.READER_THREAD;
    }
    return true;
  }

  /** Has the reader thread take over, unless a caller is reading, which then sees to that. */
  synchronized void recall() {
    if (holder == Holder.NOBODY) {
      holder = Holder.READER_THREAD;
      notifyAll();
    }
  }

  /** Keeps the reader thread reading until {@link #unsubscribe}, for frames that are no replies. */
  synchronized void subscribe() {
    subscribers++;
    recall();
  }

  synchronized void unsubscribe() {
    subscribers--;
  }

  /** Reads frames on this thread until a reply has come, or another thread will read that. */
  void readUntil(BooleanSupplier hasReply, Sink sink) throws IOException {
    Thread thread = Thread.currentThread();
    // An interrupt closes the socket that a virtual thread reads. Java 17 has no isVirtual().
    if (thread.getClass().getName().equals("java.lang.VirtualThread") || !borrow()) {
      recall();
      return;
    }
    try {
      socket.setSoTimeout(WAIT_MILLIS);
      while (!hasReply.getAsBoolean() && !thread.isInterrupted()) {
        Frame frame = readShortFrame();
        if (frame == null) {
          return;
        }
        sink.accept(frame);
      }
    } finally {
      giveBack();
    }
  }

  private synchronized boolean borrow() {
    if (holder != Holder.NOBODY) {
      return false;
    }
    holder = Holder.CALLER;
    borrowedLately = true;
    return true;
  }

  private synchronized void giveBack() {
    holder = Holder.NOBODY;
    if (subscribers > 0 || awaitsReply.getAsBoolean()) {
      recall();
    }
  }

  /** Returns null, and takes nothing, if the next frame is the reader thread's. */
  private @Nullable Frame readShortFrame() throws IOException {
    try {
      ByteBuffer bytes = in.await(Protocol.LENGTHS_BYTES);
      int headBytes = bytes.getInt(bytes.position());
      if (bytes.getInt(bytes.position() + Integer.BYTES) != 0
          || headBytes < Frame.MIN_HEAD_BYTES
          || headBytes > MAX_SHORT_HEAD_BYTES) {
        return null;
      }
      int headAt = in.await(Protocol.LENGTHS_BYTES + headBytes).position() + Protocol.LENGTHS_BYTES;
      if (bytes.get(headAt) != Op.REPLY.code() && bytes.get(headAt) != Op.CREDIT.code()) {
        return null;
      }
      byte[] head = new byte[headBytes];
      bytes.position(headAt).get(head);
      return new Frame(head);
    } catch (SocketTimeoutException e) {
      return null;
    }
  }
}
