package io.spillway.remote;

import static java.util.Objects.requireNonNull;

import io.spillway.config.ClientSettings;
import io.spillway.config.Units;
import io.spillway.link.BodyLink;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerLink;
import io.spillway.link.LinkObserver;
import io.spillway.link.SessionLink;
import io.spillway.link.Uninterruptibly;
import io.spillway.link.XaLink;
import io.spillway.message.Address;
import java.time.Duration;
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
 * A connection that survives the loss of its socket. It records the client id, temporary
 * destinations and sessions, and restores them on each new link before any call may use that link.
 * Guarded by its monitor, which is never held during a call to the broker.
 */
final class FailoverLink implements BrokerLink, Reconnection.Caller {
  private static final Logger LOG = LoggerFactory.getLogger(FailoverLink.class);

  private final RecentAcknowledgements recent = new RecentAcknowledgements();

  private final Reconnection reconnection;
  private final Consumer<BrokerException> onFailure;
  private final Set<FailoverSession> sessions = new LinkedHashSet<>();
  private final Map<Address, Long> temporaries = new HashMap<>();
  private final AtomicLong lastTemporary = new AtomicLong();
  private LinkObserver observer = LinkObserver.NONE;
  private @Nullable ClientSettings settings;
  private @Nullable String clientId;
  private @Nullable Boolean started;
  private @Nullable RemoteLink current;
  private @Nullable BrokerException endCause;

  private FailoverLink(Reconnection reconnection, Consumer<BrokerException> onFailure) {
    this.reconnection = reconnection;
    this.onFailure = onFailure;
  }

  static FailoverLink open(Reconnection reconnection, Consumer<BrokerException> onFailure) {
    var link = new FailoverLink(reconnection, onFailure);
    reconnection.connect(link);
    return link;
  }

  @Override
  public void onLoss(RemoteLink link, BrokerException why) {
    synchronized (this) {
      if (!link.equals(current) || endCause != null) {
        return;
      }
      current = null;
      observer.onInterrupted();
    }
    recent.onLoss();
    LOG.warn("{} Reconnecting.", why.getMessage());
    try {
      reconnection.reconnect(this);
      LOG.info("Reconnected.");
    } catch (BrokerException e) {
      if (finish(new BrokerException(e.reason(), why.getMessage() + " " + e.getMessage()))) {
        onFailure.accept(requireNonNull(endCause));
      }
    }
  }

  @Override
  public void activate(RemoteLink link) {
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
    recent.onLink(link.transport().loginReply());
    if (id != null) {
      link.claimClientId(id);
    }
    addresses.forEach((address, number) -> link.createTemporary(address.kind(), number));
    open.forEach(session -> session.restoreOn(link));
    synchronized (this) {
      // If the socket is lost after this check, onLoss will find the link current.
      link.transport().checkOpen();
      throwIfEnded();
      current = link;
      if (started != null) {
        link.setStarted(started);
      }
      observer.onConnected();
      notifyAll();
    }
    open.forEach(FailoverSession::resume);
  }

  @Override
  public synchronized boolean pause(long nanos) {
    return !Uninterruptibly.await(this, () -> endCause != null, nanos)
        && !Thread.currentThread().isInterrupted();
  }

  /** Returns a connected link, waiting up to {@code failoverTimeout} unless cancelled. */
  synchronized RemoteLink await(BooleanSupplier cancelled) {
    Duration timeout = reconnection.settings().failoverTimeout();
    if (awaitUp(cancelled, timeout.toNanos())) {
      return requireNonNull(current);
    }
    throwIfEnded();
    String why =
        cancelled.getAsBoolean()
            ? "the session was closed while it waited."
            : "did not come back within failoverTimeout=" + Units.formatDuration(timeout) + ".";
    throw new BrokerException(
        BrokerException.Reason.UNAVAILABLE, "The connection to the broker is down, and " + why);
  }

  synchronized boolean awaitUp(BooleanSupplier cancelled, long nanos) {
    Uninterruptibly.await(
        this, () -> isUp() || endCause != null || cancelled.getAsBoolean(), nanos);
    return isUp();
  }

  private boolean isUp() {
    return current != null && !current.transport().hasEnded();
  }

  synchronized void wakeWaiters() {
    notifyAll();
  }

  private void throwIfEnded() {
    if (endCause != null) {
      throw new BrokerException(endCause.reason(), String.valueOf(endCause.getMessage()));
    }
  }

  /**
   * Repeats an action on each new link until it succeeds. The action must be idempotent, or be
   * undone by the loss of its link.
   *
   * @param remember records the result, before any later link can be restored without it
   */
  <T> T retry(BooleanSupplier cancelled, Function<RemoteLink, T> action, Consumer<T> remember) {
    while (true) {
      RemoteLink link = await(cancelled);
      try {
        T result = action.apply(link);
        synchronized (this) {
          if (link.equals(current)) {
            remember.accept(result);
            return result;
          }
        }
      } catch (BrokerException e) {
        ClientTransport.rethrowUnlessConnectionLoss(e);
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
  public synchronized void observe(LinkObserver given) {
    observer = given;
    if (current != null) {
      given.onConnected();
    } else {
      given.onInterrupted();
    }
  }

  @Override
  public void claimClientId(String id) {
    retry(link -> link.claimClientId(id), () -> clientId = id);
  }

  @Override
  public synchronized void setStarted(boolean value) {
    started = value;
    if (current != null) {
      current.setStarted(value); // This only buffers a frame, so it is safe under the monitor.
    }
  }

  @Override
  public SessionLink openSession(SessionLink.Mode mode) {
    return openSession(mode, false);
  }

  @Override
  public SessionLink openStagingSession() {
    return openSession(SessionLink.Mode.DIRECT, true);
  }

  private SessionLink openSession(SessionLink.Mode mode, boolean staging) {
    return retry(
        () -> false, link -> new FailoverSession(this, recent, link, mode, staging), sessions::add);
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
      // If a repeated attempt finds no subscription, the first attempt deleted it.
      if (attempts.get() < 2 || e.reason() != BrokerException.Reason.INVALID_DESTINATION) {
        throw e;
      }
    }
  }

  @Override
  public BodyLink bodies() {
    return new FailoverBodies(() -> await(this::isEverySessionClosing).bodies());
  }

  private synchronized boolean isEverySessionClosing() {
    return sessions.stream().allMatch(FailoverSession::isAborted);
  }

  @Override
  public XaLink xa() {
    return new RemoteXa(() -> await(() -> false).transport());
  }

  @Override
  public void close() {
    finish(new BrokerException(BrokerException.Reason.ILLEGAL_STATE, "The connection is closed."));
    RemoteLink last;
    synchronized (this) {
      last = current;
    }
    if (last != null) {
      ClientTransport.runUnlessLost(last::close);
    }
  }

  private synchronized boolean finish(BrokerException why) {
    boolean first = endCause == null;
    endCause = first ? why : endCause;
    recent.close();
    notifyAll();
    return first;
  }
}
