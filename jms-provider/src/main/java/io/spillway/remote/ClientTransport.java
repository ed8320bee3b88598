package io.spillway.remote;

import static java.util.Objects.requireNonNull;

import io.spillway.config.Endpoint;
import io.spillway.link.BrokerException;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import io.spillway.wire.Protocol;
import io.spillway.wire.ProtocolViolationException;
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
  /** A broker may hold messages from when its {@code maxMessageSize} was higher. */
  private static final int MAX_PAYLOAD_BYTES = Integer.MAX_VALUE - 8;

  /** Gets the frames that are not replies, on the thread that read them. It must not block. */
  interface Receiver {
    void onFrame(Frame frame);

    /** Called before the reader waits for memory, which prefetched messages may be using. */
    void onPause();

    /** Called once, on any thread, when the socket has been closed or lost. */
    void onEnd(BrokerException why);
  }

  private final OutboundBuffer outbound;
  private final LoginReply loginReply;
  private final Endpoint endpoint;
  private final Socket socket;
  private final InboundBuffer in;
  private final SharedInput input;
  private final Map<Integer, PendingRequest> pending = new ConcurrentHashMap<>();
  private final AtomicInteger lastRequest = new AtomicInteger();
  private final AtomicReference<@Nullable IOException> endCause = new AtomicReference<>();
  private volatile @Nullable Receiver started;

  private ClientTransport(Endpoint endpoint, SocketOpener.Sockets sockets, Login login)
      throws IOException {
    this.endpoint = endpoint;
    this.socket = sockets.plain();
    this.in = new InboundBuffer(sockets.outer().getInputStream());
    this.input = new SharedInput(socket, in, () -> !pending.isEmpty());
    OutputStream out = sockets.outer().getOutputStream();
    this.outbound = new OutboundBuffer(out, this::end);
    FrameWriter frame = login.toFrame();
    out.write(
        ByteBuffer.allocate(Protocol.GREETING_BYTES + frame.headLength())
            .put(Protocol.greeting())
            .put(frame.head(), 0, frame.headLength())
            .array());
    this.loginReply = readLoginReply();
    socket.setSoTimeout(loginReply.heartbeatMillis());
  }

  /** Connects and logs in. */
  static ClientTransport open(SocketOpener opener, Endpoint endpoint, Login login) {
    try {
      SocketOpener.Sockets sockets = opener.open(endpoint);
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

  private LoginReply readLoginReply() throws IOException {
    Frame reply = readFirstFrame(in, endpoint);
    if (reply.op() == Op.FAILURE) {
      throw Referral.readRefusal(reply);
    }
    return LoginReply.read(reply);
  }

  /** Reads a server's greeting, and the frame that follows it. */
  static Frame readFirstFrame(InboundBuffer in, Endpoint endpoint) throws IOException {
    if (!startsWithMagic(in)) {
      throw new ProtocolViolationException(
          "no Spillway broker answers there"
              + (endpoint.tls() ? ", or it wants a client certificate" : ", or it needs ssl://"));
    }
    int version = in.await(Integer.BYTES).getInt();
    if (version != Protocol.VERSION) {
      throw new ProtocolViolationException(
          "the broker speaks protocol version %s, and this client %s"
              .formatted(version, Protocol.VERSION));
    }
    return new Frame(readHead(in, in.await(Protocol.LENGTHS_BYTES).getLong(), 0));
  }

  private static boolean startsWithMagic(InboundBuffer in) throws IOException {
    try {
      return in.await(Integer.BYTES).getInt() == Protocol.MAGIC;
    } catch (EOFException e) {
      return false;
    }
  }

  OutboundBuffer outbound() {
    return outbound;
  }

  LoginReply loginReply() {
    return loginReply;
  }

  SharedInput input() {
    return input;
  }

  void start(Receiver receiver) {
    started = receiver;
    NetworkThreads.run(() -> readAll(receiver));
  }

  private void readAll(Receiver receiver) {
    try {
      while (true) {
        readAndDispatch(receiver);
        if (input.reclaim()) {
          socket.setSoTimeout(loginReply.heartbeatMillis());
        }
      }
    } catch (IOException e) {
      end(e);
    } catch (RuntimeException | OutOfMemoryError e) {
      end(new IOException(describe(e), e));
    }
    pending.keySet().forEach(this::abandon);
    receiver.onEnd(lost(BrokerException.Reason.UNAVAILABLE, ""));
  }

  /**
   * Reads a request's reply on this thread, unless the reader thread is going to. That stands aside
   * before it completes a request, so only {@code pending} tells whether a reply has been read.
   */
  void readReplyOf(int request) {
    try {
      input.readUntil(
          () -> !pending.containsKey(request),
          frame -> dispatchEmpty(frame, requireNonNull(started)));
    } catch (IOException e) {
      end(e);
    } catch (RuntimeException | OutOfMemoryError e) {
      end(new IOException(describe(e), e));
    }
  }

  private void readAndDispatch(Receiver receiver) throws IOException {
    long lengths = in.await(Protocol.LENGTHS_BYTES).getLong();
    byte[] head = readHead(in, lengths, MAX_PAYLOAD_BYTES);
    int payloadBytes = (int) lengths;
    if (payloadBytes == 0) {
      dispatchEmpty(new Frame(head), receiver);
      return;
    }
    if (head[0] == Op.REPLY.code() && readPieceOfBody(new Frame(head), payloadBytes, receiver)) {
      return;
    }
    boolean prefetched = head[0] == Op.MESSAGE.code();
    if (prefetched && !PrefetchMemory.SHARED.tryCharge(payloadBytes)) {
      receiver.onPause();
      PrefetchMemory.SHARED.awaitAndCharge(payloadBytes);
    }
    try {
      byte[] payload = new byte[payloadBytes];
      in.readFully(payload, 0, payloadBytes);
      dispatch(new Frame(head, payload), receiver);
    } finally {
      if (prefetched) {
        // A consumer that keeps the message has made its own charge.
        PrefetchMemory.SHARED.release(payloadBytes);
      }
    }
  }

  private void dispatchEmpty(Frame frame, Receiver receiver) throws IOException {
    if (frame.op() != Op.REPLY || !readPieceOfBody(frame, 0, receiver)) {
      dispatch(frame, receiver);
    }
  }

  /** Reads a reply's payload to where its request wants it, and tells whether it has a place. */
  private boolean readPieceOfBody(Frame reply, int payloadBytes, Receiver receiver)
      throws IOException {
    PendingRequest call = pending.get(reply.request());
    ByteBuffer target = call == null ? null : call.payloadTarget();
    if (target == null) {
      return false;
    }
    if (target.remaining() != payloadBytes) {
      throw new ProtocolViolationException("a piece of a body has the wrong length");
    }
    in.readFully(target.array(), target.arrayOffset() + target.position(), payloadBytes);
    dispatch(reply, receiver);
    return true;
  }

  private static byte[] readHead(InboundBuffer in, long lengths, int maxPayloadBytes)
      throws IOException {
    int headBytes = (int) (lengths >> Integer.SIZE);
    Frame.checkLengths(headBytes, (int) lengths, Protocol.MAX_HEAD_BYTES, maxPayloadBytes);
    byte[] head = new byte[headBytes];
    in.readFully(head, 0, headBytes);
    return head;
  }

  private void dispatch(Frame frame, Receiver receiver) throws IOException {
    if (frame.request() != 0) {
      PendingRequest call =
          frame.op() == Op.ITEM ? pending.get(frame.request()) : pending.remove(frame.request());
      if (call == null) {
        throw frame.unexpected();
      }
      if (call.hasCaller()) {
        input.offer(); // Before the caller wakes, since it may make its next call at once.
      }
      try {
        call.receive(frame);
      } catch (RuntimeException malformed) {
        pending.put(frame.request(), call); // So that it fails with the connection.
        throw malformed;
      }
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
      outbound.add(frame);
      outbound.flushSoon();
    }
  }

  /** Sends a request, and returns its reply. */
  Frame call(FrameWriter request) {
    return send(request).awaitReply();
  }

  /** Sends a request, without waiting for its reply. */
  PendingRequest send(FrameWriter request) {
    PendingRequest call = expectReply(request);
    outbound.add(request);
    outbound.flush();
    return call;
  }

  /** Numbers a request, which the caller must then add to the outbound buffer. */
  PendingRequest expectReply(FrameWriter request) {
    checkOpen();
    if (request.headLength() > Protocol.MAX_HEAD_BYTES) {
      throw new BrokerException(
          BrokerException.Reason.NO_ROOM,
          "A request's names and selector may have at most " + Protocol.MAX_HEAD_BYTES + " bytes.");
    }
    int number = lastRequest.updateAndGet(last -> last % Integer.MAX_VALUE + 1);
    var call = new PendingRequest(number, this);
    pending.put(number, call);
    request.request(number);
    if (hasEnded()) {
      abandon(number);
    }
    return call;
  }

  private void abandon(int number) {
    PendingRequest call = pending.remove(number);
    if (call != null) {
      call.fail(
          lost(
              BrokerException.Reason.OUTCOME_UNKNOWN,
              " It is not known whether this call took effect."));
    }
  }

  boolean hasEnded() {
    return endCause.get() != null;
  }

  void checkOpen() {
    if (hasEnded()) {
      throw lost(BrokerException.Reason.UNAVAILABLE, "");
    }
  }

  /** Tells whether a failure comes from a lost socket, and is not a refusal by the broker. */
  static boolean isConnectionLoss(BrokerException failure) {
    return failure.getCause() instanceof IOException;
  }

  static void rethrowUnlessConnectionLoss(BrokerException failure) {
    if (!isConnectionLoss(failure)) {
      throw failure;
    }
  }

  /** Runs a call, and returns false if the connection was lost before the reply came. */
  static boolean runUnlessLost(Runnable call) {
    try {
      call.run();
      return true;
    } catch (BrokerException e) {
      rethrowUnlessConnectionLoss(e);
      return false;
    }
  }

  /** Describes the end of the socket, which must have happened. */
  BrokerException lost(BrokerException.Reason reason, String consequence) {
    IOException cause = requireNonNull(endCause.get());
    return new BrokerException(
        reason,
        "The connection to " + endpoint + " was lost: " + describe(cause) + "." + consequence,
        cause);
  }

  static String describe(Throwable cause) {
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
    if (endCause.compareAndSet(null, cause)) {
      try {
        socket.close();
      } catch (IOException e) {
        cause.addSuppressed(e);
      }
      input.recall();
    }
  }

  @Override
  public String toString() {
    return endpoint.toString();
  }
}
