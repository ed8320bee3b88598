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
  static void answer(Peer peer, Frame request, Handler handler) {
    FrameWriter answer = FrameWriter.answering(request, Op.REPLY);
    try {
      handler.handle(answer);
    } catch (BrokerException | XAException e) {
      answer = refusal(request, e);
    }
    send(peer, request, answer);
  }

  static void refuse(Peer peer, Frame request, BrokerException failure) {
    send(peer, request, refusal(request, failure));
  }

  private static void send(Peer peer, Frame request, FrameWriter answer) {
    if (request.request() != 0 && !peer.hasHungUp()) {
      peer.out.send(answer);
    }
  }

  static FrameWriter refusal(Frame request, Exception failure) {
    return FrameWriter.answering(request, Op.FAILURE).putFailure(failure);
  }

  static BrokerException closed(String what) {
    return new BrokerException(BrokerException.Reason.ILLEGAL_STATE, "The " + what + " is closed.");
  }
}
