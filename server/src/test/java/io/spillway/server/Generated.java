package io.spillway.server;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** A body of any length in which each byte follows from its position, so none need be kept. */
class Generated extends InputStream {
  static final int MB = 1 << 20;

  private final long length;
  private long position;
  volatile boolean closed;

  Generated(long length) {
    this.length = length;
  }

  static byte byteAt(long position) {
    return (byte) (position * 0x9E3779B97F4A7C15L >>> 56);
  }

  static byte[] bytes(int length) throws IOException {
    return new Generated(length).readNBytes(length);
  }

  static BytesMessage message(Session session, InputStream body) throws JMSException {
    BytesMessage message = session.createBytesMessage();
    message.setObjectProperty("JMS_AMQ_InputStream", body);
    return message;
  }

  static void send(Session session, String queue, InputStream body) throws JMSException {
    session.createProducer(session.createQueue(queue)).send(message(session, body));
  }

  /** Saves a body, fails if a byte is wrong, and returns its length. */
  static long check(Message message) throws JMSException {
    var checker = new Checker();
    message.setObjectProperty("JMS_AMQ_SaveStream", checker);
    return checker.position;
  }

  /** Is called before each read. */
  void at(long reached) throws IOException {}

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] target, int offset, int wanted) throws IOException {
    at(position);
    int count = (int) Math.min(wanted, length - position);
    for (int i = 0; i < count; i++) {
      target[offset + i] = byteAt(position++);
    }
    return count == 0 && wanted > 0 ? -1 : count;
  }

  @Override
  public void close() {
    closed = true;
  }

  static class Checker extends OutputStream {
    long position;

    @Override
    public void write(int value) throws IOException {
      if ((byte) value != byteAt(position++)) {
        throw new AssertionError("Byte " + (position - 1) + " of the body is wrong.");
      }
    }
  }
}
