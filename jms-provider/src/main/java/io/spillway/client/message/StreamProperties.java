package io.spillway.client.message;

import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import java.io.InputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Artemis's three property names that stream a body, and store no property. */
public final class StreamProperties {
  /** Takes an {@link InputStream}, which the next send reads to its end and closes. */
  public static final String INPUT_STREAM = "JMS_AMQ_InputStream";

  /** Takes an {@link OutputStream}, writes a received body to it, and closes it. */
  public static final String SAVE_STREAM = "JMS_AMQ_SaveStream";

  /** As {@link #SAVE_STREAM}. Artemis may return early here, and then has no way to fail. */
  private static final String OUTPUT_STREAM = "JMS_AMQ_OutputStream";

  private StreamProperties() {}

  static boolean includes(@Nullable String name) {
    return INPUT_STREAM.equals(name) || SAVE_STREAM.equals(name) || OUTPUT_STREAM.equals(name);
  }

  static void set(SpillwayMessage message, String name, @Nullable Object value)
      throws JMSException {
    if (!(message instanceof SpillwayBytesMessage bytes)) {
      throw new IllegalStateException("Only a BytesMessage takes the property " + name + ".");
    }
    if (name.equals(INPUT_STREAM)) {
      bytes.readFrom(required(InputStream.class, name, value));
    } else if (message.isBodyReadOnly()) {
      bytes.saveTo(required(OutputStream.class, name, value));
    } else {
      throw new IllegalStateException(
          "%s saves the body of a received message. To send a stream, set %s."
              .formatted(name, INPUT_STREAM));
    }
  }

  private static <T> T required(Class<T> type, String name, @Nullable Object value)
      throws MessageFormatException {
    if (value == null || !type.isInstance(value)) {
      throw new MessageFormatException("Property " + name + " takes a " + type.getName() + ".");
    }
    return type.cast(value);
  }
}
