package io.spillway.remote;

import io.spillway.link.BrokerException;
import io.spillway.link.Uninterruptibly;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Retries the first connection attempt, for a URL that does not fail over afterwards. */
final class InitialConnect implements Reconnection.Caller {
  private final Consumer<BrokerException> onFailure;
  private @Nullable RemoteLink connected;

  private InitialConnect(Consumer<BrokerException> onFailure) {
    this.onFailure = onFailure;
  }

  static RemoteLink open(Reconnection reconnection, Consumer<BrokerException> onFailure) {
    var initial = new InitialConnect(onFailure);
    reconnection.connect(initial);
    return Objects.requireNonNull(initial.connected);
  }

  @Override
  public void onLoss(RemoteLink link, BrokerException why) {
    onFailure.accept(why);
  }

  @Override
  public void activate(RemoteLink link) {
    connected = link;
  }

  @Override
  public synchronized boolean pause(long nanos) {
    Uninterruptibly.await(this, () -> false, nanos);
    return !Thread.currentThread().isInterrupted();
  }
}
