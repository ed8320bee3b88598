package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.buffer.impl.ProtonByteArrayBuffer;
import org.apache.qpid.protonj2.codec.CodecFactory;
import org.apache.qpid.protonj2.codec.Decoder;
import org.apache.qpid.protonj2.codec.Encoder;
import org.apache.qpid.protonj2.types.messaging.AmqpValue;
import org.apache.qpid.protonj2.types.messaging.Header;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.messaging.Terminus;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Begin;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Open;
import org.apache.qpid.protonj2.types.transport.Performative;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.Transfer;

/** An AMQP client that sends exactly the frames that it is told to, on one session. */
final class RawAmqpClient implements AutoCloseable {
  static final byte[] HEADER = {'A', 'M', 'Q', 'P', 0, 1, 0, 0};
  static final int MAX_FRAME_BYTES = 16 << 10;

  /** A message that has arrived whole. */
  record Received(long deliveryId, boolean settled, byte[] bytes) {
    <T> T section(Class<T> type) {
      ProtonBuffer in = wrap(bytes);
      while (in.isReadable()) {
        Object section = decode(in);
        if (type.isInstance(section)) {
          return type.cast(section);
        }
      }
      throw new AssertionError("The message has no " + type.getSimpleName());
    }

    Object value() {
      return section(AmqpValue.class).getValue();
    }

    long failures() {
      return section(Header.class).getDeliveryCount();
    }

    /** Returns all but the header, which is each hop's own. */
    byte[] afterHeader() {
      ProtonBuffer in = wrap(bytes);
      assertThat(decode(in)).isInstanceOf(Header.class);
      return Arrays.copyOfRange(bytes, in.getReadOffset(), bytes.length);
    }
  }

  private final Socket socket;
  private final DataInputStream in;
  private byte[] payload = {};
  private int nextDeliveryId;
  private int transfersSent;
  private int transfersReceived;
  private int window;

