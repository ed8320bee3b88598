package io.spillway.protocol;

import static java.util.Objects.requireNonNull;

import io.spillway.config.ListenerSettings;
import io.spillway.config.Units;
import io.spillway.link.BrokerException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/**
 * The budgets that all of a listener's connections share. {@code networkMemory} is split by kind,
 * so that sends which wait for room never keep out the acknowledgements and deliveries that make
 * some, and large messages do not hold up small ones.
 */
public final class ListenerResources {
  private static final int MAX_WAITING = 4096;

  /** The kinds of bytes in flight, with the sixteenths of {@code networkMemory} that each has. */
  public enum Share {
    REQUESTS(2),
    SMALL_SENDS(4),
    LARGE_SENDS(4),
    SMALL_DELIVERIES(2),
    LARGE_DELIVERIES(3),
    ADMIN_ANSWERS(1);

    private final int sixteenths;

    Share(int sixteenths) {
      this.sixteenths = sixteenths;
    }
  }

  private final ListenerSettings settings;
  private final Duration sendTimeout;
  private final Map<Share, ByteBudget> budgets = new EnumMap<>(Share.class);
  private final ByteBudget clientState = new ByteBudget(StateAccount.LIMIT_BYTES);
  private final Semaphore sessionSlots;
  private final Semaphore waiting = new Semaphore(MAX_WAITING);

  ListenerResources(ListenerSettings settings, Duration sendTimeout) {
    this.settings = settings;
    this.sendTimeout = sendTimeout;
    for (Share share : Share.values()) {
      budgets.put(share, new ByteBudget(settings.networkMemory() / 16 * share.sixteenths));
    }
    this.sessionSlots = new Semaphore(settings.maxSessions());
  }

  public ListenerSettings settings() {
    return settings;
  }

  public ByteBudget budget(Share share) {
    return requireNonNull(budgets.get(share));
  }

  /** Opens the account of a new connection. */
  public StateAccount newStateAccount() {
    return new StateAccount(clientState, sessionSlots, settings.maxSessions());
  }

  /** Takes part of a budget, waiting for as long as others keep giving theirs back. */
  public CompletableFuture<Void> acquire(ByteBudget budget, long bytes) {
    if (!waiting.tryAcquire()) {
      return CompletableFuture.failedFuture(
          noRoom(MAX_WAITING + " other calls are waiting for room already"));
    }
    return budget
        .acquireWhileMoving(bytes, sendTimeout)
        .thenAccept(
            granted -> {
              waiting.release();
              if (!granted) {
                throw noRoom(
                    "no room came free within sendTimeout=" + Units.formatDuration(sendTimeout));
              }
            });
  }

  private BrokerException noRoom(String why) {
    return new BrokerException(
        BrokerException.Reason.NO_ROOM,
        "The broker has as many bytes in flight as it may (networkMemory=%s), and %s."
            .formatted(Units.formatSize(settings.networkMemory()), why));
  }
}
