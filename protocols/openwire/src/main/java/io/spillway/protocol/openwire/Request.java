package io.spillway.protocol.openwire;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.link.WouldBlock;
import io.spillway.protocol.OutboundAccount;
import io.spillway.protocol.openwire.codec.Failure;
import io.spillway.protocol.openwire.codec.Refusal;
import javax.transaction.xa.XAException;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.Response;

/**
 * One command's claim to an answer and to memory. Exactly one of the methods that answer it must be
 * called, on the connection's executor. A client that wants no answer still hears of a failure.
 */
final class Request {
  /** What the objects of a decoded command take beside its frame. */
  private static final int OBJECT_BYTES = 400;

  private final Wire wire;
  private final int commandId;
  private final boolean wantsAnswer;
  private final boolean isMessage;
  private final long arrivedNanos = System.nanoTime();
  private long heapBytes;

  /** A part of a request's work. It may throw {@link WouldBlock}, and is then run again. */
  interface Step {
    void run() throws XAException;
  }

  private Request(Wire wire, int commandId, boolean wantsAnswer, boolean isMessage, int bytes) {
    this.wire = wire;
    this.commandId = commandId;
    this.wantsAnswer = wantsAnswer;
    this.isMessage = isMessage;
    this.heapBytes = bytes == 0 ? 0 : heapOf(bytes, isMessage);
  }

  static Request of(Wire wire, Command command, int frameBytes) {
    return new Request(
        wire,
        command.getCommandId(),
        command.isResponseRequired(),
        command.isMessage(),
        frameBytes);
  }

  static Request of(Wire wire, Refusal refusal, int frameBytes) {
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

  long arrivedNanos() {
    return arrivedNanos;
  }

  /** Runs a step, and refuses the request if the broker refuses the step. */
  void attempt(Step step) {
    try {
      step.run();
    } catch (BrokerException e) {
      refuse(Failure.of(e));
    } catch (XAException e) {
      refuse(Failure.of(e));
    } catch (WouldBlock e) {
      throw e;
    } catch (RuntimeException | Error e) {
      releaseNow();
      throw e;
    }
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

  void refuse(Failure failure) {
    wire.replies().add(refusal(failure));
    release();
  }

  private Outbound refusal(Failure failure) {
    return wantsAnswer
        ? new Outbound.Refused(commandId, failure)
        : new Outbound.Unanswered(failure);
  }

  private void release() {
    wire.replies().afterEarlier(this::releaseNow);
  }

  /** Gives back the memory of a request that gets no answer. */
  void releaseNow() {
    if (heapBytes > 0) {
      wire.inbound().releaseUnannounced(heapBytes, isMessage);
      heapBytes = 0;
    }
  }
}