  RawAmqpClient(int port) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout((int) RemoteFixture.PATIENCE_MILLIS);
    socket.setTcpNoDelay(true);
    in = new DataInputStream(socket.getInputStream());
  }

  static byte[] encode(Object... values) {
    return encode(CodecFactory.getEncoder(), List.of(values));
  }

  private static byte[] encode(Encoder encoder, List<Object> values) {
    var out = new ProtonByteArrayBuffer();
    for (Object value : values) {
      encoder.writeObject(out, encoder.newEncoderState(), value);
    }
    byte[] bytes = new byte[out.getReadableBytes()];
    out.readBytes(bytes, 0, bytes.length);
    return bytes;
  }

  private static ProtonBuffer wrap(byte[] bytes) {
    return new ProtonByteArrayBuffer(bytes).setWriteOffset(bytes.length);
  }

  private static Object decode(ProtonBuffer bytes) {
    Decoder decoder = CodecFactory.getDecoder();
    return decoder.readObject(bytes, decoder.newDecoderState());
  }

  // Frames

  void write(byte[] bytes) throws IOException {
    socket.getOutputStream().write(bytes);
  }

  void writeFrame(byte[] body, byte[] rest) throws IOException {
    int size = 8 + body.length + rest.length;
    write(ByteBuffer.allocate(size).putInt(size).putInt(2 << 24).put(body).put(rest).array());
  }

  void send(Performative body) throws IOException {
    writeFrame(encode(body), new byte[0]);
  }

  void expectHeader() throws IOException {
    assertThat(in.readNBytes(HEADER.length)).isEqualTo(HEADER);
  }

  /** Returns the next performative, or null for a heartbeat. */
  Object readFrame() throws IOException {
    int size = in.readInt();
    assertThat(size).isLessThanOrEqualTo(MAX_FRAME_BYTES);
    byte[] frame = in.readNBytes(size - Integer.BYTES);
    ProtonBuffer body = wrap(frame).setReadOffset(Integer.BYTES);
    Object performative = body.isReadable() ? decode(body) : null;
    payload = Arrays.copyOfRange(frame, body.getReadOffset(), frame.length);
    transfersReceived += performative instanceof Transfer ? 1 : 0;
    return performative;
  }

  /** Returns the next frame, which must be of a type. Heartbeats and credit may come before it. */
  <T> T expect(Class<T> type) throws IOException {
    Object frame = readFrame();
    while (frame == null || (frame instanceof Flow && !type.equals(Flow.class))) {
      frame = readFrame();
    }
    assertThat(frame).isInstanceOf(type);
    return type.cast(frame);
  }

  /** Returns the error with which the server ends the connection. */
  ErrorCondition expectClose() throws IOException {
    Object frame = readFrame();
    while (!(frame instanceof Close close)) {
      frame = readFrame();
    }
    return close.getError();
  }

  // SASL

  void beginSasl() throws IOException {
    byte[] header = {'A', 'M', 'Q', 'P', 3, 1, 0, 0};
    write(header);
    assertThat(in.readNBytes(header.length)).isEqualTo(header);
    readSasl();
  }

  /** Sends one step, and returns the answer. */
  Object sasl(Object step) throws IOException {
    byte[] body = encode(CodecFactory.getSaslEncoder(), List.of(step));
    write(
        ByteBuffer.allocate(8 + body.length)
            .putInt(8 + body.length)
            .putInt(0x0201 << 16)
            .put(body)
            .array());
    return readSasl();
  }

  private Object readSasl() throws IOException {
    ProtonBuffer body =
        wrap(in.readNBytes(in.readInt() - Integer.BYTES)).setReadOffset(Integer.BYTES);
    Decoder decoder = CodecFactory.getSaslDecoder();
    return decoder.readObject(body, decoder.newDecoderState());
  }

  // The connection and its links

  RawAmqpClient open() throws IOException {
    return open(new Open());
  }

  RawAmqpClient open(Open open) throws IOException {
    write(HEADER);
    send(open.setContainerId("raw").setMaxFrameSize(MAX_FRAME_BYTES));
    expectHeader();
    expect(Open.class);
    return this;
  }

  RawAmqpClient begin(int incomingWindow) throws IOException {
    window = incomingWindow;
    send(new Begin().setNextOutgoingId(0).setIncomingWindow(window).setOutgoingWindow(window));
    expect(Begin.class);
    return this;
  }

  Attach attach(Attach attach) throws IOException {
    send(attach.hasName() ? attach : attach.setName("link " + attach.getHandle()));
    return expect(Attach.class);
  }

  /** Attaches a link to send on, and returns its first credit. */
  Flow sender(int handle, Terminus target) throws IOException {
    attach(
        new Attach()
            .setHandle(handle)
            .setRole(Role.SENDER)
            .setInitialDeliveryCount(0)
            .setTarget(target));
    return expect(Flow.class);
  }

  Flow sender(int handle, String address) throws IOException {
    return sender(handle, new Target().setAddress(address));
  }

  static Attach receiving(int handle, String address) {
    return new Attach()
        .setHandle(handle)
        .setRole(Role.RECEIVER)
        .setSource(new Source().setAddress(address));
  }

  void receiver(int handle, String address, int credit) throws IOException {
    attach(receiving(handle, address));
    send(credit(handle, 0, credit));
  }

  Flow sessionFlow() {
    return new Flow()
        .setNextIncomingId(transfersReceived)
        .setIncomingWindow(window)
        .setNextOutgoingId(transfersSent)
        .setOutgoingWindow(window);
  }

  Flow credit(int handle, int deliveryCount, int credit) {
    return sessionFlow().setHandle(handle).setDeliveryCount(deliveryCount).setLinkCredit(credit);
  }

  // Messages

  /** Returns the first frame of a new delivery. */
  Transfer delivery(int handle) {
    return new Transfer()
        .setHandle(handle)
        .setDeliveryId(nextDeliveryId++)
        .setDeliveryTag(new byte[1]);
  }

  void transfer(Transfer transfer, byte[] part) throws IOException {
    transfersSent++;
    writeFrame(encode(transfer), part);
  }

  /** Sends a message in frames of up to a size, and returns its outcome. */
  DeliveryState deliver(Transfer first, byte[] message, int frameBytes) throws IOException {
    Transfer transfer = first;
    for (int at = 0; at < message.length; at += frameBytes) {
      int end = Math.min(message.length, at + frameBytes);
      transfer(transfer.setMore(end < message.length), Arrays.copyOfRange(message, at, end));
      transfer = new Transfer().setHandle(first.getHandle());
    }
    return expect(Disposition.class).getState();
  }

  DeliveryState deliver(int handle, Object... sections) throws IOException {
    return deliver(delivery(handle), encode(sections), 100_000);
  }

  /** Reads a message, and opens the session's window again whenever that has filled. */
  Received receive() throws IOException {
    var bytes = new ByteArrayOutputStream();
    Transfer transfer;
    do {
      transfer = expect(Transfer.class);
      bytes.write(payload);
      if (transfersReceived % window == 0) {
        send(sessionFlow());
      }
    } while (transfer.getMore());
    return new Received(transfer.getDeliveryId(), transfer.getSettled(), bytes.toByteArray());
  }

  void decide(Received message, DeliveryState state, boolean settled) throws IOException {
    var outcome = new Disposition().setRole(Role.RECEIVER).setFirst(message.deliveryId());
    send(outcome.setState(state).setSettled(settled));
  }

  /** Returns once the server has handled all frames so far. It must send nothing else first. */
  void roundTrip() throws IOException {
    send(sessionFlow().setEcho(true));
    while (expect(Flow.class).hasHandle()) {
      // That was a link's credit.
    }
  }

  /** Closes the socket with no goodbye, as when a process dies. */
  @Override
  public void close() throws IOException {
    socket.close();
  }
}
