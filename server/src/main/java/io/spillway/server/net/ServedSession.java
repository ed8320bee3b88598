package io.spillway.server.net;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.HostLink;
import io.spillway.link.HostSession;
import io.spillway.link.SessionLink;
import io.spillway.link.SessionProgress;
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

/** One remote session. Unless a method says otherwise, it runs on the session's lane. */
final class ServedSession {
  final ConnectionHandler handler;
  final ServedConnection connection;
  final int number;
  final SessionExecutor executor;
  final AutomaticAcknowledgements acknowledgements;
  private final PendingReplies replies;
  private final ServedSends sends;
  private final Interruption interruption = new Interruption();
  private final Map<Integer, ServedConsumer> consumers = new HashMap<>();
  private volatile @Nullable HostSession host;
  private volatile boolean finished;
  private volatile boolean resumable;

  ServedSession(ConnectionHandler handler, ServedConnection connection, int number) {
    this.handler = handler;
    this.connection = connection;
    this.number = number;
    this.replies = new PendingReplies(handler.out, handler.intake);
    this.acknowledgements = new AutomaticAcknowledgements(handler);
    this.sends = new ServedSends(this, replies);
    this.executor = new SessionExecutor(handler, replies);
  }

  /** Any thread may ask. */
  HostSession host() {
    HostSession open = host;
    if (open == null) {
      throw Answers.closed("session");
    }
    return open;
  }

  /** Takes a frame on the I/O thread. */
  void accept(Frame frame) {
    try {
      if (frame.op() == Op.ABORT_WAITS) {
        abortWaits();
      } else if (frame.op() == Op.INTERRUPT) {
        interruption.of(frame.readInt());
      }
    } finally {
      executor.add(() -> runAndRelease(frame), isBrief(frame));
    }
    if (frame.op() == Op.SEND) {
      sends.checkCredit(frame);
    }
  }

  /** Guesses whether a frame can be handled without a wait for room or a long read. */
  private boolean isBrief(Frame frame) {
    return switch (frame.op()) {
      case FETCH, DELIVERED, ACKNOWLEDGE, ACKNOWLEDGE_ALL, SYNC -> true;
      case COMMIT -> !handler.resources.queuesHaveLimits;
      case SEND -> ServedSends.isPipelined(frame);
      default -> false;
    };
  }

  private boolean mayWaitForRoom(Frame frame) {
    return frame.op() == Op.SEND || (frame.op() == Op.COMMIT && handler.resources.queuesHaveLimits);
  }

  private void runAndRelease(Frame frame) {
    try {
      if (!finished && mayWaitForRoom(frame)) {
        consumers.values().forEach(ServedConsumer::stopStanding);
      }
      if (!finished && frame.request() == 0) {
        run(frame);
      } else if (!finished) {
        interruption.during(frame.request(), () -> run(frame));
      }
    } catch (RuntimeException | Error e) {
      finished = true; // Or a commit behind a send that was lost here would go through without it.
      throw e;
    } finally {
      replies.release(frame);
    }
  }

  private void abortWaits() {
    HostSession open = host;
    if (open != null) {
      open.abortWaits();
    }
  }

  private void run(Frame frame) {
    if (host == null && frame.op() != Op.OPEN_SESSION) {
      Answers.refuse(handler, frame, Answers.closed("session"));
      return;
    }
    switch (frame.op()) {
      case SEND -> sends.send(frame);
      case FETCH, DELIVERED, RETURN -> {
        ServedConsumer consumer = consumers.get(frame.readInt());
        if (consumer != null) {
          consumer.handle(frame);
        }
      }
      case BROWSE -> new ServedPage(this, frame).start();
      case COMMIT, ACKNOWLEDGE, ACKNOWLEDGE_ALL -> submit(frame);
      default -> {
        if (frame.request() != 0) {
          replies.answerAll(); // Earlier requests are not to wait for this.
        }
        Answers.answer(handler, frame, reply -> handle(frame, reply));
      }
    }
  }

