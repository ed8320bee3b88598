package io.spillway.client.message;

import io.spillway.message.Body;
import io.spillway.message.EncodedMessage;
import jakarta.jms.JMSException;
import jakarta.jms.ObjectMessage;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A message whose body is a serialized object. It holds only the bytes: each read makes a new
 * object, and sending, forwarding and printing make none.
 */
public final class SpillwayObjectMessage extends SpillwayMessage implements ObjectMessage {
  private final TrustedClasses trusted;

  /** What {@link #setObject} wrote. */
  private byte @Nullable [] serialized;

  SpillwayObjectMessage(@Nullable ReceivedMessage source, TrustedClasses trusted) {
    super(source);
    this.trusted = trusted;
  }

  @Override
  public void setObject(@Nullable Serializable object) throws JMSException {
    checkWritable();
    serialized = object == null ? null : ObjectCodec.serialize(object);
  }

  @Override
  public @Nullable Serializable getObject() throws JMSException {
    EncodedMessage received = received();
    if (received != null && !received.hasNullBody()) {
      return ObjectCodec.deserialize(
          received.bytes(), received.bodyOffset(), received.bodyLength(), trusted);
    }
    // These bytes never left this object, so the application is only trusting itself.
    return serialized == null
        ? null
        : ObjectCodec.deserialize(serialized, 0, serialized.length, null);
  }

  /** Returns a copy of the body in its serialized form, or null. Nothing is deserialized. */
  public byte @Nullable [] serializedBytes() throws JMSException {
    EncodedMessage received = received();
    if (received != null && !received.hasNullBody()) {
      int from = received.bodyOffset();
      return Arrays.copyOfRange(received.bytes(), from, from + received.bodyLength());
    }
    return serialized == null ? null : serialized.clone();
  }

  @Override
  public void clearBody() {
    super.clearBody();
    serialized = null;
  }

  @Override
  Body writtenBody() {
    return Body.object(serialized);
  }

  @Override
  @Nullable Object bodyValue() throws JMSException {
    return getObject();
  }
}
