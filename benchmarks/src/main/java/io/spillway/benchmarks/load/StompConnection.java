package io.spillway.benchmarks.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A STOMP 1.2 client that does as little as it can, since it shares the processors with the broker.
 * It throws {@link UncheckedIOException} for a failure or an ERROR. Owned by one thread.
 */
final class StompConnection {
  private static final int BUFFER_BYTES = 128 << 10;
  private static final int TIMEOUT_MILLIS = 60_000;

  private final Socket socket;
  private final InputStream in;
  private final OutputStream out;
  private final byte[] buffer = new byte[BUFFER_BYTES];
  private int position;
  private int limit;

  /** A frame, whose body can be had until the next is read. */
  record Frame(String head, int bodyOffset, int bodyLength) {
    boolean is(String command) {
      return head.startsWith(command);
    }

    /** Returns an empty text if there is no such header. */
    String header(String name) {
      int at = head.indexOf("\n" + name + ":");
      return at < 0 ? "" : head.substring(at + name.length() + 2, head.indexOf('\n', at + 1));
    }
  }

  StompConnection(int port) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setTcpNoDelay(true);
    in = socket.getInputStream();
    out = new BufferedOutputStream(socket.getOutputStream(), BUFFER_BYTES);
    // Artemis closes a silent connection after a minute, unless it has promised rarer heartbeats.
    write("CONNECT\naccept-version:1.2\nhost:localhost\nheart-beat:3600000,0\n");
    awaitAnswer();
  }

  /** Buffers a frame. Its head is the command and the headers, each on a line. */
  void write(String head) {
    write(head, new byte[0]);
  }

  void write(String head, byte[] body) {
    try {
      out.write(head.getBytes(ISO_8859_1));
      out.write('\n');
      out.write(body);
      out.write(0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sends what is buffered, and waits for one frame. */
  void awaitAnswer() {
    if (read(TIMEOUT_MILLIS) == null) {
      throw new UncheckedIOException(new SocketTimeoutException("The broker has not answered."));
    }
  }

  /** Sends what is buffered, and returns the next frame; null if none comes in time. */
  @Nullable Frame read(int timeoutMillis) {
    try {
      out.flush();
      Frame frame = parse();
      for (; frame == null; frame = parse()) {
        fill(timeoutMillis);
      }
      if (frame.is("ERROR")) {
        throw new IOException(frame.head());
      }
      return frame;
    } catch (SocketTimeoutException e) {
      return null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  byte[] bodyOf(Frame frame) {
    return Arrays.copyOfRange(buffer, frame.bodyOffset(), frame.bodyOffset() + frame.bodyLength());
  }

  private void fill(int timeoutMillis) throws IOException {
    System.arraycopy(buffer, position, buffer, 0, limit - position);
    limit -= position;
    position = 0;
    socket.setSoTimeout(timeoutMillis);
    int count = in.read(buffer, limit, buffer.length - limit);
    if (count <= 0) {
      throw new IOException("The socket has closed, or a frame is too large.");
    }
    limit += count;
  }

  /** Takes a frame from the buffer, if it is all there. A body must have its length. */
  private @Nullable Frame parse() {
    while (position < limit && buffer[position] == '\n') {
      position++;
    }
    int blank = position + 1;
    while (blank < limit && (buffer[blank] != '\n' || buffer[blank - 1] != '\n')) {
      blank++;
    }
    if (blank >= limit) {
      return null;
    }
    String head = new String(buffer, position, blank - position, ISO_8859_1);
    String length = new Frame(head, 0, 0).header("content-length");
    var frame = new Frame(head, blank + 1, length.isEmpty() ? 0 : Integer.parseInt(length));
    int end = frame.bodyOffset() + frame.bodyLength() + 1;
    if (end > limit) {
      return null;
    }
    position = end;
    return frame;
  }
}