  /** Starts what may need a sync, and leaves its answer for when the lane has nothing else. */
  private void submit(Frame frame) {
    try {
      Completion completion =
          switch (frame.op()) {
            case COMMIT -> sends.commit(frame.readLong());
            case ACKNOWLEDGE_ALL -> host().acknowledgeAll();
            default ->
                host()
                    .acknowledge(
                        frame.readDeliveryName(),
                        frame.readChoice(SessionLink.Acknowledgement.class));
          };
      if (frame.request() == 0) {
        acknowledgements.add(completion);
      } else {
        replies.add(frame, completion, FrameWriter.answering(frame, Op.REPLY));
      }
    } catch (BrokerException e) {
      if (frame.request() == 0) {
        acknowledgements.failed(e);
      }
      Answers.refuse(handler, frame, e);
    }
  }

  private void handle(Frame frame, FrameWriter reply) throws XAException {
    switch (frame.op()) {
      case OPEN_SESSION -> open(frame, reply);
      case CLOSE_SESSION -> close();
      case ABORT_WAITS, INTERRUPT, SYNC -> {}
      case CHECK_DESTINATION -> host().checkDestination(frame.readAddress());
      case OPEN_CONSUMER -> openConsumer(frame);
      case CLOSE_CONSUMER -> {
        ServedConsumer consumer = consumers.remove(frame.readInt());
        if (consumer != null) {
          consumer.close();
        }
      }
      default -> settle(frame);
    }
  }

  private void settle(Frame frame) throws XAException {
    HostSession session = host();
    switch (frame.op()) {
      case RELEASE -> session.release(frame.readDeliveryName(), frame.readFlag());
      case TRANSFER ->
          session.transfer(
              frame.readDeliveryName(), connection.sessionOf(frame.readId(), frame.readInt()));
      case ROLLBACK -> sends.rollback();
      case XA_START -> session.startBranch(frame.readXid(), frame.readInt(), frame.readInt());
      case XA_END -> sends.endBranch(frame.readXid(), frame.readInt());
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
    Supplier<HostSession> opener =
        () -> ledgerId == null ? link.openSession(mode) : link.openSession(mode, ledgerId);
    try {
      host =
          handler.resources.inPlace(
              () -> connection.state.open(StateAccount.SESSION_BYTES, opener));
    } catch (BrokerException e) {
      connection.forget(number);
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

  private void openConsumer(Frame frame) {
    int id = frame.readInt();
    ConsumerSpec spec = frame.readSpec();
    if (consumers.containsKey(id)) {
      throw frame.unexpected();
    }
    consumers.put(id, handler.resources.inPlace(() -> new ServedConsumer(this, id, spec)));
  }

  private void close() {
    try {
      acknowledgements.write();
      host().close();
    } finally {
      releaseAll();
      connection.forget(number);
    }
  }

  /** Has the lane do what has arrived and no more. Any thread may call it. */
  CompletableFuture<Void> finish() {
    abortWaits();
    var done = new CompletableFuture<Void>();
    executor.execute(
        () -> {
          finished = true;
          try {
            consumers.values().forEach(ServedConsumer::stop);
          } finally {
            done.complete(null);
          }
        });
    return done;
  }

  /** Tells whether it is a failover client's, and holds messages that the application was given. */
  boolean mayResumeWithDeliveries() {
    HostSession open = host;
    return resumable && open != null && open.holdsDeliveries();
  }

  boolean isFinished() {
    return finished;
  }

  /** Gives back what it holds of the listener's, once the broker's session has been closed. */
  void releaseAll() {
    consumers.values().forEach(ServedConsumer::releaseAll);
    consumers.clear();
    if (host != null) {
      host = null;
      connection.state.release(StateAccount.SESSION_BYTES);
      handler.resources.leavePlace();
    }
  }
}
