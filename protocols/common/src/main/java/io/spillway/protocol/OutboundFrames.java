package io.spillway.protocol;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.util.ReferenceCountUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.LoggerFactory;

/**
 * The frames on their way to one client. Any thread adds; the event loop writes all that it finds.
 */
@SuppressWarnings("FutureReturnValueIgnored") // After a write that fails, the reading ends too.
public final class OutboundFrames<F> {
  private static final int PIECE_BYTES = 256 << 10;

  private final Channel channel;
  private final FrameEncoding<F> encoding;
  private final Queue<F> frames = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean flushIsDue = new AtomicBoolean();
  private final AtomicLong unwrittenBytes = new AtomicLong();
  private long piecesWritten; // Owned by the event loop.

  OutboundFrames(Channel channel, FrameEncoding<F> encoding) {
    this.encoding = encoding;
    this.channel = channel;
  }

  public void add(F frame) {
    if (encoding.payloadBytes(frame) > 0) {
      unwrittenBytes.addAndGet(encoding.payloadBytes(frame));
    }
    frames.add(frame);
  }

  public void send(F frame) {
    add(frame);
    flush();
  }

  public void flush() {
    if (!frames.isEmpty() && flushIsDue.compareAndSet(false, true)) {
      channel.eventLoop().execute(this::writeAll);
    }
  }

  /** Flushes, and runs an action once all so far has left or the channel has closed. */
  public void whenWritten(Runnable action) {
    afterWrite(written -> action.run());
  }

  /** Flushes, and runs an action once all so far has left, unless the channel fails first. */
  public void ifWritten(Runnable action) {
    afterWrite(
        written -> {
          if (written.isSuccess()) {
            action.run();
          }
        });
  }

  private void afterWrite(ChannelFutureListener listener) {
    channel
        .eventLoop()
        .execute(
            () -> {
              writeAll();
              channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(listener);
            });
  }

  /** Returns the size of the payloads that have been added and have yet to leave. */
  public long unwrittenBytes() {
    return unwrittenBytes.get();
  }

  /** Counts the pieces of large messages that have left, which shows that the client is reading. */
  public long piecesWritten() {
    return piecesWritten;
  }

  private void writeAll() {
    flushIsDue.set(false);
    List<F> run = new ArrayList<>();
    int bytes = 0;
    for (F frame = frames.poll(); frame != null; frame = frames.poll()) {
      run.add(frame);
      bytes += encoding.headBytes(frame) + (isLarge(frame) ? 0 : encoding.payloadBytes(frame));
      if (isLarge(frame) || bytes >= PIECE_BYTES) {
        write(run, bytes);
        bytes = 0;
      }
    }
    if (bytes > 0) {
      write(run, bytes);
    }
    channel.flush();
  }

  /** Writes some frames as one buffer. Only the last may be large. */
  private void write(List<F> run, int bytes) {
    long payloadBytes = 0;
    for (F frame : run) {
      payloadBytes += encoding.payloadBytes(frame);
    }
    ChannelFuture lastWrite;
    ByteBuf buffer = null;
    try {
      buffer = channel.alloc().ioBuffer(bytes);
      ByteBuf rest = null;
      for (F frame : run) {
        rest = encoding.write(frame, isLarge(frame), buffer);
      }
      lastWrite = channel.write(buffer);
      buffer = null;
      lastWrite = rest == null ? lastWrite : writeInPieces(rest, lastWrite);
    } catch (RuntimeException | OutOfMemoryError e) {
      // The client must not get the frames that follow one which is missing.
      ReferenceCountUtil.release(buffer);
      LoggerFactory.getLogger(OutboundFrames.class)
          .error("Closed the connection from {}", Listener.addressOf(channel), e);
      lastWrite = channel.close();
    }
    if (payloadBytes > 0) {
      long left = payloadBytes;
      lastWrite.addListener(written -> unwrittenBytes.addAndGet(-left));
    }
    run.clear();
  }

  private ChannelFuture writeInPieces(ByteBuf bytes, ChannelFuture before) {
    ChannelFuture lastWrite = before;
    while (bytes.isReadable()) {
      ByteBuf piece = bytes.readRetainedSlice(Math.min(PIECE_BYTES, bytes.readableBytes()));
      lastWrite = channel.write(piece).addListener(written -> piecesWritten++);
    }
    bytes.release();
    return lastWrite;
  }

  private boolean isLarge(F frame) {
    return OutboundAccount.isLarge(encoding.payloadBytes(frame));
  }
}
