package io.spillway.client.message;

import io.spillway.message.EncodedMessage;
import jakarta.jms.JMSException;
import java.nio.ByteBuffer;

/** The body of a received message, which stays with the broker until it is read. */
public interface StoredBody {
  long length();

  /** Returns one or more of the bytes from a position on. The caller must not change them. */
  ByteBuffer read(long position) throws JMSException;

  /** Reads the whole body into the heap, and returns the message with it. */
  EncodedMessage load() throws JMSException;

  /** Notes that the application has had the last byte, so the message may be acknowledged. */
  void markRead();
}
