package io.spillway.remote;

import static java.util.Objects.requireNonNull;

import io.spillway.config.ClientSettings;
import io.spillway.config.Units;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerLink;
import io.spillway.link.SessionLink;
import io.spillway.link.Uninterruptibly;
import io.spillway.link.XaLink;
import io.spillway.message.Address;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A connection that outlives its sockets. It notes what has been set up, and sets that up again on
 * each new link before any call may use it. Guarded by its monitor, which no call is made under.
 */
final class FailoverLink implements BrokerLink, Reconnection.Caller {
  private static final Logger LOG = LoggerFactory.getLogger(FailoverLink.class);

  final RecentAcknowledgements recent = new RecentAcknowledgements();

  private final Reconnection reconnection;
  private final Consumer<BrokerException> onFailure;
  private final Set<FailoverSession> sessions = new LinkedHashSet<>();
  private final Map<Address, Long> temporaries = new HashMap<>();
  private final AtomicLong lastTemporary = new AtomicLong();
  private @Nullable ClientSettings settings;
  private @Nullable String clientId;
  private @Nullable Boolean started;
  private @Nullable RemoteLink current;
  private @Nullable BrokerException end;

  private FailoverLink(Reconnection reconnection, Consumer<BrokerException> onFailure) {
    this.reconnection = reconnection;
    this.onFailure = onFailure;
  }

  static FailoverLink open(Reconnection reconnection, Consumer<BrokerException> onFailure) {
    var link = new FailoverLink(reconnection, onFailure);
    reconnection.runFirst(link);
    return link;
  }

  @Override
  public void onLoss(RemoteLink link, BrokerException why) {
    synchronized (this) {
      if (!link.equals(current) || end != null) {
        return;
      }
      current = null;
    }
    recent.onLoss();
    LOG.warn("{} Reconnecting.", why.getMessage());
    try {
      reconnection.run(this, reconnection.settings.maxReconnectAttempts(), Uninterruptibly.FOREVER);
      LOG.info("Reconnected.");
    } catch (BrokerException e) {
      if (finish(new BrokerException(e.reason(), why.getMessage() + " " + e.getMessage()))) {
        onFailure.accept(requireNonNull(end));
      }
    }
  }

  @Override
  public void adopt(RemoteLink link) {
    String id;
    Map<Address, Long> addresses;
    List<FailoverSession> open;
    synchronized (this) {
      if (settings != null) {
        link.configure(settings);
      }
      id = clientId;
      addresses = Map.copyOf(temporaries);
      open = List.copyOf(sessions);
    }
    recent.onLink(link.line.welcome);
    if (id != null) {
      link.claimClientId(id);
    }
    addresses.forEach((address, number) -> link.createTemporary(address.kind(), number));
    open.forEach(session -> session.restoreOn(link));
    synchronized (this) {
      link.line.checkOpen(); // If it ends after this, onLoss will find it current.
      throwIfEnded();
      current = link;
      if (started != null) {
        link.setStarted(started);
      }
      notifyAll();
    }
    open.forEach(FailoverSession::resume);
  }

  @Override
  public synchronized boolean pause(long nanos) {
    return !Uninterruptibly.await(this, () -> end != null, nanos)
        && !Thread.currentThread().isInterrupted();
  }

  private long timeoutNanos() {
    return reconnection.settings.failoverTimeout().toNanos();
  }

  /** Returns a link that is up, waiting up to {@code failoverTimeout} unless told to give up. */
  synchronized RemoteLink await(BooleanSupplier givenUp) {
    if (awaitUp(givenUp, timeoutNanos())) {
      return requireNonNull(current);
    }
    throwIfEnded();
    throw new BrokerException(
        BrokerException.Reason.UNAVAILABLE,
        "The connection to the broker is down, and "
            + (givenUp.getAsBoolean()
                ? "the session was closed while it waited."
                : "did not come back within failoverTimeout="
                    + Units.formatDuration(reconnection.settings.failoverTimeout())
                    + "."));
  }

  synchronized boolean awaitUp(BooleanSupplier givenUp, long nanos) {
    Uninterruptibly.await(this, () -> isUp() || end != null || givenUp.getAsBoolean(), nanos);
    return isUp();
  }

  private boolean isUp() {
    return current != null && !current.line.hasEnded();
  }

  synchronized void wakeWaiters() {
    notifyAll();
  }

  private void throwIfEnded() {
    if (end != null) {
      throw new BrokerException(end.reason(), String.valueOf(end.getMessage()));
    }
  }

  /**
   * Does something that a lost link undoes or that may be done twice, on as many links as it takes.
   *
   * @param remember notes the result, at a moment when no later link has been set up without it
   */
  <T> T retry(BooleanSupplier givenUp, Function<RemoteLink, T> action, Consumer<T> remember) {
    while (true) {
      RemoteLink link = await(givenUp);
      try {
        T result = action.apply(link);
        synchronized (this) {
          if (link.equals(current)) {
            remember.accept(result);
            return result;
          }
        }
      } catch (BrokerException e) {
        ClientTransport.throwUnlessLoss(e);
      }
    }
  }

  private void retry(Consumer<RemoteLink> action, Runnable remember) {
    retry(
        () -> false,
        link -> {
          action.accept(link);
          return link;
        },
        link -> remember.run());
  }

  @Override
  public void configure(ClientSettings given) {
    retry(link -> link.configure(given), () -> settings = given);
  }

  @Override
  public void claimClientId(String id) {
    retry(link -> link.claimClientId(id), () -> clientId = id);
  }

  @Override
  public synchronized void setStarted(boolean value) {
    started = value;
    if (current != null) {
      current.setStarted(value); // It only posts a frame.
    }
  }

  @Override
  public SessionLink openSession(SessionLink.Mode mode) {
    return retry(() -> false, link -> new FailoverSession(this, link, mode, false), sessions::add);
  }

  @Override
  public SessionLink openStagingSession() {
    return retry(
        () -> false,
        link -> new FailoverSession(this, link, SessionLink.Mode.DIRECT, true),
        sessions::add);
  }

  synchronized void forget(FailoverSession session) {
    sessions.remove(session);
  }

  @Override
  public Address createTemporary(Address.Kind kind) {
    long number = lastTemporary.incrementAndGet();
    return retry(
        () -> false,
        link -> link.createTemporary(kind, number),
        address -> temporaries.put(address, number));
  }

  @Override
  public void deleteTemporary(Address address) {
    retry(link -> link.deleteTemporary(address), () -> temporaries.remove(address));
  }

  @Override
  public void unsubscribe(String subscriptionName) {
    var attempts = new AtomicInteger();
    try {
      retry(
          link -> {
            attempts.incrementAndGet();
            link.unsubscribe(subscriptionName);
          },
          () -> {});
    } catch (BrokerException e) {
      // If it has gone by the second attempt, the first one worked.
      if (attempts.get() < 2 || e.reason() != BrokerException.Reason.INVALID_DESTINATION) {
        throw e;
      }
    }
  }

  @Override
  public XaLink xa() {
    return new RemoteXa(() -> await(() -> false).line);
  }

  @Override
  public void close() {
    finish(new BrokerException(BrokerException.Reason.ILLEGAL_STATE, "The connection is closed."));
    RemoteLink last;
    synchronized (this) {
      last = current;
    }
    if (last != null) {
      ClientTransport.unlessLost(last::close);
    }
  }

  private synchronized boolean finish(BrokerException why) {
    boolean first = end == null;
    end = first ? why : end;
    recent.close();
    notifyAll();
    return first;
  }
}
