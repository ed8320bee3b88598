package io.spillway.server.net;

import io.spillway.broker.Broker;
import io.spillway.config.ListenerSettings;
import io.spillway.config.Units;
import io.spillway.link.BrokerException;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/**
 * What all of a listener's connections share. The budget for bytes in flight is split by kind, so
 * that sends which wait for room never keep out the acknowledgements and deliveries that make some,
 * and large messages do not hold up small ones.
 */
final class ListenerResources {
  private static final int MAX_WAITING = 4096;

  final Broker broker;
  final ListenerSettings settings;
  final Workers workers;
  final boolean queuesHaveLimits;
  final UUID runId = UUID.randomUUID();
  final Map<UUID, ServedConnection> byToken = new ConcurrentHashMap<>();

  /** The connections with a client id whose link has ended, and which are not yet closed. */
  final Map<String, ServedConnection> awaitedByClientId = new ConcurrentHashMap<>();

  final ByteBudget clientState = new ByteBudget(StateAccount.LIMIT_BYTES);
  final ByteBudget requests;
  final ByteBudget smallSends;
  final ByteBudget largeSends;
  final ByteBudget smallLoans;
  final ByteBudget largeLoans;
  final ByteBudget adminAnswers;
  private final Semaphore places;
  private final Semaphore waiting = new Semaphore(MAX_WAITING);

  ListenerResources(Broker broker, ListenerSettings settings, Workers workers) {
    this.broker = broker;
    this.settings = settings;
    this.workers = workers;
    this.queuesHaveLimits = broker.settings().limitsAnyDestination();
    long eighth = settings.networkMemory() / 8;
    this.requests = new ByteBudget(eighth);
    this.smallSends = new ByteBudget(2 * eighth);
    this.largeSends = new ByteBudget(2 * eighth);
    this.smallLoans = new ByteBudget(eighth);
    this.largeLoans = new ByteBudget(eighth * 3 / 2);
    this.adminAnswers = new ByteBudget(eighth / 2);
    this.places = new Semaphore(settings.maxSessions());
  }

  /** Waits on a worker for part of a budget, for as long as others keep giving theirs back. */
  void acquire(ByteBudget budget, long bytes) {
    Duration timeout = broker.settings().sendTimeout();
    if (!waiting.tryAcquire()) {
      throw noRoom(MAX_WAITING + " other calls are waiting for room already");
    }
    try {
      if (!budget.acquireWhileMoving(bytes, timeout)) {
        throw noRoom("no room came free within sendTimeout=" + Units.formatDuration(timeout));
      }
    } finally {
      waiting.release();
    }
  }

  private BrokerException noRoom(String why) {
    return new BrokerException(
        BrokerException.Reason.NO_ROOM,
        "The broker has as many bytes in flight as it may (networkMemory=%s), and %s."
            .formatted(Units.formatSize(settings.networkMemory()), why));
  }

  /** Opens a session or a consumer, if there is a place for one. */
  <T> T inPlace(Supplier<T> opener) {
    if (!places.tryAcquire()) {
      throw new BrokerException(
          BrokerException.Reason.NO_ROOM,
          "The broker has as many sessions and consumers as it may (maxSessions="
              + settings.maxSessions()
              + ").");
    }
    try {
      return opener.get();
    } catch (RuntimeException e) {
      leavePlace();
      throw e;
    }
  }

  void leavePlace() {
    places.release();
  }
}
