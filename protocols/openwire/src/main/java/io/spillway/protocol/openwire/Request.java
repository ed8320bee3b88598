package io.spillway.protocol.openwire;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.protocol.OutboundAccount;
import io.spillway.protocol.foreign.InboundRequest;
import io.spillway.protocol.foreign.Wire;
import io.spillway.protocol.openwire.codec.Failure;
import io.spillway.protocol.openwire.codec.Refusal;
import javax.transaction.xa.XAException;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.Response;

/**
 * One command's claim to an answer and to memory. Exactly one of the methods that answer it must be
 * called, on the connection's executor. A client that wants no answer still hears of a failure.
 */
final class Request extends InboundRequest {
  /** What the objects of a decoded command take beside its frame. */
  private static final int OBJECT_BYTES = 400;

  private final Wire<Outbound> wire;
  private final int commandId;
  private final boolean wantsAnswer;

  /** A part of a request's work that may fail as XA does. */
  interface Step {
    void run() throws XAException;
  }

  private Request(
      Wire<Outbound> wire, int commandId, boolean wantsAnswer, boolean isMessage, int bytes) {
    super(wire, bytes == 0 ? 0 : heapOf(bytes, isMessage), isMessage);
    this.wire = wire;
    this.commandId = commandId;
    this.wantsAnswer = wantsAnswer;
  }

  static Request of(Wire<Outbound> wire, Command command, int frameBytes) {
    return new Request(
        wire,
        command.getCommandId(),
        command.isResponseRequired(),
        command.isMessage(),
        frameBytes);
  }

  static Request of(Wire<Outbound> wire, Refusal refusal, int frameBytes) {
    return new Request(
        wire, refusal.commandId(), refusal.responseRequired(), refusal.head() != null, frameBytes);
  }

  /** A large message is in the heap twice, from its translation until it has been sent. */
  static long heapOf(int frameBytes, boolean isMessage) {
    boolean twice = isMessage && OutboundAccount.isLarge(frameBytes);
    return OBJECT_BYTES + (twice ? 2L : 1L) * frameBytes;
  }

  boolean wantsAnswer() {
    return wantsAnswer;
  }

  /** Returns a step that refuses the request if it fails as XA does. */
  Runnable orRefuse(Step step) {
    return () -> {
      try {
        step.run();
      } catch (XAException e) {
        refuse(Failure.of(e));
      }
    };
  }

  void answer() {
    answer(Completion.DONE);
  }

  /** Answers once some work is durable. */
  void answer(Completion completion) {
    if (wantsAnswer) {
      answer(completion, new Response());
      return;
    }
    if (!completion.isDone()) {
      wire.replies().add(completion, null, failure -> refusal(Failure.of(failure)));
    }
    release();
  }

  void answer(Completion completion, Response response) {
    response.setCorrelationId(commandId);
    Outbound reply = wantsAnswer ? new Outbound.Plain(response) : null;
    wire.replies().add(completion, reply, failure -> refusal(Failure.of(failure)));
    release();
  }

  @Override
  public void refuse(BrokerException failure) {
    refuse(Failure.of(failure));
  }

  void refuse(Failure failure) {
    wire.replies().add(refusal(failure));
    release();
  }

  private Outbound refusal(Failure failure) {
    return wantsAnswer
        ? new Outbound.Refused(commandId, failure)
        : new Outbound.Unanswered(failure);
  }
}
