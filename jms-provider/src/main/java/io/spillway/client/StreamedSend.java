package io.spillway.client;

import io.spillway.client.message.BodyStream;
import io.spillway.link.BodyLink;
import io.spillway.link.Completion;
import io.spillway.link.Uploader;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One send whose body comes from a stream. The body is uploaded first, and then the message is sent
 * with a pointer to it, as any other is. Used by one thread.
 */
final class StreamedSend implements AutoCloseable {
  /** A slow stream's bytes are passed on this soon, so the broker does not take it for stalled. */
  private static final long FLUSH_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final ClientSession session;
  private final Address destination;
  private final EncodedMessage head;
  private @Nullable Uploader uploader;
  private boolean ended;

  private StreamedSend(ClientSession session, Address destination, EncodedMessage head) {
    this.session = session;
    this.destination = destination;
    this.head = head;
  }

  /**
   * Sends a message, and closes its stream whatever happens.
   *
   * @param head the message, with an empty body
   */
  static Completion send(
      ClientSession session, Address destination, EncodedMessage head, BodyStream body)
      throws JMSException {
    try (var send = new StreamedSend(session, destination, head)) {
      Completion completion = session.link().send(destination, send.withBodyFrom(body.input()));
      return () -> {
        completion.await();
        body.onSent().run();
      };
    }
  }

  private EncodedMessage withBodyFrom(InputStream input) throws JMSException {
    try (input) {
      BodyLink bodies = session.connection().bodies();
      int maxInline = bodies.maxInlineBytes();
      byte[] first = input.readNBytes(maxInline + 1);
      if (first.length <= maxInline) {
        byte[] bytes = head.copyOfHead(first.length);
        System.arraycopy(first, 0, bytes, head.bodyOffset(), first.length);
        return EncodedMessage.wrap(bytes);
      }
      uploader =
          new Uploader(
              bodies.upload(destination, head.persistent()), session.deliveries()::isEnding);
      uploader.write(first, 0, first.length);
      copy(input, uploader);
      return head.withBodyPointer(uploader.finish());
    } catch (IOException e) {
      var failure = new JMSException("The message was not sent, because its stream failed: " + e);
      failure.initCause(e);
      failure.setLinkedException(e);
      throw failure;
    }
  }

  /** Fills one buffer while the broker takes the other. */
  private void copy(InputStream input, Uploader to) throws IOException, JMSException {
    byte[][] buffers = new byte[2][Uploader.BATCH_BYTES];
    for (int turn = 0; !ended; turn ^= 1) {
      int count = fill(buffers[turn], input);
      session.checkOpen();
      to.write(buffers[turn], 0, count);
    }
  }

  private int fill(byte[] buffer, InputStream input) throws IOException {
    long startedNanos = System.nanoTime();
    int filled = 0;
    while (!ended
        && filled < buffer.length
        && (filled == 0 || System.nanoTime() - startedNanos < FLUSH_NANOS)) {
      int count = input.read(buffer, filled, buffer.length - filled);
      ended = count < 0;
      filled += Math.max(count, 0);
    }
    return filled;
  }

  @Override
  public void close() {
    if (uploader != null) {
      uploader.close();
    }
  }
}
