package io.spillway.client.message;

import io.spillway.message.Body;
import io.spillway.message.EncodedMessage;
import jakarta.jms.JMSException;
import jakarta.jms.TextMessage;
import org.jspecify.annotations.Nullable;

/** A message whose body is a string. */
public final class SpillwayTextMessage extends SpillwayMessage implements TextMessage {

  private @Nullable String text;

  SpillwayTextMessage(@Nullable ReceivedMessage source) {
    super(source);
  }

  @Override
  public @Nullable String getText() throws JMSException {
    EncodedMessage received = received();
    if (text == null && received != null) {
      text = received.textBody();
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
    text = null;
  }

  @Override
  Body writtenBody() {
    return Body.text(text);
  }

  @Override
  @Nullable Object bodyValue() throws JMSException {
    return getText();
  }
}
