package io.spillway.protocol.openwire;

import io.spillway.config.NameOptions;
import io.spillway.link.AssignedConsumer;
import io.spillway.link.AssignedConsumer.Assignment;
import io.spillway.link.AssignedConsumer.Ids;
import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.HostSession;
import io.spillway.link.Seen;
import io.spillway.link.SessionLink.Acknowledgement;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.protocol.InlineBodies;
import io.spillway.protocol.openwire.codec.Failure;
import io.spillway.protocol.openwire.message.Destinations;
import java.util.StringJoiner;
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
  private boolean waitsForClient;
  private boolean failing;

  /** A {@code receive} that is waiting. */
  private static final class Pull {
    boolean isOver;
    @Nullable Future<?> timer;
  }

  ServedConsumer(Login login, Dispatcher dispatcher, ConsumerInfo info, HostSession host) {
    super(login, dispatcher, info);
    this.login = login;
    this.source = host.openAssignedConsumer(specOf(info), this::wake, login.state());
    boolean isDisposable =
        info.getDestination().isTopic()
            && !info.getDestination().isComposite()
            && !info.isDurable()
            && !info.getDestination().getPhysicalName().contains("::");
    this.acknowledgements = new Acknowledgements(login, source, isDisposable);
  }

  /**
   * The client has taken the options off the destination's name, and the broker reads them there.
   */
  private static ConsumerSpec specOf(ConsumerInfo info) {
    Address address = Destinations.addressOf(info.getDestination());
    var options = new StringJoiner("&", "?", "").setEmptyValue("");
    if (info.isExclusive() && address.isQueue()) {
      options.add("exclusive=true");
    }
    if (info.getPriority() != 0) {
      options.add(NameOptions.PRIORITY + "=" + info.getPriority());
    }
    if (info.isRetroactive()) {
      options.add(NameOptions.RETROACTIVE + "=true");
    }
    Address source =
        address.isTemporary() ? address : new Address(address.kind(), address.name() + options);
    String name = address.isQueue() ? null : info.getSubscriptionName();
    String selector =
        info.getSelector() == null || info.getSelector().isBlank() ? null : info.getSelector();
    return new ConsumerSpec(
        source, selector, info.isNoLocal() && !address.isQueue(), name, name != null, false);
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
      return send(next.delivery(), next.id());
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
    var started = new Pull();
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
