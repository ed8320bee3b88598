package io.spillway.protocol.spillway;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.HostBroker;
import io.spillway.link.HostLink;
import io.spillway.link.HostSession;
import io.spillway.link.SessionLink;
import io.spillway.link.SessionProgress;
import io.spillway.link.WouldBlock;
import io.spillway.protocol.AutomaticAcknowledgements;
import io.spillway.protocol.BrokerThreads;
import io.spillway.protocol.InboundAccount;
import io.spillway.protocol.InlineBodies;
import io.spillway.protocol.OutboundAccount;
import io.spillway.protocol.SessionExecutor;
import io.spillway.protocol.StateAccount;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/** One remote session. Unless a method says otherwise, it runs on the session's executor. */
final class ServedSession {
  private final int number;
  private final ServedConnection connection;
  private final HostBroker broker;
  private final ClientSocket socket;
  private final OutboundAccount outbound;
  private final StateAccount state;
  private final SessionExecutor executor;
  private final PendingReplies replies;
  private final AutomaticAcknowledgements acknowledgements;
  private final ServedSends sends;
  private final Map<Integer, ServedConsumer> consumers = new HashMap<>();
  private volatile @Nullable HostSession host;
  private volatile boolean resumable;
  private boolean finished;

  /**
   * Whether the client may be waiting on a frame that has been accepted. Owned by the event loop.
   */
  private boolean isAwaited;

  // The numbers of requests, or 0. Guarded by this.
  private int blockedRequest;
  private int interruptedRequest;

  ServedSession(
      int number,
      ServedConnection connection,
      HostBroker broker,
      BrokerThreads threads,
      ClientSocket socket,
      InboundAccount inbound,
      OutboundAccount outbound,
      StateAccount state) {
    this.number = number;
    this.connection = connection;
    this.broker = broker;
    this.socket = socket;
    this.outbound = outbound;
    this.state = state;
    this.replies = new PendingReplies(threads, socket, inbound);
    this.executor = new SessionExecutor(threads, replies::flush, this::fail);
    this.acknowledgements = new AutomaticAcknowledgements(socket);
    this.sends = new ServedSends(number, replies);
  }

  /** Any thread may call it. */
  HostSession host() {
    HostSession open = host;
    if (open == null) {
      throw ClientSocket.sessionClosed();
    }
    return open;
  }

  @Nullable InlineBodies inlineBodies() {
    return connection.inlineBodies();
  }

  /** Takes a frame on the event loop. Those that end a wait act at once, ahead of their turn. */
  void accept(Frame frame) {
    executor.add(new Request(frame));
    isAwaited |=
        frame.request() != 0 || (frame.op() != Op.DELIVERED && frame.op() != Op.ACKNOWLEDGE);
    switch (frame.op()) {
      case SEND -> sends.checkCredit(frame);
      case ABORT_WAITS -> abortWaits();
      case INTERRUPT -> noteInterrupted(frame.readInt());
      default -> {}
    }
  }

  /** Starts on the frames that have been accepted. Called on the event loop. */
  void start() {
    if (isAwaited) {
      executor.start();
    } else {
      executor.startLazily();
    }
    isAwaited = false;
  }

  private void abortWaits() {
    HostSession open = host;
    if (open != null) {
      open.abortWaits();
    }
  }

  private synchronized void noteInterrupted(int request) {
    interruptedRequest = request;
    noteBlocked(blockedRequest);
  }

  private synchronized void noteBlocked(int request) {
    blockedRequest = request;
    if (request != 0 && request == interruptedRequest) {
      host().interruptWait();
    }
  }

  /** Later requests are skipped, or a commit could go through without a send that was lost here. */
  private void fail(Throwable cause) {
    finished = true;
    socket.fail(cause);
  }

  /**
   * One frame's task. It keeps its decoded call, which is made again after a {@link WouldBlock}.
   */
  private final class Request implements SessionExecutor.Task {
    private final Frame frame;
    private @Nullable Runnable call;
    private boolean blocked;

    Request(Frame frame) {
      this.frame = frame;
    }

    @Override
    public boolean isControl() {
      return switch (frame.op()) {
        case OPEN_SESSION,
            CLOSE_SESSION,
            OPEN_CONSUMER,
            CLOSE_CONSUMER,
            ROLLBACK,
            RELEASE,
            TRANSFER,
            XA_START,
            XA_END ->
            true;
        default -> false;
      };
    }

    @Override
    public void run() {
      if (blocked) {
        blocked = false;
        noteBlocked(0);
      }
      try {
        if (!finished) {
          call = call != null ? call : decode(frame);
          call.run();
        }
      } catch (WouldBlock e) {
        blocked = true;
        noteBlocked(frame.request());
        consumers.values().forEach(ServedConsumer::stepAside);
        throw e;
      } finally {
        if (!blocked) {
          replies.release(frame);
        }
      }
    }
  }

