package io.spillway.protocol.openwire.codec;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.spillway.wire.ProtocolViolationException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.CommandTypes;
import org.jspecify.annotations.Nullable;

/**
 * Turns a client's bytes into commands. A frame is judged by its size and type before any more of
 * it is read, and its array grows only as its bytes arrive. A bad frame throws {@link
 * ProtocolViolationException}, after which the decoder is of no use. Owned by the connection's
 * event loop.
 */
public final class CommandDecoder {
  static final int MAX_BYTES_BEFORE_LOGIN = 4 * 1024;
  static final int MAX_COMMAND_BYTES = 256 * 1024;

  /** What a message's frame may have beyond the limit on the message, for its ids and names. */
  static final int HEAD_BYTES = 64 * 1024;

  private static final int FIRST_ARRAY_BYTES = 4 * 1024;
  private static final int GROWTH = 8;
  private static final byte[] NONE = {};

  /** Commands of the protocol that no JMS client sends. */
  private static final Map<Byte, String> UNSUPPORTED =
      Map.of(
          CommandTypes.BROKER_INFO, "BrokerInfo",
          CommandTypes.CONTROL_COMMAND, "ControlCommand",
          CommandTypes.CONNECTION_ERROR, "ConnectionError",
          CommandTypes.PRODUCER_ACK, "ProducerAck",
          CommandTypes.MESSAGE_DISPATCH, "MessageDispatch",
          CommandTypes.REPLAY, "ReplayCommand",
          CommandTypes.MESSAGE_DISPATCH_NOTIFICATION, "MessageDispatchNotification",
          CommandTypes.BROKER_SUBSCRIPTION_INFO, "BrokerSubscriptionInfo");

  private static final Set<Byte> BEFORE_LOGIN =
      Set.of(
          CommandTypes.CONNECTION_INFO,
          CommandTypes.CONNECTION_CONTROL,
          CommandTypes.KEEP_ALIVE_INFO,
          CommandTypes.REMOVE_INFO,
          CommandTypes.SHUTDOWN_INFO);

  /** Whoever the commands are for. Any method may throw {@link ProtocolViolationException}. */
  public interface Sink {
    /** Takes the outcome of the client's first frame, which is not admitted. */
    void negotiated(WireFormat format);

    /** Tells whether there is room for a frame. If not, it is asked again by the next decode. */
    boolean admit(int frameBytes, boolean isMessage);

    /** Takes a command. A message's content and properties are views into its frame. */
    void accept(Command command, int frameBytes);

    /** Takes a command that must be refused. Its frame counts 0 bytes if it was not admitted. */
    void refuse(Refusal refusal, int frameBytes);
  }

  private enum Part {
    /** The frame's size and type. */
    PREFIX,
    FIELDS,
    /** The start of a message that is too large. */
    HEAD,
    /** The rest of that message. */
    SKIPPED
  }

  private enum Login {
    NONE,
    UNDECIDED,
    DONE
  }

  private final Sink sink;
  private final long maxMessageBytes;
  private final ByteBuffer prefix = ByteBuffer.allocate(Integer.BYTES + 1);
  private @Nullable WireFormat format;
  private MarshalCache cache = new MarshalCache(0);
  private Login login = Login.NONE;
  private Part part = Part.PREFIX;
  private int frameBytes;
  private byte type;
  private byte[] fields = NONE;
  private int filled;
  private int wanted;

  public CommandDecoder(Sink sink, long maxMessageBytes) {
    this.sink = sink;
    this.maxMessageBytes = maxMessageBytes;
  }

  /** Lets every command in from now on. */
  public void loggedIn() {
    login = Login.DONE;
  }

  /** Tells whether a frame has begun and has yet to arrive whole. */
  public boolean isInFrame() {
    return part != Part.PREFIX;
  }

  /**
   * Takes bytes until they run out, and returns true, or a frame has to wait for room or for the
   * outcome of a login.
   */
  public boolean decode(ByteBuf bytes) {
    while (true) {
      if (part == Part.PREFIX) {
        while (prefix.hasRemaining() && bytes.isReadable()) {
          prefix.put(bytes.readByte());
        }
        if (prefix.hasRemaining()) {
          return true;
        }
        if (!beginFrame(prefix.getInt(0), prefix.get(Integer.BYTES))) {
          return false;
        }
        prefix.clear();
      }
      take(bytes, Math.min(wanted - filled, bytes.readableBytes()));
      if (filled < wanted) {
        return true;
      }
      endPart();
    }
  }

