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
 * Resends a failover session's non-transacted messages after a reconnection. Each send has a
 * number, and is kept until the broker confirms it. On a new link the broker's session ledger says
 * which numbers took effect, and only the others are sent again.
 *
 * <p>The monitor is held while sending, which keeps messages in order.
 */
final class Resender {

  private final Supplier<RemoteSession> current;
  private final Queue<Send> unconfirmed = new ConcurrentLinkedQueue<>();
  private RemoteSession sentOn;
  private long lastNumber;

  private final class Send implements Completion {
    final long number = ++lastNumber;
    final Address destination;
    final EncodedMessage message;
    volatile Completion attempt = Completion.DONE;

    /** True once the outcome is final and no resend will happen. */
    volatile boolean isFinal;

    Send(Address destination, EncodedMessage message) {
      this.destination = destination;
      this.message = message;
    }

    void transmit(RemoteSession session) {
      try {
        attempt = session.send(destination, message, number);
      } catch (BrokerException e) {
        attempt = failing(e);
        if (!ClientTransport.isConnectionLoss(e)) {
          markFinal();
        }
      }
    }

    /** Returns false if the connection was lost. A streamed send has no reply, so stays pending. */
    boolean awaitAttempt() {
      try {
        attempt.await();
        if (message.persistent()
            || message.hasBodyPointer()
            || message.size() > Protocol.SMALL_PAYLOAD_BYTES) {
          markFinal();
        }
        return true;
      } catch (BrokerException e) {
        boolean refused = !ClientTransport.isConnectionLoss(e);
        if (refused) {
          markFinal();
        }
        return refused;
      }
    }

    void complete(Completion outcome) {
      attempt = outcome;
      markFinal();
    }

    /** Frees the message at once, since an earlier streamed send may stay unconfirmed for long. */
    private void markFinal() {
      if (!isFinal) {
        isFinal = true;
        unconfirmed.remove(this);
      }
    }

    @Override
    public void await() {
      while (!awaitAttempt()) {
        resumeFor(this);
      }
      if (isFinal) {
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
    for (Send oldest = unconfirmed.peek();
        oldest != null && isCredited(oldest);
        oldest = unconfirmed.peek()) {
      unconfirmed.remove(oldest);
    }
    var send = new Send(destination, message);
    unconfirmed.add(send);
    send.transmit(session);
    if (send.isFinal) {
      send.await(); // A refusal is thrown by the call itself, as with an embedded broker.
    }
    return send;
  }

  private boolean isCredited(Send send) {
    return !send.message.persistent() && send.number <= sentOn.creditedNumber();
  }

  private synchronized void resumeFor(@Nullable Send waiter) {
    try {
      if (waiter == null || !waiter.isFinal) {
        resume();
      }
    } catch (BrokerException e) {
      if (waiter != null) {
        waiter.complete(failing(unknown(String.valueOf(e.getMessage()))));
      }
    }
  }

  /** Resends the messages that no application thread is waiting for. */
  void resumeInBackground() {
    if (!unconfirmed.isEmpty()) {
      NetworkThreads.run(() -> resumeFor(null));
    }
  }

  /** Resends what is still unconfirmed, before the session closes. */
  void finish() {
    if (!unconfirmed.isEmpty()) {
      resumeFor(null);
    }
  }

  /** Returns the current session, after resending to it whatever is unconfirmed. */
  private RemoteSession resume() {
    RemoteSession next;
    try {
      next = current.get();
    } catch (BrokerException e) {
      // Fail them all now, or each would wait for the whole timeout in turn.
      forEachPending(send -> send.complete(failing(unknown(String.valueOf(e.getMessage())))));
      throw e;
    }
    RemoteSession lost = sentOn;
    if (!next.equals(lost)) {
      sentOn = next;
      forEachPending(send -> resolve(send, lost, next));
    }
    return next;
  }

  private void forEachPending(Consumer<Send> action) {
    for (Send send : unconfirmed) {
      send.awaitAttempt(); // The link has ended, so this only collects a reply that has arrived.
      if (!send.isFinal) {
        action.accept(send);
      }
    }
  }

  private static void resolve(Send send, RemoteSession lost, RemoteSession next) {
    SessionProgress progress = next.earlierProgress();
    String whyUnknown = next.whyProgressIsUnknown(lost);
    if (!send.message.persistent() && !next.hasRunOf(lost)) {
      // The message may have been delivered, and non-persistent means at most once.
      send.complete(Completion.DONE);
    } else if (whyUnknown != null) {
      send.complete(failing(unknown(whyUnknown)));
    } else if (send.number <= progress.failed()) {
      send.complete(failing(unknown("The broker refused this send or a later one.")));
    } else if (send.number <= progress.done()) {
      send.complete(Completion.DONE);
    } else if (send.message.hasBodyPointer()) {
      send.complete(
          failing(
              new BrokerException(
                  BrokerException.Reason.UNAVAILABLE,
                  "The connection was lost, and with it a streamed body. The message was not sent.")));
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
