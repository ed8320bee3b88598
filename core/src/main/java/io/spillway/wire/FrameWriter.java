package io.spillway.wire;

import static io.spillway.link.BrokerException.Reason.UNAVAILABLE;

import io.spillway.config.ClientRedelivery;
import io.spillway.link.BrokerException;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.Delivery;
import io.spillway.message.Address;
import io.spillway.message.BodyPointer;
import io.spillway.message.PrefixedFields;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Objects;
import java.util.UUID;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** Builds one frame. The payload is kept by reference, and is never copied here. */
public final class FrameWriter {
  static final byte[] NO_PAYLOAD = {};

  private static final int REQUEST_AT = Protocol.LENGTHS_BYTES + 1 + Integer.BYTES;

  private ByteBuffer head = ByteBuffer.allocate(64);
  private byte[] payload = NO_PAYLOAD;

  /** Begins a frame for a session, or with 0 for the connection. */
  public FrameWriter(Op op, int session) {
    head.putLong(0).put((byte) op.code()).putInt(session).putInt(0);
  }

  /** Begins a frame that answers another. */
  public static FrameWriter answering(Frame request, Op op) {
    return new FrameWriter(op, request.session()).request(request.request());
  }

  /** Sets the number by which a reply is matched to its request. With 0, there is no reply. */
  public FrameWriter request(int number) {
    head.putInt(REQUEST_AT, number);
    return this;
  }

  public FrameWriter putFlag(boolean value) {
    room(1).put((byte) (value ? 1 : 0));
    return this;
  }

  public FrameWriter putInt(int value) {
    room(Integer.BYTES).putInt(value);
    return this;
  }

  public FrameWriter putLong(long value) {
    room(Long.BYTES).putLong(value);
    return this;
  }

  /** Writes a constant as its ordinal, so these enums may only gain constants at their end. */
  @SuppressWarnings("EnumOrdinal") // A test pins each ordinal.
  public FrameWriter putChoice(Enum<?> value) {
    room(1).put((byte) value.ordinal());
    return this;
  }

  public FrameWriter putText(@Nullable String text) {
    head = PrefixedFields.putText(head, text);
    return this;
  }

  public FrameWriter putId(UUID id) {
    return putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits());
  }

  public FrameWriter putPointer(BodyPointer pointer) {
    pointer.writeTo(room(BodyPointer.BYTES));
    return this;
  }

  public FrameWriter putAddress(Address address) {
    return putChoice(address.kind()).putText(address.name());
  }

  public FrameWriter putXid(Xid xid) {
    return putInt(xid.getFormatId())
        .putBytes(Objects.requireNonNullElse(xid.getGlobalTransactionId(), NO_PAYLOAD))
        .putBytes(Objects.requireNonNullElse(xid.getBranchQualifier(), NO_PAYLOAD));
  }

  public FrameWriter putSpec(ConsumerSpec spec) {
    return putAddress(spec.source())
        .putText(spec.selector())
        .putFlag(spec.noLocal())
        .putText(spec.subscriptionName())
        .putFlag(spec.durable())
        .putFlag(spec.shared());
  }

  /** Writes each part as a flag, and if that is set its value. */
  public FrameWriter putRedelivery(ClientRedelivery policy) {
    Integer maxDeliveries = policy.maxDeliveries();
    Double multiplier = policy.multiplier();
    putFlag(maxDeliveries != null);
    if (maxDeliveries != null) {
      putInt(maxDeliveries);
    }
    putDelay(policy.delay()).putFlag(multiplier != null);
    if (multiplier != null) {
      putLong(Double.doubleToLongBits(multiplier));
    }
    return putDelay(policy.maxDelay());
  }

  private FrameWriter putDelay(@Nullable Duration delay) {
    return delay == null ? putFlag(false) : putFlag(true).putLong(delay.toMillis());
  }

  /** Writes the queue id and key that identify a delivery. */
  public FrameWriter putDeliveryName(Delivery delivery) {
    return putLong(delivery.queueId()).putLong(delivery.key());
  }

  /** Writes a whole delivery, whose message becomes the payload. */
  public FrameWriter putDelivery(Delivery delivery) {
    return putDeliveryName(delivery)
        .putInt(delivery.deliveryCount())
        .payload(delivery.message().bytes());
  }

  /** Writes a {@link BrokerException} or an {@link XAException}. */
  public FrameWriter putFailure(Exception failure) {
    return putChoice(failure instanceof BrokerException known ? known.reason() : UNAVAILABLE)
        .putInt(failure instanceof XAException xa ? xa.errorCode : 0)
        .putText(String.valueOf(failure.getMessage()));
  }

  public FrameWriter payload(byte[] bytes) {
    payload = bytes;
    return this;
  }

  public byte[] payload() {
    return payload;
  }

  /** Returns the bytes that come before the payload, in the first {@link #headLength} places. */
  public byte[] head() {
    return headFor(payload.length);
  }

  /** As {@link #head}, for a payload that the caller writes from elsewhere. */
  public byte[] headFor(int payloadBytes) {
    head.putInt(0, head.position() - Protocol.LENGTHS_BYTES).putInt(Integer.BYTES, payloadBytes);
    return head.array();
  }

  public int headLength() {
    return head.position();
  }

  private FrameWriter putBytes(byte[] bytes) {
    head = PrefixedFields.putBytes(head, bytes);
    return this;
  }

  private ByteBuffer room(int bytes) {
    head = PrefixedFields.withRoom(head, bytes);
    return head;
  }
}
