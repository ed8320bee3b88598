package io.spillway.server.migrate;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.spillway.client.message.StreamProperties;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/**
 * The body of one of Artemis's large messages. Its client reads such a body into the heap unless it
 * is given a stream to write to, so the body passes through a temporary file. That is written at
 * the first read, which a dry run never makes.
 */
final class ArtemisLargeBody extends InputStream {
  /** Artemis's client sets this property on a large message. */
  private static final String SIZE = "_AMQ_LARGE_SIZE";

  /** A shorter body is copied in the heap. */
  private static final long MIN_BYTES = 1 << 20;

  private final Message original;
  private @Nullable InputStream saved;

  ArtemisLargeBody(Message original) {
    this.original = original;
  }

  static boolean isIn(Message message) throws JMSException {
    return message instanceof BytesMessage
        && message.getObjectProperty(SIZE) instanceof Number bytes
        && bytes.longValue() >= MIN_BYTES;
  }

  @Override
  public int read() throws IOException {
    return saved().read();
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    return saved().read(target, offset, length);
  }

  private InputStream saved() throws IOException {
    if (saved == null) {
      var file =
          FileChannel.open(
              Files.createTempFile("spillway-body", null), READ, WRITE, DELETE_ON_CLOSE);
      saved = Channels.newInputStream(file);
      try {
        original.setObjectProperty(StreamProperties.SAVE_STREAM, new KeptOpen(file));
      } catch (JMSException e) {
        throw new IOException("The source did not give the whole body. " + e.getMessage(), e);
      }
      file.position(0);
    }
    return saved;
  }

  @Override
  public void close() throws IOException {
    if (saved != null) {
      saved.close();
    }
  }

  /** Artemis closes the stream that it is given, which would delete the file. */
  private static final class KeptOpen extends FilterOutputStream {
    KeptOpen(FileChannel file) {
      super(Channels.newOutputStream(file));
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      out.write(bytes, offset, length);
    }

    @Override
    public void close() {}
  }
}
