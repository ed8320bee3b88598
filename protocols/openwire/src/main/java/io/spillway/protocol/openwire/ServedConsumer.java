package io.spillway.protocol.openwire;

import io.spillway.link.AssignedConsumer;
import io.spillway.link.AssignedConsumer.Assignment;
import io.spillway.link.AssignedConsumer.Ids;
import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.HostSession;
import io.spillway.link.Seen;
import io.spillway.link.SessionLink.Acknowledgement;
import io.spillway.message.EncodedMessage;
import io.spillway.protocol.InlineBodies;
import io.spillway.protocol.openwire.codec.Failure;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.MessageAck;
import org.jspecify.annotations.Nullable;

/**
 * One consumer. It is sent messages until as many as its prefetch are unseen, or with no prefetch,
 * one for each pull. Owned by the client's executor.
 */
final class ServedConsumer extends Receiver {
  private static final long RETRY_MILLIS = 1000;

  private final Login login;
  private final AssignedConsumer source;
  private final Acknowledgements acknowledgements;
  private @Nullable Pull pull;
  private @Nullable Pull lastPull;
  private boolean waitsForClient;
  private boolean failing;

  /** A {@code receive} that is waiting. */
  private static final class Pull {
    final long startedNanos = System.nanoTime();
    final long timeoutMillis;
    boolean isOver;
    long answerId;
    @Nullable Future<?> timer;

    Pull(long timeoutMillis) {
      this.timeoutMillis = timeoutMillis;
    }

    /** Returns what is left of its timeout, in the same form. */
    long timeoutLeft() {
      long left = timeoutMillis - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startedNanos);
      return timeoutMillis == 0 ? 0 : (left > 0 ? left : -1);
    }
  }

  ServedConsumer(Login login, Dispatcher dispatcher, ConsumerInfo info, HostSession host) {
    super(login, dispatcher, info);
    this.login = login;
    ConsumerSpec spec = ConsumerSpecs.of(info, login.server().broker().settings());
    this.source = host.openAssignedConsumer(spec, this::wake, login.state());
    boolean isDisposable =
        info.getDestination().isTopic()
            && !info.getDestination().isComposite()
            && !info.isDurable()
            && !info.getDestination().getPhysicalName().contains("::");
    this.acknowledgements = new Acknowledgements(login, source, isDisposable);
  }

  @Override
  boolean sendNext(LongPredicate admit) {
    waitsForClient = pull == null && source.unseenCount() >= prefetch();
    if (waitsForClient) {
      source.withdraw();
      return false;
    }
    Pull current = pull;
    boolean lastTry = current != null && current.isOver;

    Assignment next = source.next(!lastTry, admit);
    if (next != null) {
      EncodedMessage message = next.delivery().message();
      if (message.hasBodyPointer() && !InlineBodies.fits(message)) {
        passOver(next.id(), InlineBodies.tooLarge(message));
        return false;
      }
      if (current != null) {
        current.answerId = next.id();
      }
      return send(next);
    }
    if (lastTry && !waitsForRoom()) {
      endPull();
      sendEnd();
    }
    return false;
  }

  /** The client is not told, since pools close a connection whose listener gets an exception. */
  private void passOver(long id, BrokerException cause) {
    source.passOver(Ids.of(id), String.valueOf(cause.getMessage()));
    login.wire().socket().warn("A message could not be delivered to", cause);
    wake();
  }

  @Override
  void onSent() {
    failing = false;
    endPull();
  }

  @Override
  void onUnsent(long id, BrokerException failure) {
    if (failure.isAboutBody()) {
      passOver(id, failure);
    } else {
      source.release(Ids.of(id), Seen.NO);
      throw failure;
    }
  }

  /** Starts a pull, whose timeout is 0 to wait for ever, and negative not to wait at all. */
  void pull(long timeoutMillis) {
    endPull();
    var started = new Pull(timeoutMillis);
    lastPull = started;
    pull = started;
    started.isOver = timeoutMillis < 0;
    if (timeoutMillis > 0) {
      Runnable timeOut =
          () -> {
            started.isOver = true;
            wake();
          };
      started.timer = schedule(() -> login.executor().execute(timeOut), timeoutMillis);
    }
    wake();
  }

  private void endPull() {
    if (pull != null && pull.timer != null) {
      pull.timer.cancel(false);
    }
    pull = null;
  }

  private Future<?> schedule(Runnable task, long millis) {
    return login.wire().socket().loop().schedule(task, millis, TimeUnit.MILLISECONDS);
  }

  /**
   * No call of the application's can fail, so its listener is told, and the broker keeps trying.
   */
  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // A consumer that has closed ignores the wake-up.
  void onFailure(BrokerException failure) {
    source.withdraw();
    login.wire().socket().warn("A message could not be delivered to", failure);
    if (!failing) {
      failing = true;
      login.wire().socket().out().send(new Outbound.Unanswered(Failure.of(failure)));
    }
    if (pull != null && pull.isOver) {
      endPull();
      sendEnd();
    }
    schedule(this::wake, RETRY_MILLIS);
  }

  /** Applies an acknowledgement, as part of a transaction if it has one. */
  void acknowledge(MessageAck ack, @Nullable HostSession transaction) {
    login.wire().outbound().noteProgress();
    try {
      acknowledgements.apply(ack, transaction);
    } finally {
      if (waitsForClient && prefetch() > 0) {
        waitsForClient = false;
        wake();
      }
      pullAgainIfDropped(ack);
    }
  }

  /** A client that drops the answer to its pull goes on waiting, with no timeout of its own. */
  private void pullAgainIfDropped(MessageAck ack) {
    if (pull == null
        && lastPull != null
        && Acknowledgements.dropsRepeat(ack)
        && lastPull.answerId == ack.getLastMessageId().getBrokerSequenceId()) {
      pull(lastPull.timeoutLeft());
    }
  }

  Completion flushAccepted(Acknowledgement kind) {
    return source.flushAccepted(kind);
  }

  boolean holdsAny() {
    return source.unseenCount() > 0 || source.count(Ids.ALL) > 0;
  }

  @Override
  void withdraw() {
    source.withdraw();
  }

  @Override
  void stop() {
    endPull();
    super.stop();
  }

  @Override
  void close(long lastDeliveredId, boolean alone) {
    try {
      acknowledgements.noteLastDelivered(lastDeliveredId, alone);
    } finally {
      source.close();
    }
  }

  @Override
  void releaseAccounts() {
    acknowledgements.releaseAccounts();
  }
}