  private boolean beginFrame(int size, byte nextType) {
    frameBytes = size;
    type = nextType;
    boolean isMessage = CommandReader.isMessage(type);
    if (size < 1) {
      throw new ProtocolViolationException("it sent a frame of " + size + " bytes");
    }
    if (login != Login.DONE && !isAllowedBeforeLogin()) {
      // A failover client goes on without waiting for the answer to its login.
      if (login == Login.UNDECIDED) {
        return false;
      }
      throw new ProtocolViolationException(
          "it sent a frame of type %s and %s bytes before %s"
              .formatted(type, size, format == null ? "its greeting" : "it had logged in"));
    }
    if (isMessage && size > maxMessageBytes + HEAD_BYTES) {
      begin(Part.HEAD, HEAD_BYTES);
      return true;
    }
    if (!isMessage && size > MAX_COMMAND_BYTES) {
      throw new ProtocolViolationException(
          "it sent a command of " + size + " bytes, and the limit is " + MAX_COMMAND_BYTES);
    }
    if (format != null && !sink.admit(size, isMessage)) {
      return false;
    }
    begin(Part.FIELDS, size - 1);
    return true;
  }

  private boolean isAllowedBeforeLogin() {
    return frameBytes <= MAX_BYTES_BEFORE_LOGIN
        && (format == null
            ? type == CommandTypes.WIREFORMAT_INFO
            : BEFORE_LOGIN.contains(type) || UNSUPPORTED.containsKey(type));
  }

  private void begin(Part next, int bytes) {
    part = next;
    wanted = bytes;
    filled = 0;
    fields = NONE;
  }

  private void take(ByteBuf bytes, int count) {
    if (part == Part.SKIPPED) {
      bytes.skipBytes(count);
    } else {
      if (filled + count > fields.length) {
        fields = Arrays.copyOf(fields, capacityFor(filled + count));
      }
      bytes.readBytes(fields, filled, count);
    }
    filled += count;
  }

  /** Steps are counted down from the whole, so that the last copy is of an eighth of it. */
  private int capacityFor(int arrived) {
    int capacity = wanted;
    while (capacity > FIRST_ARRAY_BYTES && capacity / GROWTH >= arrived) {
      capacity /= GROWTH;
    }
    return capacity;
  }

  private void endPart() {
    Part ended = part;
    var frame = new ByteReader(fields, 0, fields.length);
    if (ended == Part.HEAD) {
      begin(Part.SKIPPED, frameBytes - 1 - HEAD_BYTES);
      sink.refuse(reader(frame).refuseMessage(type, tooLarge(), frameBytes), 0);
      return;
    }
    begin(Part.PREFIX, 0);
    if (ended == Part.FIELDS) {
      read(frame);
    }
  }

  private void read(ByteReader frame) {
    if (format == null) {
      format = WireFormat.negotiate(frame);
      cache = new MarshalCache(format.cacheSize());
      sink.negotiated(format);
      return;
    }
    String unsupported = UNSUPPORTED.get(type);
    if (unsupported != null) {
      String text =
          "Spillway does not take the OpenWire command %s. It serves JMS clients, and cannot join a network of brokers."
              .formatted(unsupported);
      sink.refuse(reader(frame).refuse(Failure.unsupported(text)), frameBytes);
      return;
    }
    Command command = reader(frame).read(type);
    if (type == CommandTypes.CONNECTION_INFO && login == Login.NONE) {
      login = Login.UNDECIDED;
    }
    sink.accept(command, frameBytes);
  }

  private CommandReader reader(ByteReader frame) {
    return new CommandReader(frame, requireNonNull(format), cache);
  }

  private Failure tooLarge() {
    return new Failure(
        Failure.Kind.NO_ROOM,
        "The message takes %s bytes, and the broker's maxMessageSize is %s."
            .formatted(frameBytes, maxMessageBytes));
  }
}
