package io.spillway.simulation;

import io.spillway.broker.Broker;
import io.spillway.link.Completion;
import io.spillway.link.HostLink;
import io.spillway.link.HostSession;
import io.spillway.link.SessionLink;
import io.spillway.message.EncodedMessage;
import java.util.UUID;

/**
 * A client that outlives each broker process, and asks the next what became of its last send. The
 * answer must agree with the queue, or a real client would lose that message or double it.
 */
final class FailoverClient {
  private static final UUID ID = new UUID(1, 2);

  private Broker broker;
  private HostLink link;
  private HostSession session;
  private long lastNumber;
  private Outcome lastOutcome = new Outcome();
  private long lastKept;

  /** Turns to a new process, whose audit has settled the last send. It connects when it sends. */
  void follow(Broker next) {
    broker = next;
    link = null;
  }

  /** Sends a persistent message. The caller must wait for it before it sends another. */
  Completion send(EncodedMessage message, Outcome outcome) {
    if (lastOutcome.isCertain()) {
      lastKept = lastNumber;
    }
    if (link == null) {
      var opened = (HostLink) broker.connect(null, null, e -> {});
      session = opened.openSession(SessionLink.Mode.DIRECT, ID);
      link = opened;
      long done = session.progress().done();
      Model.require(done == lastKept, "The ledger ends at send %s, and not %s", done, lastKept);
    }
    lastOutcome = outcome;
    return session.send(message.destination(), message, ++lastNumber);
  }

  /** Goes without a word, since a session that is closed in order is forgotten. */
  void leave() {
    if (link != null) {
      link.closeLost();
    }
  }
}
