package io.spillway.client.message;

import io.spillway.message.Body;
import io.spillway.message.EncodedMessage;
import jakarta.jms.JMSException;
import jakarta.jms.TextMessage;
import org.jspecify.annotations.Nullable;

/** A message whose body is a string. */
public final class SpillwayTextMessage extends SpillwayMessage implements TextMessage {
  /** The received body, until it is decoded or cleared. */
  private @Nullable EncodedMessage undecoded;

  private @Nullable String text;

  SpillwayTextMessage(@Nullable ReceivedMessage source) {
    super(source);
    this.undecoded = source == null ? null : source.encoded();
  }

  @Override
  public @Nullable String getText() {
    if (undecoded != null) {
      text = undecoded.textBody();
      undecoded = null;
    }
    return text;
  }

  @Override
  public void setText(@Nullable String text) throws JMSException {
    checkWritable();
    this.text = text;
  }

  @Override
  public void clearBody() {
    super.clearBody();
    undecoded = null;
    text = null;
  }

  @Override
  Body body() {
    return undecoded != null ? Body.of(undecoded) : Body.text(text);
  }

  @Override
  @Nullable Object bodyValue() {
    return getText();
  }
}
