package io.spillway.remote;

import static java.util.Objects.requireNonNull;

import io.spillway.config.Endpoint;
import io.spillway.link.BrokerException;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import io.spillway.wire.Protocol;
import io.spillway.wire.ProtocolViolationException;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.security.cert.CertificateException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One socket to a broker, safe for several threads. It matches replies to requests, and hands other
 * frames to a receiver. The reader never writes, so the two ends cannot wait for each other.
 */
final class ClientTransport {
  private static final int READ_BUFFER_BYTES = 32 << 10;

  /** A broker may hold messages from when its {@code maxMessageSize} was higher. */
  private static final int MAX_PAYLOAD_BYTES = Integer.MAX_VALUE - 8;

  /** Is told, on the reader's thread, of what is not a reply. It must not block. */
  interface Receiver {
    void onFrame(Frame frame);

    /** Called before the reader waits for memory, which the loans at hand may be taking up. */
    void onPause();

    /** Called once, on any thread, when the line has been closed or lost. */
    void onEnd(BrokerException why);
  }

  final Outbox outbox;
  final Welcome welcome;
  private final Endpoint endpoint;
  private final Socket socket;
  private final DataInputStream in;
  private final Map<Integer, Call> calls = new ConcurrentHashMap<>();
  private final AtomicInteger lastRequest = new AtomicInteger();
  private final AtomicReference<@Nullable IOException> end = new AtomicReference<>();

  private ClientTransport(Endpoint endpoint, Dialer.Sockets sockets, Login login)
      throws IOException {
    this.endpoint = endpoint;
    this.socket = sockets.plain();
    this.in =
        new DataInputStream(
            new BufferedInputStream(sockets.outer().getInputStream(), READ_BUFFER_BYTES));
    OutputStream out = sockets.outer().getOutputStream();
    this.outbox = new Outbox(out, this::end);
    FrameWriter frame = login.toFrame();
    out.write(
        ByteBuffer.allocate(Protocol.GREETING_BYTES + frame.headLength())
            .put(Protocol.greeting())
            .put(frame.head(), 0, frame.headLength())
            .array());
    this.welcome = readWelcome();
    socket.setSoTimeout(welcome.heartbeatMillis());
  }

  /** Connects and logs in. */
  static ClientTransport open(Dialer dialer, Endpoint endpoint, Login login) {
    try {
      Dialer.Sockets sockets = dialer.dial(endpoint);
      try {
        return new ClientTransport(endpoint, sockets, login);
      } catch (IOException | RuntimeException e) {
        sockets.plain().close();
        throw e;
      }
    } catch (IOException | ProtocolViolationException e) {
      boolean distrusted = e.getCause() instanceof CertificateException;
      throw new BrokerException(
          distrusted ? BrokerException.Reason.SECURITY : BrokerException.Reason.UNAVAILABLE,
          "Cannot connect to " + endpoint + ": " + describe(e) + ".",
          e);
    }
  }

  private Welcome readWelcome() throws IOException {
    byte[] magic = in.readNBytes(Integer.BYTES);
    if (magic.length < Integer.BYTES || ByteBuffer.wrap(magic).getInt() != Protocol.MAGIC) {
      throw new ProtocolViolationException(
          "no Spillway broker answers there"
              + (endpoint.tls() ? ", or it wants a client certificate" : ", or it needs ssl://"));
    }
    int version = in.readInt();
    if (version != Protocol.VERSION) {
      throw new ProtocolViolationException(
          "the broker speaks protocol version "
              + version
              + ", and this client "
              + Protocol.VERSION);
    }
    Frame reply = new Frame(readHead(in.readLong(), 0), new byte[0]);
    if (reply.op() == Op.FAILURE) {
      throw reply.readFailure();
    }
    return Welcome.read(reply);
  }

  void start(Receiver receiver) {
    NetworkThreads.run(() -> readAll(receiver));
  }

  private void readAll(Receiver receiver) {
    try {
      while (true) {
        readAndDispatch(receiver);
      }
    } catch (IOException e) {
      end(e);
    } catch (RuntimeException | OutOfMemoryError e) {
      end(new IOException(describe(e), e));
    }
    calls.keySet().forEach(this::abandon);
    receiver.onEnd(lost(BrokerException.Reason.UNAVAILABLE, ""));
  }