  private Runnable decode(Frame frame) {
    if (host == null && frame.op() != Op.OPEN_SESSION) {
      return () -> socket.refuse(frame, ClientSocket.sessionClosed());
    }
    return switch (frame.op()) {
      case SEND -> sends.decode(frame, host());
      case COMMIT -> {
        long commitNumber = frame.readLong();
        yield () -> settle(frame, () -> sends.commit(host(), commitNumber));
      }
      case ACKNOWLEDGE ->
          () ->
              settle(
                  frame,
                  () ->
                      host()
                          .acknowledge(
                              frame.readDeliveryName(),
                              frame.readChoice(SessionLink.Acknowledgement.class)));
      case ACKNOWLEDGE_ALL -> () -> settle(frame, host()::acknowledgeAll);
      case FETCH, DELIVERED, RETURN -> {
        ServedConsumer consumer = consumers.get(frame.readInt());
        yield consumer == null ? () -> {} : consumer.decode(frame);
      }
      case BROWSE -> new ServedPage(frame, this, broker, executor, socket, outbound, state)::start;
      default ->
          () ->
              replies.add(
                  frame,
                  Completion.DONE,
                  ClientSocket.answerTo(frame, reply -> handle(frame, reply)));
    };
  }

  /** Starts a commit or an acknowledgement, which is answered once it is durable. */
  private void settle(Frame frame, Supplier<Completion> call) {
    try {
      Completion completion = call.get();
      if (frame.request() == 0) {
        acknowledgements.add(completion);
      }
      replies.add(frame, completion, FrameWriter.answering(frame, Op.REPLY));
    } catch (BrokerException e) {
      if (frame.request() == 0) {
        acknowledgements.failed(e);
      }
      socket.refuse(frame, e);
    }
  }

  private void handle(Frame frame, FrameWriter reply) throws XAException {
    switch (frame.op()) {
      case OPEN_SESSION -> open(frame, reply);
      case CLOSE_SESSION -> close();
      case ABORT_WAITS, INTERRUPT, SYNC -> {}
      case CHECK_DESTINATION -> host().checkDestination(frame.readAddress());
      case PRODUCER -> noteProducer(frame);
      case OPEN_CONSUMER -> openConsumer(frame);
      case CLOSE_CONSUMER -> {
        acknowledgements.write(); // A pooled session may stay open and idle for long.
        ServedConsumer consumer = consumers.remove(frame.readInt());
        if (consumer != null) {
          consumer.close();
        }
      }
      case RELEASE -> host().release(frame.readDeliveryName(), frame.readFlag());
      case TRANSFER ->
          host()
              .transfer(
                  frame.readDeliveryName(), connection.sessionOf(frame.readId(), frame.readInt()));
      case ROLLBACK -> sends.rollback(host());
      case XA_START -> host().startBranch(frame.readXid(), frame.readInt(), frame.readInt());
      case XA_END -> sends.endBranch(host(), frame.readXid(), frame.readInt());
      default -> throw frame.unexpected();
    }
  }

  private void open(Frame frame, FrameWriter reply) {
    if (host != null) {
      throw frame.unexpected();
    }
    SessionLink.Mode mode = frame.readChoice(SessionLink.Mode.class);
    UUID ledgerId = frame.readFlag() ? frame.readId() : null;
    boolean staging = frame.readOptionalFlag();
    boolean hasPolicy = frame.readOptionalFlag();
    HostLink link = connection.link();
    if (hasPolicy) {
      link.setRedelivery(frame.readRedelivery());
    }
    try {
      host =
          state.openCounted(
              StateAccount.SESSION_BYTES,
              () -> ledgerId == null ? link.openSession(mode) : link.openSession(mode, ledgerId));
    } catch (BrokerException e) {
      connection.forgetSession(number);
      throw e;
    }
    resumable = ledgerId != null;
    if (staging) {
      host().markStaging();
    }
    SessionProgress progress = host().progress();
    reply.putLong(progress.done()).putLong(progress.failed());
    reply.putFlag(!host().isResumed()).putFlag(hasPolicy);
  }

  private void noteProducer(Frame frame) {
    long producer = frame.readLong();
    if (frame.readFlag()) {
      host().noteProducer(producer, frame.readAddress());
    } else {
      host().forgetProducer(producer);
    }
  }

  private void openConsumer(Frame frame) {
    int id = frame.readInt();
    ConsumerSpec spec = frame.readSpec();
    if (consumers.containsKey(id)) {
      throw frame.unexpected();
    }
    var route = new ServedConsumer.Route(number, id, socket, executor, inlineBodies());
    consumers.put(
        id, new ServedConsumer(route, spec, host(), broker, acknowledgements, outbound, state));
  }

  private void close() {
    try {
      acknowledgements.write();
      host().close();
    } finally {
      releaseAccounts();
      connection.forgetSession(number);
    }
  }

  /** Handles the requests that have arrived, and no more. Any thread may call it. */
  CompletableFuture<Void> finish() {
    abortWaits();
    return CompletableFuture.runAsync(
            () -> {
              finished = true;
              consumers.values().forEach(ServedConsumer::stop);
            },
            executor)
        .exceptionally(thrown -> null);
  }

  /** Tells whether it is a failover client's, and holds messages that the application was given. */
  boolean mayResumeWithDeliveries() {
    HostSession open = host;
    return resumable && open != null && open.holdsDeliveries();
  }

  /** Gives back its part of the listener's budgets, once the broker's session has been closed. */
  void releaseAccounts() {
    consumers.values().forEach(ServedConsumer::releaseAccounts);
    consumers.clear();
    if (host != null) {
      host = null;
      state.releaseCounted(StateAccount.SESSION_BYTES);
    }
  }
}
