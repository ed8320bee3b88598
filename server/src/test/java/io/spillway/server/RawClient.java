package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.link.SessionLink;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import io.spillway.wire.Protocol;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.UUID;

/** Speaks the protocol by hand, to one of the test's own listeners. */
final class RawClient implements AutoCloseable {
  final Socket socket = new Socket();
  private final DataInputStream in;

  RawClient(int port) throws IOException {
    socket.setReceiveBufferSize(4096);
    socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    socket.setSoTimeout((int) RemoteFixture.PATIENCE_MILLIS);
    in = new DataInputStream(socket.getInputStream());
  }

  static byte[] bytesOf(FrameWriter frame) {
    return ByteBuffer.allocate(frame.headLength() + frame.payload().length)
        .put(frame.head(), 0, frame.headLength())
        .put(frame.payload())
        .array();
  }

  static FrameWriter login() {
    return new FrameWriter(Op.LOGIN, 0)
        .request(1)
        .putId(UUID.randomUUID())
        .putText(null)
        .putText(null);
  }

  RawClient logIn() throws IOException {
    write(Protocol.greeting());
    in.readLong();
    call(login());
    return this;
  }

  void openSession(int number) throws IOException {
    call(
        new FrameWriter(Op.OPEN_SESSION, number).putChoice(SessionLink.Mode.DIRECT).putFlag(false));
  }

  void write(byte[] bytes) throws IOException {
    socket.getOutputStream().write(bytes);
  }

  void write(FrameWriter frame) throws IOException {
    write(bytesOf(frame));
  }

  void call(FrameWriter frame) throws IOException {
    write(frame.request(1));
    assertThat(read().op()).isEqualTo(Op.REPLY);
  }

  /** Returns the next frame that is not a ping. */
  Frame read() throws IOException {
    while (true) {
      byte[] head = new byte[in.readInt()];
      byte[] payload = new byte[in.readInt()];
      in.readFully(head);
      in.readFully(payload);
      var frame = new Frame(head, payload);
      if (frame.op() != Op.PING) {
        return frame;
      }
    }
  }

  /** Reads until the broker hangs up. */
  void awaitEnd() throws IOException {
    try {
      in.transferTo(OutputStream.nullOutputStream());
    } catch (SocketException reset) {
      assertThat(reset).hasMessageContaining("reset");
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
