package io.spillway.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.spillway.link.BrokerException;
import io.spillway.wire.Protocol;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OutboundFramesTest {
  private static final int WRITERS = 3;
  private static final int FRAMES_EACH = 1500;
  private static final int UNENCODABLE = -1;
  private static final int LAST = -2;

  private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
  private Channel channel;
  private Socket client;
  private DataInputStream in;
  private OutboundFrames<Numbered> out;

  private record Numbered(int writer, int number, int bytes) {
    byte[] payload() {
      byte[] payload = new byte[bytes];
      Arrays.fill(payload, (byte) number);
      return payload;
    }
  }

  private static final class Encoding implements FrameEncoding<Numbered> {
    private boolean hasEnded;

    @Override
    public int payloadBytes(Numbered frame) {
      return frame.bytes();
    }

    @Override
    public int headBytes(Numbered frame) {
      return 3 * Integer.BYTES;
    }

    @Override
    public @Nullable ByteBuf write(Numbered frame, boolean large, ByteBuf buffer) {
      if (frame.number() == UNENCODABLE) {
        throw new IllegalStateException("The test's frame cannot be encoded.");
      }
      if (hasEnded) {
        return null;
      }
      hasEnded = frame.number() == LAST;
      buffer.writeInt(frame.writer()).writeInt(frame.number()).writeInt(frame.bytes());
      if (large) {
        return Unpooled.wrappedBuffer(frame.payload());
      }
      buffer.writeBytes(frame.payload());
      return null;
    }

    @Override
    public Numbered farewell(BrokerException failure) {
      throw new UnsupportedOperationException();
    }
  }

  @BeforeEach
  void connect() throws IOException {
    try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      channel =
          new Bootstrap()
              .group(loop)
              .channel(NioSocketChannel.class)
              .option(ChannelOption.SO_SNDBUF, 32 << 10)
              .handler(new ChannelInboundHandlerAdapter())
              .connect(server.getLocalSocketAddress())
              .syncUninterruptibly()
              .channel();
      client = server.accept();
    }
    in = new DataInputStream(client.getInputStream());
    out = new OutboundFrames<>(channel, new Encoding());
  }

  @AfterEach
  void close() throws IOException {
    client.close();
    loop.shutdownGracefully(0, 1, TimeUnit.SECONDS).syncUninterruptibly();
  }

  @Test
  void aShortFrameLeavesWithoutTheEventLoop() throws IOException {
    var loopIsFree = new CompletableFuture<Void>();
    channel.eventLoop().execute(loopIsFree::join);
    try {
      out.add(new Numbered(0, 1, 10));

      assertThat(out.flushHere()).isTrue();
      assertThat(read()).isEqualTo(new Numbered(0, 1, 10));
    } finally {
      loopIsFree.complete(null);
    }
  }

  @Test
  void framesArriveWholeAndInOrderWhoeverWritesThemAndWheneverTheSocketIsFull() throws IOException {
    for (int writer = 0; writer < WRITERS; writer++) {
      int id = writer;
      new Thread(() -> writeAtRandom(id)).start();
    }

    int[] next = new int[WRITERS];
    for (int i = 0; i < WRITERS * FRAMES_EACH; i++) {
      Numbered frame = read();
      assertThat(frame.number()).isEqualTo(next[frame.writer()]++);
    }
    await().until(() -> out.unwrittenBytes() == 0 && out.flushHere());
  }

  private void writeAtRandom(int writer) {
    var random = new Random(writer);
    for (int number = 0; number < FRAMES_EACH; number++) {
      int most = random.nextInt(50) == 0 ? 2 * Protocol.SMALL_PAYLOAD_BYTES : 4000;
      out.add(new Numbered(writer, number, random.nextInt(most)));
      if (random.nextInt(4) == 0) {
        out.flush();
      } else {
        out.flushHere();
      }
      if (random.nextInt(10) == 0) {
        var written = new CompletableFuture<Void>();
        out.whenWritten(() -> written.complete(null));
        written.join(); // So that the queue empties, and direct writes begin again.
      }
    }
  }

  @Test
  void nothingCountsAsWrittenOnceAWriteHasFailed() {
    channel.close().syncUninterruptibly();
    out.send(new Numbered(0, 1, 10));
    await().until(() -> out.unwrittenBytes() == 0);

    assertThat(out.flushHere()).isFalse();
  }

  @Test
  void aFrameThatCannotBeEncodedEndsTheConnectionBeforeAnyLaterOne() throws IOException {
    var written = new AtomicBoolean();
    out.add(new Numbered(0, UNENCODABLE, 10));
    assertThat(out.flushHere()).isFalse();
    out.add(new Numbered(0, 2, 10));
    assertThat(out.flushHere()).isFalse();
    out.ifWritten(() -> written.set(true));

    assertThat(in.read()).isEqualTo(-1);
    channel.eventLoop().submit(() -> {}).syncUninterruptibly();
    assertThat(written).isFalse();
  }

  @Test
  void aMessageThatIsLeftOutAfterTheProtocolsLastFrameDoesNotCountAsWritten() throws IOException {
    var written = new AtomicBoolean();
    var done = new CompletableFuture<Void>();
    out.add(new Numbered(0, LAST, 0));
    out.add(new Numbered(0, 2, 10));

    assertThat(out.flushHere()).isFalse();
    out.ifWritten(() -> written.set(true));
    out.whenWritten(() -> done.complete(null));

    done.join();
    assertThat(written).isFalse();
    assertThat(read().number()).isEqualTo(LAST);
  }

  @Test
  void aLastFrameLeavesBeforeTheSocketCloses() throws IOException {
    out.closeAfter(new Numbered(0, LAST, 0));
    out.flushHere();

    assertThat(read().number()).isEqualTo(LAST);
    assertThat(in.read()).isEqualTo(-1);
  }

  private Numbered read() throws IOException {
    var frame = new Numbered(in.readInt(), in.readInt(), in.readInt());
    assertThat(Arrays.equals(in.readNBytes(frame.bytes()), frame.payload())).isTrue();
    return frame;
  }
}
