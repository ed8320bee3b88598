package io.spillway.protocol;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.util.ReferenceCountUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The frames on their way to one client. Any thread adds them. They are encoded in order, under one
 * lock, by the event loop or by a thread that spares it being woken.
 */
@SuppressWarnings("FutureReturnValueIgnored") // After a write that fails, the reading ends too.
public final class OutboundFrames<F> {
  private final Channel channel;
  private final FrameEncoding<F> encoding;
  private final SocketWriter writer;
  private final Queue<F> frames = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean flushIsDue = new AtomicBoolean();
  private final Lock writing = new ReentrantLock();

  private SocketWriter.@Nullable Chunk leftForLoop; // Guarded by writing.
  private volatile boolean failed;

  /** Whether the encoding has left a message out, which must then not be taken for written. */
  private volatile boolean skippedMessage;

  OutboundFrames(Channel channel, FrameEncoding<F> encoding) {
    this.encoding = encoding;
    this.channel = channel;
    this.writer = new SocketWriter(channel);
  }

  public void add(F frame) {
    writer.expect(encoding.payloadBytes(frame));
    frames.add(frame);
  }

  public void send(F frame) {
    add(frame);
    flush();
  }

  /** Gives the socket a last frame, and closes it without waiting for the client to read that. */
  void closeAfter(F frame) {
    add(frame);
    channel
        .eventLoop()
        .execute(
            () -> {
              writeAll(); // It also waits for a thread that has taken the frame to write it.
              channel.close();
            });
  }

  /** Has the event loop write the frames. Flushes that follow each other closely share a write. */
  public void flush() {
    if (!frames.isEmpty()) {
      writeOnLoop();
    }
  }

  /**
   * As {@link #flush}, for a caller that has added all that it has. It writes on this thread as
   * much as the socket takes at once, and tells whether that was everything so far.
   */
  public boolean flushHere() {
    if (!writing.tryLock()) {
      flush();
      return false;
    }
    try {
      while (leftForLoop == null && writer.mayWriteDirectly()) {
        SocketWriter.Chunk chunk = encodeNext();
        if (chunk == null) {
          return !failed && !skippedMessage;
        }
        leftForLoop = writer.writeDirectly(chunk) ? null : chunk;
      }
      if (leftForLoop != null || !frames.isEmpty()) {
        writeOnLoop();
      }
      return false;
    } finally {
      writing.unlock();
    }
  }

  private void writeOnLoop() {
    if (flushIsDue.compareAndSet(false, true)) {
      channel.eventLoop().execute(this::writeAll);
    }
  }

  /** Flushes, and runs an action once all so far has left or the channel has closed. */
  public void whenWritten(Runnable action) {
    afterWrite(whole -> action.run());
  }

  /** Flushes, and runs an action once all so far has left, and never if some of it does not. */
  public void ifWritten(Runnable action) {
    afterWrite(
        whole -> {
          if (whole) {
            action.run();
          }
        });
  }

  private void afterWrite(Consumer<Boolean> listener) {
    channel
        .eventLoop()
        .execute(
            () -> {
              writeAll();
              boolean noneSkipped = !skippedMessage;
              channel
                  .writeAndFlush(Unpooled.EMPTY_BUFFER)
                  .addListener(written -> listener.accept(noneSkipped && written.isSuccess()));
            });
  }

  /** Returns the size of the payloads that have been added and have yet to leave. */
  public long unwrittenBytes() {
    return writer.unwrittenBytes();
  }

  /** Counts the pieces of large messages that have left, which shows that the client is reading. */
  public long piecesWritten() {
    return writer.piecesWritten();
  }

  private void writeAll() {
    flushIsDue.set(false);
    writing.lock();
    try {
      SocketWriter.Chunk chunk = leftForLoop != null ? leftForLoop : encodeNext();
      leftForLoop = null;
      for (; chunk != null; chunk = encodeNext()) {
        writer.enqueue(chunk);
      }
    } catch (RuntimeException | OutOfMemoryError e) {
      fail(e);
    } finally {
      writing.unlock();
    }
    if (failed) {
      channel.close();
    } else {
      channel.flush();
    }
  }

  /** Encodes some frames, of which only the last may be large; null if there are none to send. */
  private SocketWriter.@Nullable Chunk encodeNext() {
    if (failed || frames.isEmpty()) {
      return null;
    }
    ByteBuf buffer = null;
    try {
      List<F> run = new ArrayList<>();
      buffer = channel.alloc().ioBuffer(takeRun(run));
      ByteBuf rest = null;
      long payloadBytes = 0;
      for (F frame : run) {
        payloadBytes += encoding.payloadBytes(frame);
        rest = encode(frame, buffer);
      }
      return new SocketWriter.Chunk(buffer, rest, payloadBytes);
    } catch (RuntimeException | OutOfMemoryError e) {
      ReferenceCountUtil.release(buffer);
      fail(e);
      return null;
    }
  }

  private @Nullable ByteBuf encode(F frame, ByteBuf buffer) {
    int start = buffer.writerIndex();
    ByteBuf rest = encoding.write(frame, isLarge(frame), buffer);
    if (rest == null && buffer.writerIndex() == start && encoding.payloadBytes(frame) > 0) {
      skippedMessage = true;
    }
    return rest;
  }

  /** Takes the frames that are to share a buffer, and returns about how large that must be. */
  private int takeRun(List<F> run) {
    int bytes = 0;
    for (F frame = frames.poll(); frame != null; frame = frames.poll()) {
      run.add(frame);
      bytes += encoding.headBytes(frame) + (isLarge(frame) ? 0 : encoding.payloadBytes(frame));
      if (isLarge(frame) || bytes >= SocketWriter.PIECE_BYTES) {
        break;
      }
    }
    return bytes;
  }

  /** Ends the connection, since the client must not get the frames that follow a missing one. */
  private void fail(Throwable cause) {
    failed = true;
    writeOnLoop();
    LoggerFactory.getLogger(OutboundFrames.class)
        .error("Closed the connection from {}", Listener.addressOf(channel), cause);
  }

  private boolean isLarge(F frame) {
    return OutboundAccount.isLarge(encoding.payloadBytes(frame));
  }
}
