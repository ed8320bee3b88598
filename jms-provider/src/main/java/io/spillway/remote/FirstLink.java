package io.spillway.remote;

import io.spillway.link.BrokerException;
import io.spillway.link.Uninterruptibly;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes several attempts at the link of a connection that does not fail over afterwards. */
final class FirstLink implements Reconnection.Caller {
  private final Consumer<BrokerException> onFailure;
  private @Nullable RemoteLink adopted;

  private FirstLink(Consumer<BrokerException> onFailure) {
    this.onFailure = onFailure;
  }

  static RemoteLink open(Reconnection reconnection, Consumer<BrokerException> onFailure) {
    var first = new FirstLink(onFailure);
    reconnection.runFirst(first);
    return Objects.requireNonNull(first.adopted);
  }

  @Override
  public void onLoss(RemoteLink link, BrokerException why) {
    onFailure.accept(why);
  }

  @Override
  public void adopt(RemoteLink link) {
    adopted = link;
  }

  @Override
  public synchronized boolean pause(long nanos) {
    Uninterruptibly.await(this, () -> false, nanos);
    return !Thread.currentThread().isInterrupted();
  }
}
