package io.spillway.remote;

import io.spillway.link.BrokerException;
import io.spillway.link.ConsumerLink;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.Delivery;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A consumer that is reopened on each new link. While disconnected, it returns no messages. */
final class FailoverConsumer implements ConsumerLink {
  /** How long {@link #ask} waits for a reconnection before it reports an empty queue. */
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
  public @Nullable Delivery poll(boolean wantsWakeUp) {
    return take(remote, false);
  }

  @Override
  public @Nullable Delivery ask() {
    while (true) {
      RemoteConsumer asked = remote;
      Delivery delivery = take(asked, true);
      if (delivery != null || !asked.session().isLost() || !session.awaitLink(ASK_NANOS)) {
        return delivery;
      }
    }
  }

  private @Nullable Delivery take(RemoteConsumer from, boolean ask) {
    session.checkBranch();
    try {
      Delivery delivery;
      do {
        delivery = ask ? from.ask() : from.poll(true);
      } while (delivery != null && !session.admit(from.session(), delivery));
      return delivery;
    } catch (BrokerException e) {
      ClientTransport.rethrowUnlessConnectionLoss(e);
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
    ClientTransport.runUnlessLost(remote::close);
  }
}