  private void readAndDispatch(Receiver receiver) throws IOException {
    long lengths = in.readLong();
    byte[] head = readHead(lengths, MAX_PAYLOAD_BYTES);
    int payloadBytes = (int) lengths;
    boolean loan = head[0] == Op.MESSAGE.code();
    if (loan && !PrefetchMemory.SHARED.tryCharge(payloadBytes)) {
      receiver.onPause();
      PrefetchMemory.SHARED.awaitAndCharge(payloadBytes);
    }
    try {
      byte[] payload = new byte[payloadBytes];
      in.readFully(payload);
      dispatch(new Frame(head, payload), receiver);
    } finally {
      if (loan) {
        PrefetchMemory.SHARED.release(payloadBytes); // A consumer that keeps it has charged for it.
      }
    }
  }

  private byte[] readHead(long lengths, int maxPayloadBytes) throws IOException {
    int headBytes = (int) (lengths >> Integer.SIZE);
    Frame.checkLengths(headBytes, (int) lengths, Protocol.MAX_HEAD_BYTES, maxPayloadBytes);
    byte[] head = new byte[headBytes];
    in.readFully(head);
    return head;
  }

  private void dispatch(Frame frame, Receiver receiver) throws IOException {
    if (frame.request() != 0) {
      Call call =
          frame.op() == Op.ITEM ? calls.get(frame.request()) : calls.remove(frame.request());
      if (call == null) {
        throw frame.unexpected();
      }
      call.receive(frame);
    } else if (frame.op() == Op.PING) {
      post(new FrameWriter(Op.PONG, 0));
    } else if (frame.op() == Op.FAILURE && frame.session() == 0) {
      throw new IOException(frame.readFailure().getMessage());
    } else {
      receiver.onFrame(frame);
    }
  }

  /** Sends a frame that has no reply, soon. It never blocks. */
  void post(FrameWriter frame) {
    if (!hasEnded()) {
      outbox.add(frame);
      outbox.flushSoon();
    }
  }

  /** Sends a request, and returns its reply. */
  Frame call(FrameWriter request) {
    return send(request).await();
  }

  /** Sends a request, without waiting for its reply. */
  Call send(FrameWriter request) {
    Call call = expectReply(request);
    outbox.add(request);
    outbox.flush();
    return call;
  }

  /** Numbers a request, which the caller must then put in the outbox. */
  Call expectReply(FrameWriter request) {
    checkOpen();
    if (request.headLength() > Protocol.MAX_HEAD_BYTES) {
      throw new BrokerException(
          BrokerException.Reason.NO_ROOM,
          "A request's names and selector may have at most " + Protocol.MAX_HEAD_BYTES + " bytes.");
    }
    int number = lastRequest.updateAndGet(last -> last % Integer.MAX_VALUE + 1);
    var call = new Call(number);
    calls.put(number, call);
    request.request(number);
    if (hasEnded()) {
      abandon(number);
    }
    return call;
  }

  private void abandon(int number) {
    Call call = calls.remove(number);
    if (call != null) {
      call.fail(
          lost(
              BrokerException.Reason.OUTCOME_UNKNOWN,
              " It is not known whether this call took effect."));
    }
  }

  boolean hasEnded() {
    return end.get() != null;
  }

  void checkOpen() {
    if (hasEnded()) {
      throw lost(BrokerException.Reason.UNAVAILABLE, "");
    }
  }

  /** Tells whether a failure is that of a line, and not an answer from a broker. */
  static boolean isLoss(BrokerException failure) {
    return failure.getCause() instanceof IOException;
  }

  static void throwUnlessLoss(BrokerException failure) {
    if (!isLoss(failure)) {
      throw failure;
    }
  }

  /** Makes a call, and tells whether the line lasted until its answer. */
  static boolean unlessLost(Runnable call) {
    try {
      call.run();
      return true;
    } catch (BrokerException e) {
      throwUnlessLoss(e);
      return false;
    }
  }

  private BrokerException lost(BrokerException.Reason reason, String consequence) {
    IOException cause = requireNonNull(end.get());
    return new BrokerException(
        reason,
        "The connection to " + endpoint + " was lost: " + describe(cause) + "." + consequence,
        cause);
  }

  private static String describe(Throwable cause) {
    if (cause instanceof EOFException) {
      return "the broker closed it";
    }
    if (cause instanceof UnknownHostException) {
      return "there is no such host";
    }
    return Objects.requireNonNullElse(cause.getMessage(), cause.toString())
        .replaceFirst("\\.$", "");
  }

  void close() {
    end(new IOException("this client closed it"));
  }

  private void end(IOException cause) {
    if (end.compareAndSet(null, cause)) {
      try {
        socket.close();
      } catch (IOException e) {
        cause.addSuppressed(e);
      }
    }
  }

  @Override
  public String toString() {
    return endpoint.toString();
  }
}
