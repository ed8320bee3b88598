package io.spillway.broker;

import static java.util.Objects.requireNonNull;

import io.spillway.admin.BrokerAdmin;
import io.spillway.broker.destination.Forwarding;
import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.storage.IoManagers;
import io.spillway.config.BrokerSettings;
import io.spillway.config.Printable;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerLink;
import io.spillway.link.Identity;
import io.spillway.platform.Platform;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A {@code vm://} broker, shared by name within the JVM. It starts with its first connection, and
 * closes when its last connector and connection have, or when the JVM exits.
 *
 * <p>Each instance is guarded by its monitor, so one broker's recovery holds up no other.
 */
final class EmbeddedBroker {
  private static final Map<String, EmbeddedBroker> BY_NAME = new ConcurrentHashMap<>();

  /** Notified whenever a broker has started. No other lock is taken under it. */
  private static final Object STARTS = new Object();

  private final String name;
  private final KeepAlive keepAlive = new KeepAlive();
  private final Thread shutdownHook;
  private volatile @Nullable Broker broker;
  private int users;

  /** The {@code shutdownGrace} of each connector that holds it. */
  private final List<Duration> graces = new ArrayList<>();

  private boolean retired;

  private EmbeddedBroker(String name) {
    this.name = name;
    this.shutdownHook = new Thread(null, this::closeAtExit, "spillway-shutdown", 0, false);
    shutdownHook.setContextClassLoader(EmbeddedBroker.class.getClassLoader());
  }

  /** Returns the running broker of a name, with one more user, starting it if need be. */
  static EmbeddedBroker acquire(String name, BrokerSettings settings) {
    while (true) {
      EmbeddedBroker shared = BY_NAME.computeIfAbsent(name, EmbeddedBroker::new);
      if (shared.tryAcquire(settings)) {
        return shared;
      }
    }
  }

  /** Waits until the broker of a name has been started, or the time is up. */
  static void awaitStart(String name, Duration timeout) {
    waitOn(STARTS, () -> hasStarted(name) ? Duration.ZERO : timeout);
  }

  /** Waits on a monitor for as long as a limit allows, which is read again at each wake-up. */
  private static void waitOn(Object monitor, Supplier<Duration> limit) {
    long startNanos = System.nanoTime();
    synchronized (monitor) {
      try {
        long leftNanos = limit.get().toNanos();
        while (leftNanos > 0) {
          TimeUnit.NANOSECONDS.timedWait(monitor, leftNanos);
          leftNanos = limit.get().toNanos() - (System.nanoTime() - startNanos);
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private static boolean hasStarted(String name) {
    EmbeddedBroker shared = BY_NAME.get(name);
    return shared != null && shared.broker != null;
  }

  /** Runs an action on the broker of a name, which stays open meanwhile. It does not start one. */
  static void withRunning(String name, Consumer<Broker> action) {
    EmbeddedBroker shared = BY_NAME.get(name);
    Broker running = shared == null ? null : shared.acquireIfRunning();
    if (shared == null || running == null) {
      throw BrokerErrors.unavailable(
          "No broker named " + Printable.quote(name) + " is running in this JVM.");
    }
    try {
      action.accept(running);
    } finally {
      shared.release();
    }
  }

  private synchronized @Nullable Broker acquireIfRunning() {
    Broker running = retired ? null : broker;
    users += running == null ? 0 : 1;
    return running;
  }

  private synchronized boolean tryAcquire(BrokerSettings settings) {
    if (retired) {
      return false;
    }
    if (broker == null && !settings.create()) {
      retire();
      throw BrokerErrors.unavailable(
          "No broker named %s is running, and create=false forbids starting one."
              .formatted(Printable.quote(name)));
    } else if (broker == null) {
      start(settings);
    } else {
      List<String> conflicts = settings.conflictsWith(broker.settings());
      if (!conflicts.isEmpty()) {
        throw BrokerErrors.unavailable(
            "Broker %s is running already, with other values for %s. Use the same settings, or another name."
                .formatted(Printable.quote(name), String.join(", ", conflicts)));
      }
    }
    users++;
    graces.add(settings.shutdownGrace());
    return true;
  }

  private void start(BrokerSettings settings) {
    try {
      if (settings.closeAtExit()) {
        Runtime.getRuntime().addShutdownHook(shutdownHook);
      }
      Platform platform = Platform.system();
      if (settings.deleteAllMessagesOnStartup() && settings.persistent()) {
        Forwarding.check(settings.forwards()); // A start that is refused must delete nothing.
        deleteStore(platform, settings);
      }
      Broker opened = Broker.open(platform, settings);
      broker = opened;
      opened.publishAs(name, platform.scheduler());
    } catch (RuntimeException e) {
      retire();
      throw Failures.translate(e);
    }
    synchronized (STARTS) {
      STARTS.notifyAll();
    }
  }

  private static void deleteStore(Platform platform, BrokerSettings settings) {
    try (var directory = new DataDirectory(platform.disk(), settings)) {
      IoManagers.check(platform.disk(), settings);
      LoggerFactory.getLogger(EmbeddedBroker.class)
          .warn(
              "Deleting all that is stored in {} (deleteAllMessagesOnStartup=true).",
              directory.path());
      directory.deleteStore();
    }
  }

  synchronized Broker broker() {
    return requireNonNull(broker);
  }

  synchronized BrokerLink connectAs(@Nullable Identity user, Consumer<BrokerException> onFailure) {
    BrokerLink link = broker().connectAs(user, null, onFailure, this::connectionClosed);
    users++;
    keepAlive.connectionOpened();
    return link;
  }

  private void connectionClosed() {
    keepAlive.connectionClosed();
    release();
  }

  /** Unlike a connection, this does not keep the JVM alive: a monitor may hold one for good. */
  synchronized BrokerAdmin adminAs(@Nullable Identity user) {
    users++;
    return broker().adminAs(user, "", this::release);
  }

  /** Undoes {@link #acquire}. */
  synchronized void release(BrokerSettings settings) {
    graces.remove(settings.shutdownGrace());
    notifyAll();
    release();
  }

  private synchronized void release() {
    if (--users == 0) {
      retire();
    }
  }

  /** It stays registered, so that a late connection is refused rather than starting it again. */
  private void closeAtExit() {
    Broker running;
    synchronized (this) {
      running = broker;
      users++;
      // Shutdown hooks run side by side, and a container's may still be finishing its work.
      waitOn(this, () -> graces.isEmpty() ? Duration.ZERO : Collections.max(graces));
    }
    if (running != null) {
      running.close();
    }
  }

  private void retire() {
    retired = true;
    if (broker != null) {
      broker.close();
    }
    keepAlive.close();
    BY_NAME.remove(name, this);
    try {
      Runtime.getRuntime().removeShutdownHook(shutdownHook);
    } catch (IllegalStateException e) {
      // The JVM is exiting already, and the hook will find the broker closed.
    }
  }
}
