package io.spillway.protocol.stomp.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.spillway.config.Printable;
import io.spillway.protocol.OutboundAccount;
import io.spillway.wire.Protocol;
import io.spillway.wire.ProtocolViolationException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads a client's frames from bytes that arrive in any pieces. It takes memory only as its sink
 * allows. A malformed frame throws {@link ProtocolViolationException}. Used by one thread.
 */
public final class FrameDecoder {
  public static final int MAX_LOGIN_BYTES = 4 << 10;
  public static final int MAX_HEAD_BYTES = Protocol.MAX_HEAD_BYTES;
  public static final int MAX_HEADERS = 1000;

  private static final int MAX_COMMAND_BYTES = 32;

  /** What the objects of a frame, and of each header, take beside their text. */
  private static final int FRAME_OVERHEAD_BYTES = 400;

  private static final int HEADER_OVERHEAD_BYTES = 128;
  private static final byte[] NO_BYTES = {};

  /** Where frames go. After a false answer, the decoder is called again once there is room. */
  public interface Sink {
    /** Asks whether a frame whose length is not yet known may grow to so many bytes. */
    boolean mayGather(long bytes);

    /** Asks for the heap of a frame whose length is known. */
    boolean admit(long heapBytes, boolean isSend);

    void accept(ClientFrame frame);
  }

  private enum State {
    BETWEEN_FRAMES,
    HEAD,
    /** The head has given the body's length, for which there must be room. */
    ADMITTING_BODY,
    COUNTED_BODY,
    TERMINATOR,
    /** The body runs up to a NUL. */
    OPEN_BODY,
    ADMITTING_FRAME,
    /** What follows a CONNECT cannot be read until its version is settled. */
    AWAITING_LOGIN
  }

  private final Sink sink;
  private final int maxBodyBytes;
  private State state = State.BETWEEN_FRAMES;

  /** Null until the client has logged in. */
  private @Nullable Version version;

  // The frame that is arriving.
  private @Nullable Command command;
  private Map<String, String> headers = Map.of();
  private int headerLines;
  private int headBytes;
  private boolean endsLinesWithReturn;
  private boolean oversized;
  private long bodyBytesLeft;

  /** What the frame has been admitted for; 0 if it has not been yet. */
  private long heapBytes;

  /** The part of a line or of the body that has arrived. */
  private byte[] buffer = NO_BYTES;

  private int length;

  public FrameDecoder(Sink sink, int maxBodyBytes) {
    this.sink = sink;
    this.maxBodyBytes = maxBodyBytes;
  }

  /** Lets the frames after the CONNECT through. */
  public void loggedIn(Version negotiated) {
    version = negotiated;
    state = State.BETWEEN_FRAMES;
  }

  public boolean isInFrame() {
    return state != State.BETWEEN_FRAMES && state != State.AWAITING_LOGIN;
  }

  /** Takes bytes until they run out, and returns true, or until a frame has to wait. */
  public boolean decode(ByteBuf bytes) {
    while (bytes.isReadable() || state == State.ADMITTING_FRAME) {
      boolean advanced =
          switch (state) {
            case BETWEEN_FRAMES -> skipHeartbeats(bytes);
            case HEAD -> readLine(bytes);
            case ADMITTING_BODY -> admitBody();
            case COUNTED_BODY -> readCountedBody(bytes);
            case TERMINATOR -> readTerminator(bytes);
            case OPEN_BODY -> readOpenBody(bytes);
            case ADMITTING_FRAME -> finishFrame();
            case AWAITING_LOGIN -> false;
          };
      if (!advanced) {
        return false;
      }
    }
    return true;
  }

  /** As in ActiveMQ Classic, stray spaces and NULs pass for heartbeats too. */
  private boolean skipHeartbeats(ByteBuf bytes) {
    int start = bytes.forEachByte(next -> next >= 0 && next <= ' ');
    bytes.readerIndex(start < 0 ? bytes.writerIndex() : start);
    state = start < 0 ? State.BETWEEN_FRAMES : State.HEAD;
    return true;
  }

  // The head

  private boolean readLine(ByteBuf bytes) {
    int toEnd = bytes.bytesBefore((byte) '\n');
    int count = toEnd < 0 ? bytes.readableBytes() : toEnd;
    int withEnd = toEnd < 0 ? count : count + 1;
    if (command == null && length + count > MAX_COMMAND_BYTES) {
      throw new ProtocolViolationException("it sent a frame that begins with no command");
    }
    checkHeadSize(withEnd);
    if (!sink.mayGather((long) headBytes + withEnd)) {
      return false;
    }
    headBytes += withEnd;
    if (toEnd < 0) {
      append(bytes, count, MAX_HEAD_BYTES);
    } else {
      takeLine(wholeLine(bytes, count));
    }
    return true;
  }

  private void checkHeadSize(int more) {
    if (version == null && headBytes + more > MAX_LOGIN_BYTES) {
      throw new ProtocolViolationException(
          "its CONNECT frame is over " + MAX_LOGIN_BYTES + " bytes");
    } else if (headBytes + more > MAX_HEAD_BYTES) {
      throw new ProtocolViolationException(
          "it sent a frame whose headers are over " + MAX_HEAD_BYTES + " bytes");
    }
  }

  private String wholeLine(ByteBuf bytes, int count) {
    String line;
    if (length == 0) {
      line = bytes.toString(bytes.readerIndex(), count, UTF_8);
      bytes.skipBytes(count);
    } else {
      append(bytes, count, MAX_HEAD_BYTES);
      line = new String(buffer, 0, length, UTF_8);
      clearBuffer();
    }
    bytes.skipBytes(1);
    return line;
  }

