package io.spillway.protocol.spillway;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Protocol;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The frames on their way to one client. Any thread adds; the event loop writes all that it finds.
 */
@SuppressWarnings("FutureReturnValueIgnored") // After a write that fails, the reading ends too.
final class OutboundFrames {
  private static final int PIECE_BYTES = 256 << 10;

  private final Channel channel;
  private final Queue<FrameWriter> frames = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean flushIsDue = new AtomicBoolean();
  private final AtomicLong unwrittenBytes = new AtomicLong();
  private long piecesWritten; // Owned by the event loop.

  OutboundFrames(Channel channel) {
    this.channel = channel;
  }

  void add(FrameWriter frame) {
    if (frame.payload().length > 0) {
      unwrittenBytes.addAndGet(frame.payload().length);
    }
    frames.add(frame);
  }

  void send(FrameWriter frame) {
    add(frame);
    flush();
  }

  void flush() {
    if (!frames.isEmpty() && flushIsDue.compareAndSet(false, true)) {
      channel.eventLoop().execute(this::writeAll);
    }
  }

  /** Flushes, and runs an action once all so far has left or the channel has closed. */
  void whenWritten(Runnable action) {
    channel
        .eventLoop()
        .execute(
            () -> {
              writeAll();
              channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(written -> action.run());
            });
  }

  /** Returns the size of the payloads that have been added and have yet to leave. */
  long unwrittenBytes() {
    return unwrittenBytes.get();
  }

  /** Counts the pieces of large messages that have left, which shows that the client is reading. */
  long piecesWritten() {
    return piecesWritten;
  }

  private void writeAll() {
    flushIsDue.set(false);
    List<FrameWriter> run = new ArrayList<>();
    int bytes = 0;
    for (FrameWriter frame = frames.poll(); frame != null; frame = frames.poll()) {
      run.add(frame);
      bytes += frame.headLength() + (isLarge(frame) ? 0 : frame.payload().length);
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
  private void write(List<FrameWriter> run, int bytes) {
    ByteBuf buffer = channel.alloc().ioBuffer(bytes);
    long payloadBytes = 0;
    for (FrameWriter frame : run) {
      payloadBytes += frame.payload().length;
      buffer.writeBytes(frame.head(), 0, frame.headLength());
      buffer.writeBytes(frame.payload(), 0, isLarge(frame) ? 0 : frame.payload().length);
    }
    ChannelFuture lastWrite = channel.write(buffer);
    FrameWriter last = run.get(run.size() - 1);
    for (int at = 0; isLarge(last) && at < last.payload().length; at += PIECE_BYTES) {
      int length = Math.min(PIECE_BYTES, last.payload().length - at);
      lastWrite =
          channel
              .write(Unpooled.wrappedBuffer(last.payload(), at, length))
              .addListener(written -> piecesWritten++);
    }
    if (payloadBytes > 0) {
      long left = payloadBytes;
      lastWrite.addListener(written -> unwrittenBytes.addAndGet(-left));
    }
    run.clear();
  }

  private static boolean isLarge(FrameWriter frame) {
    return frame.payload().length > Protocol.SMALL_PAYLOAD_BYTES;
  }
}
