package io.spillway.server.net;

import io.spillway.config.Units;
import io.spillway.link.BrokerException;
import io.spillway.selector.Selector;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The heap that one connection's sessions, consumers, selectors and temporary destinations take in
 * the broker. It may have three quarters of the listener's budget for those, so that a client that
 * leaks them leaves room for others. Safe for several threads.
 */
final class StateAccount {
  static final long LIMIT_BYTES = Runtime.getRuntime().maxMemory() / 8;
  static final int SESSION_BYTES = 2 << 10;
  static final int CONSUMER_BYTES = 1 << 10;
  static final int TEMPORARY_BYTES = 4 << 10;

  private final ByteBudget shared;
  private final ByteBudget own = new ByteBudget(LIMIT_BYTES / 4 * 3);

  StateAccount(ListenerResources resources) {
    this.shared = resources.clientState;
  }

  static long costOf(@Nullable String selector) {
    return selector == null ? 0 : Selector.heapBytes(selector);
  }

  /** Opens something if there is room for it, which is then taken until {@link #release}. */
  <T> T open(long bytes, Supplier<T> opener) {
    if (!own.tryAcquire(bytes)) {
      throw noRoom("This connection's", "three quarters of ");
    }
    if (!shared.tryAcquire(bytes)) {
      own.release(bytes);
      throw noRoom("The clients'", "");
    }
    try {
      return opener.get();
    } catch (RuntimeException e) {
      release(bytes);
      throw e;
    }
  }

  void release(long bytes) {
    own.release(bytes);
    shared.release(bytes);
  }

  private static BrokerException noRoom(String whose, String share) {
    return new BrokerException(
        BrokerException.Reason.NO_ROOM,
        "%s sessions, consumers, selectors and temporary destinations take all that they may of the broker's heap (%s%s, an eighth of -Xmx). Close some, or give the broker more heap."
            .formatted(whose, share, Units.formatSize(LIMIT_BYTES)));
  }
}
