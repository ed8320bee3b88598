package io.spillway.remote;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.link.SessionProgress;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.wire.Protocol;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A failover session's sends outside a transaction. Each has a number, and is kept until it has
 * been answered. A new link's ledger says which took effect, and only the others are sent again.
 *
 * <p>Its monitor is held while sending, which keeps the order.
 */
final class Resender {
  static final String OTHER_STORE = "The broker that has taken over has other data.";
  static final String FORGOTTEN = "The broker no longer remembers how far this session had come.";

  private final Supplier<RemoteSession> current;
  private final Queue<Send> unanswered = new ConcurrentLinkedQueue<>();
  private RemoteSession sentOn;
  private long lastNumber;

  private final class Send implements Completion {
    final long number = ++lastNumber;
    final Address destination;
    final EncodedMessage message;
    volatile Completion attempt = Completion.DONE;

    /** Whether its attempt is its last word. */
    volatile boolean decided;

    Send(Address destination, EncodedMessage message) {
      this.destination = destination;
      this.message = message;
    }

    void transmit(RemoteSession session) {
      try {
        attempt = session.send(destination, message, number);
      } catch (BrokerException e) {
        attempt = failing(e);
        if (!ClientTransport.isLoss(e)) {
          markDecided();
        }
      }
    }

    /**
     * Waits for this attempt, and tells whether the link lasted. A streamed one stays undecided.
     */
    boolean awaitAttempt() {
      try {
        attempt.await();
        if (message.persistent() || message.size() > Protocol.SMALL_PAYLOAD_BYTES) {
          markDecided();
        }
        return true;
      } catch (BrokerException e) {
        if (!ClientTransport.isLoss(e)) {
          markDecided();
        }
        return !ClientTransport.isLoss(e);
      }
    }

    void decide(Completion outcome) {
      attempt = outcome;
      markDecided();
    }

    /** Frees the message at once, since a streamed send ahead of it may wait long for credit. */
    private void markDecided() {
      if (!decided) {
        decided = true;
        unanswered.remove(this);
      }
    }

    @Override
    public void await() {
      while (!awaitAttempt()) {
        resumeFor(this);
      }
      if (decided) {
        attempt.await();
      }
    }
  }

  Resender(RemoteSession first, Supplier<RemoteSession> current) {
    this.sentOn = first;
    this.current = current;
  }

  synchronized Completion send(Address destination, EncodedMessage message) {
    RemoteSession session = resume();
    for (Send oldest = unanswered.peek();
        oldest != null && isCredited(oldest);
        oldest = unanswered.peek()) {
      unanswered.remove(oldest);
    }
    var send = new Send(destination, message);
    unanswered.add(send);
    send.transmit(session);
    if (send.decided) {
      send.await(); // A refusal comes from the call itself, as it does in process.
    }
    return send;
  }

  private boolean isCredited(Send send) {
    return !send.message.persistent() && send.number <= sentOn.sender.creditedNumber();
  }

  private synchronized void resumeFor(@Nullable Send waiter) {
    try {
      if (waiter == null || !waiter.decided) {
        resume();
      }
    } catch (BrokerException e) {
      if (waiter != null) {
        waiter.decide(failing(unknown(String.valueOf(e.getMessage()))));
      }
    }
  }

  /** Sends again what nobody is waiting for. */
  void resumeInBackground() {
    if (!unanswered.isEmpty()) {
      NetworkThreads.run(() -> resumeFor(null));
    }
  }

  /** Has what is left sent, if there is a link to send it on. */
  void finish() {
    if (!unanswered.isEmpty()) {
      resumeFor(null);
    }
  }

  /** Returns a session that has been given all that is unanswered. */
  private RemoteSession resume() {
    RemoteSession next;
    try {
      next = current.get();
    } catch (BrokerException e) {
      // All at once, or each would wait out the timeout in turn.
      forEachUndecided(send -> send.decide(failing(unknown(String.valueOf(e.getMessage())))));
      throw e;
    }
    RemoteSession lost = sentOn;
    if (!next.equals(lost)) {
      sentOn = next;
      forEachUndecided(send -> resolve(send, lost, next));
    }
    return next;
  }

  private void forEachUndecided(Consumer<Send> action) {
    for (Send send : unanswered) {
      send.awaitAttempt(); // Its link has ended, so this only collects any answer that came.
      if (!send.decided) {
        action.accept(send);
      }
    }
  }

  private static void resolve(Send send, RemoteSession lost, RemoteSession next) {
    SessionProgress progress = next.inherited;
    if (!send.message.persistent() && !next.hasRunOf(lost)) {
      send.decide(Completion.DONE); // It may have been delivered, and at most once is the promise.
    } else if (!next.hasStoreOf(lost)) {
      send.decide(failing(unknown(OTHER_STORE)));
    } else if (next.isForgottenSince(lost)) {
      send.decide(failing(unknown(FORGOTTEN)));
    } else if (send.number <= progress.failed()) {
      send.decide(failing(unknown("The broker refused this send or a later one.")));
    } else if (send.number <= progress.done()) {
      send.decide(Completion.DONE);
    } else {
      send.transmit(next);
    }
  }

  private static Completion failing(BrokerException failure) {
    return () -> {
      throw failure;
    };
  }

  static BrokerException unknown(String why) {
    return new BrokerException(
        BrokerException.Reason.OUTCOME_UNKNOWN,
        "The connection was lost, and it is not known whether this took effect. " + why);
  }
}
