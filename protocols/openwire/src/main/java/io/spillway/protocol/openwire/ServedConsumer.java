package io.spillway.protocol.openwire;

import io.spillway.link.AssignedConsumer.Assignment;
import io.spillway.link.AssignedConsumer.Ids;
import io.spillway.link.BrokerException;
import io.spillway.link.HostSession;
import io.spillway.protocol.foreign.ForeignConsumer;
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
final class ServedConsumer extends ForeignConsumer {
  private final Login login;
  private final DispatchWriter writer;
  private final Acknowledgements acknowledgements;
  private @Nullable Pull pull;
  private @Nullable Pull lastPull;
  private boolean waitsForClient;
  private int prefetch;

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

  ServedConsumer(Login login, DispatchWriter writer, ConsumerInfo info, HostSession host) {
    super(login, writer, host, ConsumerSpecs.of(info, login.host().broker().settings()));
    this.login = login;
    this.writer = writer;
    this.prefetch = Math.max(0, info.getPrefetchSize());
    boolean isDisposable =
        info.getDestination().isTopic()
            && !info.getDestination().isComposite()
            && !info.isDurable()
            && !info.getDestination().getPhysicalName().contains("::");
    this.acknowledgements = new Acknowledgements(login, source(), isDisposable);
  }

  @Override
  protected boolean sendNext(LongPredicate admit) {
    waitsForClient = pull == null && source().unseenCount() >= prefetch;
    if (waitsForClient) {
      source().withdraw();
      return false;
    }
    Pull current = pull;
    boolean lastTry = current != null && current.isOver;

    Assignment next = source().next(!lastTry, admit);
    if (next != null) {
      if (passOverIfTooLarge(next)) {
        return false;
      }
      if (current != null) {
        current.answerId = next.id();
      }
      return send(next);
    }
    if (lastTry && !waitsForRoom()) {
      endPull();
      writer.sendEnd();
    }
    return false;
  }

  @Override
  protected void onSent(Assignment assignment) {
    super.onSent(assignment);
    endPull();
  }

  void setPrefetch(int messages) {
    prefetch = Math.max(0, messages);
    wake();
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

  @Override
  protected void report(BrokerException failure) {
    writer.sendFailure(failure);
  }

  @Override
  protected void onFailure(BrokerException failure) {
    super.onFailure(failure);
    if (pull != null && pull.isOver) {
      endPull();
      writer.sendEnd();
    }
  }

  /** Applies an acknowledgement, as part of a transaction if it has one. */
  void acknowledge(MessageAck ack, @Nullable HostSession transaction) {
    login.wire().outbound().noteProgress();
    try {
      acknowledgements.apply(ack, transaction);
    } finally {
      if (waitsForClient && prefetch > 0) {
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

  boolean holdsAny() {
    return source().unseenCount() > 0 || source().count(Ids.ALL) > 0;
  }

  @Override
  public void stop() {
    endPull();
    super.stop();
  }

  /**
   * Closes it for its client.
   *
   * @param lastDeliveredId the last message that the application was given, as the client says
   * @param alone false if that is the last of several consumers that close together
   */
  void close(long lastDeliveredId, boolean alone) {
    try {
      acknowledgements.noteLastDelivered(lastDeliveredId, alone);
    } finally {
      source().close();
    }
  }

  void releaseAccounts() {
    acknowledgements.releaseAccounts();
  }
}
