package io.spillway.protocol;

import io.spillway.config.Units;
import io.spillway.link.BrokerException;
import io.spillway.link.HeapAccount;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/**
 * The heap that one connection's sessions, consumers, selectors and temporary destinations take in
 * the broker. A connection may have three quarters of the listener's budget for those, so that a
 * client that leaks them leaves room for others. Safe for several threads.
 */
public final class StateAccount implements HeapAccount {
  public static final int SESSION_BYTES = 2 << 10;
  public static final int CONSUMER_BYTES = 1 << 10;
  public static final int TEMPORARY_BYTES = 4 << 10;
  static final long LIMIT_BYTES = Runtime.getRuntime().maxMemory() / 8;

  private final ByteBudget shared;
  private final ByteBudget own = new ByteBudget(LIMIT_BYTES / 4 * 3);
  private final Semaphore sessionSlots;
  private final int maxSessions;

  StateAccount(ByteBudget shared, Semaphore sessionSlots, int maxSessions) {
    this.shared = shared;
    this.sessionSlots = sessionSlots;
    this.maxSessions = maxSessions;
  }

  @Override
  public void charge(long bytes) {
    if (!own.tryAcquire(bytes)) {
      throw noRoom("This connection's", "three quarters of ");
    }
    if (!shared.tryAcquire(bytes)) {
      own.release(bytes);
      throw noRoom("The clients'", "");
    }
  }

  /** Opens something if there is room for it, which is then taken until {@link #release}. */
  public <T> T open(long bytes, Supplier<T> opener) {
    charge(bytes);
    try {
      return opener.get();
    } catch (RuntimeException e) {
      release(bytes);
      throw e;
    }
  }

  @Override
  public void release(long bytes) {
    own.release(bytes);
    shared.release(bytes);
  }

  /**
   * As {@link #open}, for a session or a consumer, which also counts against {@code maxSessions}.
   */
  public <T> T openCounted(long bytes, Supplier<T> opener) {
    if (!sessionSlots.tryAcquire()) {
      throw new BrokerException(
          BrokerException.Reason.NO_ROOM,
          "The broker has as many sessions and consumers as it may (maxSessions="
              + maxSessions
              + ").");
    }
    try {
      return open(bytes, opener);
    } catch (RuntimeException e) {
      sessionSlots.release();
      throw e;
    }
  }

  public void releaseCounted(long bytes) {
    release(bytes);
    sessionSlots.release();
  }

  private static BrokerException noRoom(String whose, String share) {
    return new BrokerException(
        BrokerException.Reason.NO_ROOM,
        "%s sessions, consumers, selectors and temporary destinations take all that they may of the broker's heap (%s%s, an eighth of -Xmx). A wildcard counts as a consumer of each of its queues. Close some, or give the broker more heap."
            .formatted(whose, share, Units.formatSize(LIMIT_BYTES)));
  }
}