  private void takeLine(String line) {
    if (command == null) {
      takeCommand(line);
      return;
    }
    // In 1.1 a carriage return is part of a value, unless the client ends every line with one.
    boolean hasReturn = line.endsWith("\r") && (version != Version.V1_1 || endsLinesWithReturn);
    String text = hasReturn ? line.substring(0, line.length() - 1) : line;
    if (text.isEmpty()) {
      beginBody();
    } else {
      takeHeader(text);
    }
  }

  private void takeCommand(String line) {
    command = Command.named(line.strip());
    if (command == null) {
      throw new ProtocolViolationException("it sent the unknown command " + Printable.quote(line));
    } else if ((command == Command.CONNECT) != (version == null)) {
      throw new ProtocolViolationException(
          version == null ? "it sent " + command + " before CONNECT" : "it sent a second CONNECT");
    }
    endsLinesWithReturn = line.endsWith("\r");
    headers = new LinkedHashMap<>();
  }

  private void takeHeader(String line) {
    int colon = line.indexOf(':');
    if (++headerLines > MAX_HEADERS) {
      throw new ProtocolViolationException("it sent a frame with over " + MAX_HEADERS + " headers");
    } else if (line.indexOf('\0') >= 0) {
      throw new ProtocolViolationException("it sent a frame with no blank line before its NUL");
    } else if (colon == 0) {
      throw new ProtocolViolationException("it sent a header that has no name");
    }
    String name = colon < 0 ? line : line.substring(0, colon);
    String value = colon < 0 ? "" : line.substring(colon + 1);
    // Some clients escape the headers of a CONNECT, and ActiveMQ Classic reads them so.
    Version escapes = version == null ? Version.V1_1 : version;
    boolean padded = version == null || version == Version.V1_0;
    headers.putIfAbsent(escapes.unescape(name), escapes.unescape(padded ? value.trim() : value));
  }

  // The body

  private void beginBody() {
    String counted = command == Command.SEND ? headers.get("content-length") : null;
    if (counted == null) {
      state = State.OPEN_BODY;
      return;
    }
    try {
      bodyBytesLeft = Long.parseLong(counted.strip());
    } catch (NumberFormatException e) {
      bodyBytesLeft = -1;
    }
    if (bodyBytesLeft < 0) {
      throw new ProtocolViolationException(
          "it sent the content-length " + Printable.quote(counted));
    }
    oversized = bodyBytesLeft > maxBodyBytes;
    state = oversized ? State.COUNTED_BODY : State.ADMITTING_BODY;
  }

  private boolean admitBody() {
    if (!admit(bodyBytesLeft)) {
      return false;
    }
    buffer = new byte[(int) bodyBytesLeft];
    state = State.COUNTED_BODY;
    return true;
  }

  private boolean readCountedBody(ByteBuf bytes) {
    int count = (int) Math.min(bodyBytesLeft, bytes.readableBytes());
    if (oversized) {
      bytes.skipBytes(count);
    } else {
      append(bytes, count, maxBodyBytes);
    }
    bodyBytesLeft -= count;
    state = bodyBytesLeft == 0 ? State.TERMINATOR : state;
    return true;
  }

  private boolean readTerminator(ByteBuf bytes) {
    if (bytes.readByte() != 0) {
      throw new ProtocolViolationException(
          "it sent a body that does not end after its content-length, which counts bytes and not characters");
    }
    state = State.ADMITTING_FRAME;
    return true;
  }

  private boolean readOpenBody(ByteBuf bytes) {
    int toEnd = bytes.bytesBefore((byte) 0);
    int count = toEnd < 0 ? bytes.readableBytes() : toEnd;
    if (command != Command.SEND) {
      checkHeadSize(count);
      headBytes += count;
      bytes.skipBytes(count);
    } else if (oversized || (long) length + count > maxBodyBytes) {
      oversized = true;
      clearBuffer();
      bytes.skipBytes(count);
    } else if (sink.mayGather((long) headBytes + length + count)) {
      append(bytes, count, toEnd < 0 ? maxBodyBytes : 0);
    } else {
      return false;
    }
    state = toEnd < 0 ? state : State.TERMINATOR;
    return true;
  }

  /** If the buffer must grow, it doubles up to a capacity, and at least takes these bytes. */
  private void append(ByteBuf bytes, int count, int mostCapacity) {
    if (length + count > buffer.length) {
      int doubled = (int) Math.min(2L * buffer.length, mostCapacity);
      buffer = Arrays.copyOf(buffer, Math.max(length + count, doubled));
    }
    bytes.readBytes(buffer, length, count);
    length += count;
  }

  private void clearBuffer() {
    buffer = NO_BYTES;
    length = 0;
  }

  /** A large body is in the heap twice, from its translation until it has been sent. */
  private boolean admit(long bodyBytes) {
    long bytes =
        FRAME_OVERHEAD_BYTES
            + (long) HEADER_OVERHEAD_BYTES * headers.size()
            + 2L * headBytes
            + (OutboundAccount.isLarge(bodyBytes) ? 2 : 1) * bodyBytes;
    heapBytes = sink.admit(bytes, command == Command.SEND) ? bytes : 0;
    return heapBytes > 0;
  }

  private boolean finishFrame() {
    if (heapBytes == 0 && !admit(buffer.length)) {
      return false;
    }
    ByteBuffer body = oversized ? null : ByteBuffer.wrap(buffer, 0, length);
    var frame = new ClientFrame(requireNonNull(command), headers, body, heapBytes);
    state = command == Command.CONNECT ? State.AWAITING_LOGIN : State.BETWEEN_FRAMES;
    command = null;
    headers = Map.of();
    headerLines = 0;
    headBytes = 0;
    heapBytes = 0;
    oversized = false;
    clearBuffer();
    sink.accept(frame);
    return true;
  }
}
