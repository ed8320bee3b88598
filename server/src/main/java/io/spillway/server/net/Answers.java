package io.spillway.server.net;

import io.spillway.link.BrokerException;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import javax.transaction.xa.XAException;

/** Turns the outcome of a request into its answer. */
final class Answers {
  /** Handles a request, and puts its results in the reply. */
  interface Handler {
    void handle(FrameWriter reply) throws XAException;
  }

  private Answers() {}

  /** Runs a handler, and sends its reply or its refusal if the client wants one. */
  static void answer(ConnectionHandler handler, Frame request, Handler work) {
    FrameWriter answer = FrameWriter.answering(request, Op.REPLY);
    try {
      work.handle(answer);
    } catch (BrokerException | XAException e) {
      answer = refusal(request, e);
    }
    send(handler, request, answer);
  }

  static void refuse(ConnectionHandler handler, Frame request, BrokerException failure) {
    send(handler, request, refusal(request, failure));
  }

  private static void send(ConnectionHandler handler, Frame request, FrameWriter answer) {
    if (request.request() != 0 && !handler.hasHungUp()) {
      handler.out.send(answer);
    }
  }

  static FrameWriter refusal(Frame request, Exception failure) {
    return FrameWriter.answering(request, Op.FAILURE).putFailure(failure);
  }

  static BrokerException closed(String what) {
    return new BrokerException(BrokerException.Reason.ILLEGAL_STATE, "The " + what + " is closed.");
  }
}
