package io.spillway.wire;

import io.spillway.config.ClientRedelivery;
import io.spillway.link.BranchId;
import io.spillway.link.BrokerException;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.Delivery;
import io.spillway.link.XaErrors;
import io.spillway.message.Address;
import io.spillway.message.BodyPointer;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MalformedMessageException;
import io.spillway.message.PrefixedFields;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.UUID;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * A frame that has been received. Its fields are read once, in order, and any that is malformed
 * gives a {@link ProtocolViolationException}.
 */
public final class Frame {
  /** The kind, the session and the request number. */
  public static final int MIN_HEAD_BYTES = 9;

  private static final int MAX_MULTIPLIER = 1000;
  private static final Duration MAX_DELAY = Duration.ofDays(3650);

  private final ByteBuffer head;
  private final byte[] payload;
  private final Op op;
  private final int session;
  private final int request;

  /** Makes a frame that has no payload. */
  public Frame(byte[] head) {
    this(head, FrameWriter.NO_PAYLOAD);
  }

  public Frame(byte[] head, byte[] payload) {
    this.head = ByteBuffer.wrap(head);
    this.payload = payload;
    this.op = Op.of(next(MIN_HEAD_BYTES).get());
    this.session = readInt();
    this.request = readInt();
  }

  /** Checks the two lengths that begin a frame, before anything is allocated for it. */
  public static void checkLengths(int headBytes, int payloadBytes, int maxHead, int maxPayload) {
    if (headBytes < MIN_HEAD_BYTES || headBytes > maxHead) {
      throw new ProtocolViolationException(
          "a frame claims a head of %d bytes, and the limit is %d".formatted(headBytes, maxHead));
    }
    if (payloadBytes < 0 || payloadBytes > maxPayload) {
      throw new ProtocolViolationException(
          "a frame claims a payload of %d bytes, and the limit is %d"
              .formatted(payloadBytes, maxPayload));
    }
  }

  public Op op() {
    return op;
  }

  public int session() {
    return session;
  }

  /** Returns the number of the request that it makes or answers; 0 for none. */
  public int request() {
    return request;
  }

  public byte[] payload() {
    return payload;
  }

  public int headLength() {
    return head.limit();
  }

  public boolean readFlag() {
    return next(1).get() != 0;
  }

  /** Reads a flag that an earlier release does not send, and that is then clear. */
  public boolean readOptionalFlag() {
    return head.hasRemaining() && readFlag();
  }

  /** Returns the text that is next, and leaves it to be read. */
  public String peekText() {
    int start = head.position();
    String text = readText();
    head.position(start);
    return text;
  }

  public int readInt() {
    return next(Integer.BYTES).getInt();
  }

  public long readLong() {
    return next(Long.BYTES).getLong();
  }

  public <E extends Enum<E>> E readChoice(Class<E> type) {
    return readChoice(type.getEnumConstants());
  }

  <E> E readChoice(E[] constants) {
    int place = Byte.toUnsignedInt(next(1).get());
    if (place >= constants.length) {
      throw malformed("an unknown " + constants.getClass().getComponentType().getSimpleName());
    }
    return constants[place];
  }

  public @Nullable String readTextOrNull() {
    try {
      return PrefixedFields.readTextOrNull(head);
    } catch (BufferUnderflowException e) {
      throw cutShort();
    }
  }

  public String readText() {
    String text = readTextOrNull();
    if (text == null) {
      throw malformed("no text where one is needed");
    }
    return text;
  }

  /** Reads the name of a destination or subscription, or a client id. */
  public String readName() {
    return checkName(readText());
  }

  public UUID readId() {
    return new UUID(readLong(), readLong());
  }

  public BodyPointer readPointer() {
    return BodyPointer.read(next(BodyPointer.BYTES));
  }

  public Address readAddress() {
    return new Address(readChoice(Address.Kind.class), readName());
  }

  public Xid readXid() {
    try {
      return new BranchId(
          readInt(), PrefixedFields.readBytes(head), PrefixedFields.readBytes(head));
    } catch (BufferUnderflowException e) {
      throw cutShort();
    }
  }

  public ConsumerSpec readSpec() {
    var spec =
        new ConsumerSpec(
            readAddress(), readTextOrNull(), readFlag(), readTextOrNull(), readFlag(), readFlag());
    String name = spec.subscriptionName();
    boolean named = spec.durable() || spec.shared();
    if (named != (name != null) || (named && spec.source().isQueue())) {
      throw malformed("a subscription that JMS does not allow");
    }
    if (name != null) {
      checkName(name);
    }
    return spec;
  }

  /** Reads a client's redelivery policy, whose parts must be within the settings' own ranges. */
  public ClientRedelivery readRedelivery() {
    Integer maxDeliveries = readFlag() ? readInt() : null;
    Duration delay = readDelayOrNull();
    Double multiplier = readFlag() ? Double.longBitsToDouble(readLong()) : null;
    if ((maxDeliveries != null && maxDeliveries < 1)
        || (multiplier != null && !(multiplier >= 1 && multiplier <= MAX_MULTIPLIER))) {
      throw malformed("a redelivery policy that is out of range");
    }
    return new ClientRedelivery(maxDeliveries, delay, multiplier, readDelayOrNull());
  }

  private @Nullable Duration readDelayOrNull() {
    Duration delay = readFlag() ? Duration.ofMillis(readLong()) : null;
    if (delay != null && (delay.isNegative() || delay.compareTo(MAX_DELAY) > 0)) {
      throw malformed("a redelivery delay that is out of range");
    }
    return delay;
  }

  /** Reads a delivery's queue id and key. The result has no message. */
  public Delivery readDeliveryName() {
    return new Delivery(readLong(), readLong(), EncodedMessage.wrap(FrameWriter.NO_PAYLOAD), 0);
  }

  /** Reads a whole delivery from a broker, which has checked its message already. */
  public Delivery readDelivery() {
    return new Delivery(readLong(), readLong(), EncodedMessage.wrap(payload), readInt());
  }

  /** Reads a client's message, which is checked to the last byte. */
  public EncodedMessage readMessage() {
    try {
      return EncodedMessage.parse(payload);
    } catch (MalformedMessageException e) {
      throw malformed("a malformed message");
    }
  }

  /** Reads a failure. If it has an XA code, its cause is an {@link XAException}. */
  public BrokerException readFailure() {
    BrokerException.Reason reason = readChoice(BrokerException.Reason.class);
    int xaCode = readInt();
    String text = readText();

    return new BrokerException(reason, text, xaCode == 0 ? null : XaErrors.of(xaCode, text));
  }

  private String checkName(String name) {
    if (!Address.isValidName(name)) {
      throw malformed("a name of " + name.length() + " characters");
    }
    return name;
  }

  private ByteBuffer next(int bytes) {
    if (head.remaining() < bytes) {
      throw cutShort();
    }
    return head;
  }

  private static ProtocolViolationException cutShort() {
    return new ProtocolViolationException("a frame is cut short");
  }

  /** Returns the error for a frame that is not allowed in the current state. */
  public ProtocolViolationException unexpected() {
    return new ProtocolViolationException("a " + op + " frame is out of place");
  }

  private ProtocolViolationException malformed(String what) {
    return new ProtocolViolationException("a " + op + " frame holds " + what);
  }
}
