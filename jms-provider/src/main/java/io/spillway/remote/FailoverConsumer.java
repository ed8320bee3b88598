package io.spillway.remote;

import io.spillway.link.BrokerException;
import io.spillway.link.ConsumerLink;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.Delivery;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A consumer that is opened again on each new link. While there is none, it has no messages. */
final class FailoverConsumer implements ConsumerLink {
  /** How long to wait for a link, rather than call a queue empty without having asked. */
  private static final long ASK_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final FailoverSession session;
  private final ConsumerSpec spec;
  private final Runnable onReady;
  private volatile RemoteConsumer remote;
  private volatile boolean closed;

  FailoverConsumer(
      FailoverSession session, RemoteSession first, ConsumerSpec spec, Runnable onReady) {
    this.session = session;
    this.spec = spec;
    this.onReady = onReady;
    this.remote = first.openConsumer(spec, onReady);
  }

  void restoreOn(RemoteSession next) {
    remote = next.openConsumer(spec, onReady);
    if (closed) {
      remote.close();
    }
  }

  void wake() {
    onReady.run();
  }

  @Override
  public @Nullable Delivery poll(boolean standBy) {
    return take(remote, from -> from.poll(standBy));
  }

  @Override
  public @Nullable Delivery ask() {
    while (true) {
      RemoteConsumer asked = remote;
      Delivery delivery = take(asked, RemoteConsumer::ask);
      if (delivery != null || !asked.session.line.hasEnded() || !session.awaitLink(ASK_NANOS)) {
        return delivery;
      }
    }
  }

  private @Nullable Delivery take(
      RemoteConsumer from, Function<RemoteConsumer, @Nullable Delivery> how) {
    session.checkBranch();
    try {
      Delivery delivery = how.apply(from);
      while (delivery != null && !session.admit(from.session, delivery)) {
        delivery = how.apply(from);
      }
      return delivery;
    } catch (BrokerException e) {
      ClientTransport.throwUnlessLoss(e);
      return null;
    }
  }

  @Override
  public void withdraw() {
    remote.withdraw();
  }

  @Override
  public void close() {
    closed = true;
    session.forget(this);
    ClientTransport.unlessLost(remote::close);
  }
}
