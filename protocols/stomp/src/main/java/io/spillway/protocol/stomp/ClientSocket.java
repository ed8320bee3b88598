package io.spillway.protocol.stomp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.spillway.link.BrokerException;
import io.spillway.protocol.FrameEncoding;
import io.spillway.protocol.ServedSocket;
import io.spillway.protocol.stomp.codec.ServerFrame;
import io.spillway.protocol.stomp.codec.ServerFrame.Kind;
import io.spillway.protocol.stomp.codec.Version;
import io.spillway.protocol.stomp.websocket.Opcode;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The way back to one client. Safe for several threads. */
final class ClientSocket extends ServedSocket<ServerFrame> {
  /** What may gather for a client that is not reading, before it is no longer read either. */
  private static final int MAX_UNREAD_ANSWER_BYTES = 64 << 10;

  private final Encoding encoding;

  private static final class Encoding implements FrameEncoding<ServerFrame> {
    private static final int FRAMING_BYTES = 16;
    private static final int NORMAL_CLOSURE = 1000;

    /** ActiveMQ Classic ends a frame with a line break too, for clients that read lines. */
    private static final byte[] END = {0, '\n'};

    private final Channel channel;
    private final boolean isWebSocket;
    private volatile Version version = Version.V1_0;

    private volatile boolean isOpen;
    private volatile long unreadAnswerBytes;

    Encoding(Channel channel, boolean isWebSocket) {
      this.channel = channel;
      this.isWebSocket = isWebSocket;
      this.isOpen = !isWebSocket;
    }

    @Override
    public int payloadBytes(ServerFrame frame) {
      return frame.kind() == Kind.MESSAGE ? frame.size() : 0;
    }

    @Override
    public int headBytes(ServerFrame frame) {
      return FRAMING_BYTES + frame.size() - payloadBytes(frame);
    }

    @Override
    public @Nullable ByteBuf write(ServerFrame frame, boolean large, ByteBuf buffer) {
      if (!isOpen) {
        return null;
      }
      unreadAnswerBytes =
          channel.isWritable() ? 0 : unreadAnswerBytes + frame.size() - payloadBytes(frame);
      boolean isStompFrame =
          frame.kind() == Kind.MESSAGE
              || frame.kind() == Kind.ANSWER
              || frame.kind() == Kind.FAREWELL;
      int endBytes = isStompFrame ? (isWebSocket ? 1 : END.length) : 0;
      if (isWebSocket && frame.kind() != Kind.GOODBYE) {
        opcodeOf(frame).writeHeader(frame.size() + endBytes, buffer);
      }
      if (large) {
        return Unpooled.wrappedBuffer(
            frame.head(), frame.body(), ByteBuffer.wrap(END, 0, endBytes));
      }
      append(frame.head(), buffer);
      append(frame.body(), buffer);
      buffer.writeBytes(END, 0, endBytes);
      if (frame.kind() == Kind.FAREWELL || frame.kind() == Kind.GOODBYE) {
        writeClose(buffer);
      }
      return null;
    }

    private static void append(ByteBuffer bytes, ByteBuf buffer) {
      buffer.writeBytes(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
    }

    /** Older clients take only text, and a browser closes its socket on text that is not UTF-8. */
    private static Opcode opcodeOf(ServerFrame frame) {
      if (frame.kind() == Kind.PONG) {
        return Opcode.PONG;
      }
      return ByteBufUtil.isText(Unpooled.wrappedBuffer(frame.body()), UTF_8)
          ? Opcode.TEXT
          : Opcode.BINARY;
    }

    private void writeClose(ByteBuf buffer) {
      isOpen = false;
      if (isWebSocket) {
        Opcode.CLOSE.writeHeader(Short.BYTES, buffer);
        buffer.writeShort(NORMAL_CLOSURE);
      }
    }

    @Override
    public ServerFrame farewell(BrokerException failure) {
      return ServerFrame.error(
          Kind.FAREWELL, String.valueOf(failure.getMessage()), Map.of(), version);
    }
  }

  ClientSocket(Channel channel, boolean isWebSocket) {
    this(channel, new Encoding(channel, isWebSocket));
  }

  private ClientSocket(Channel channel, Encoding encoding) {
    super(channel, encoding);
    this.encoding = encoding;
  }

  /** Lets frames through, once a WebSocket's handshake is over. Called on the event loop. */
  void openWebSocket() {
    encoding.isOpen = true;
  }

  Version version() {
    return encoding.version;
  }

  void setVersion(Version negotiated) {
    encoding.version = negotiated;
  }

  /**
   * Many clients work on a message in the thread that reads the socket, so messages back up while
   * their acknowledgements and heartbeats must still be read. Called on the event loop.
   */
  boolean takesAnswers() {
    return encoding.channel.isWritable() || encoding.unreadAnswerBytes < MAX_UNREAD_ANSWER_BYTES;
  }

  /**
   * Closes the socket once all that was sent has left, or a client has had long enough to read it.
   */
  void closeInOrder(Duration patience) {
    out().add(ServerFrame.GOODBYE);
    Future<?> timer = loop().schedule(this::hangUp, patience.toMillis(), TimeUnit.MILLISECONDS);
    out()
        .whenWritten(
            () -> {
              timer.cancel(false);
              hangUp();
            });
  }
}
