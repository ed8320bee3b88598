package io.spillway.protocol;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.nio.AbstractNioChannel;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Puts encoded frames on one client's socket: through Netty's queue on the event loop, or directly
 * from another thread while that queue is empty. Writes are made under the lock of {@link
 * OutboundFrames}, and none of them waits.
 */
final class SocketWriter {
  static final int PIECE_BYTES = 256 << 10;

  /**
   * Some frames as bytes, which the writer releases.
   *
   * @param rest what follows those bytes if the last frame is large
   */
  record Chunk(ByteBuf bytes, @Nullable ByteBuf rest, long payloadBytes) {}

  private final Channel channel;

  /** Null with TLS, whose bytes must pass through the pipeline. */
  private final @Nullable SocketChannel socket;

  /** A chunk that Netty fails to write stays counted, so nothing is written directly after it. */
  private final AtomicInteger queuedChunks = new AtomicInteger();

  private final AtomicLong unwrittenBytes = new AtomicLong();
  private final AtomicLong piecesWritten = new AtomicLong();

  SocketWriter(Channel channel) {
    this.channel = channel;
    this.socket =
        channel instanceof AbstractNioChannel nio && nio.pipeline().get(SslHandler.class) == null
            ? (SocketChannel) nio.unsafe().ch()
            : null;
  }

  /** Counts a payload that is yet to be written. Any thread may call it. */
  void expect(int payloadBytes) {
    if (payloadBytes > 0) {
      unwrittenBytes.addAndGet(payloadBytes);
    }
  }

  long unwrittenBytes() {
    return unwrittenBytes.get();
  }

  long piecesWritten() {
    return piecesWritten.get();
  }

  /** Tells whether this thread may write directly, which would overtake nothing. */
  boolean mayWriteDirectly() {
    return socket != null && queuedChunks.get() == 0 && !channel.eventLoop().inEventLoop();
  }

  /** Writes what the socket takes now, and tells whether that was all of the chunk. */
  boolean writeDirectly(Chunk chunk) {
    ByteBuf bytes = chunk.bytes();
    ByteBuf rest = chunk.rest();
    try {
      if (rest != null && rest.readableBytes() <= PIECE_BYTES) {
        writeTogether(bytes, rest);
      } else {
        bytes.readBytes(requireNonNull(socket), bytes.readableBytes());
      }
    } catch (IOException | OutOfMemoryError e) {
      return false; // The event loop meets the same failure, and deals with it.
    }
    if (bytes.isReadable() || (rest != null && rest.isReadable())) {
      return false;
    }
    bytes.release();
    if (rest != null) {
      rest.release();
      piecesWritten.incrementAndGet();
    }
    unwrittenBytes.addAndGet(-chunk.payloadBytes());
    return true;
  }

  private void writeTogether(ByteBuf first, ByteBuf second) throws IOException {
    ByteBuffer[] both = {first.nioBuffer(), second.nioBuffer()};
    int written = (int) requireNonNull(socket).write(both);
    int ofFirst = Math.min(written, first.readableBytes());
    first.skipBytes(ofFirst);
    second.skipBytes(written - ofFirst);
  }

  /** Adds a chunk to Netty's queue, with no flush. Called on the event loop. */
  @SuppressWarnings("FutureReturnValueIgnored") // After a write that fails, the reading ends too.
  void enqueue(Chunk chunk) {
    queuedChunks.incrementAndGet();
    ChannelFuture lastWrite = channel.write(chunk.bytes());
    ByteBuf rest = chunk.rest();
    if (rest != null) {
      while (rest.isReadable()) {
        ByteBuf piece = rest.readRetainedSlice(Math.min(PIECE_BYTES, rest.readableBytes()));
        lastWrite = channel.write(piece).addListener(written -> piecesWritten.incrementAndGet());
      }
      rest.release();
    }
    long payloadBytes = chunk.payloadBytes();
    lastWrite.addListener(
        written -> {
          unwrittenBytes.addAndGet(-payloadBytes);
          if (written.isSuccess()) {
            queuedChunks.decrementAndGet();
          }
        });
  }
}
