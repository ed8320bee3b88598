package io.spillway.server.runtime;

import io.spillway.broker.Broker;
import io.spillway.broker.EmbeddedConnector;
import io.spillway.config.BrokerSettings;
import io.spillway.link.BrokerAbsence;
import io.spillway.link.BrokerException;
import io.spillway.server.node.Duty;
import io.spillway.server.node.Role;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The duty of a server that opens its own store, at once or as soon as another lets go of it. */
final class SingleBroker implements Duty {
  private static final long LOCK_POLL_MILLIS = 100;

  /** Most recoveries take less, so a client that connects as soon as the port is open is served. */
  private static final BrokerAbsence RECOVERING =
      BrokerAbsence.of("This server is still opening its store.", Duration.ofSeconds(5));

  private static final BrokerAbsence STANDING_BY =
      BrokerAbsence.of(
          "This server is a standby, and another has the data directory.", Duration.ZERO);
  private static final BrokerAbsence STOPPING =
      BrokerAbsence.of("This server is stopping.", Duration.ZERO);

  private final String name;
  private final Supplier<BrokerSettings> settings;
  private final boolean waitsForLock;
  private volatile Role role = Role.RECOVERING;
  private @Nullable EmbeddedConnector connector; // Guarded by this.

  SingleBroker(String name, Supplier<BrokerSettings> settings, boolean waitsForLock) {
    this.name = name;
    this.settings = settings;
    this.waitsForLock = waitsForLock;
  }

  @Override
  public void start(Host host, Consumer<String> announce) throws InterruptedException {
    for (boolean first = true; !tryToOpen(host); first = false) {
      if (first) {
        announce.accept("Standing by until the data directory is free");
      }
      do {
        Thread.sleep(LOCK_POLL_MILLIS);
      } while (role == Role.STANDBY && !EmbeddedConnector.isFree(settings.get()));
    }
  }

  /** Returns false if another broker has the data directory, and this one is to wait for it. */
  private synchronized boolean tryToOpen(Host host) {
    if (role == Role.STOPPING) {
      return true;
    }
    role = Role.RECOVERING;
    connector = new EmbeddedConnector(name, settings.get());
    try {
      Broker broker = connector.broker();
      role = Role.ACTIVE;
      host.attach(broker);
      return true;
    } catch (BrokerException e) {
      if (!waitsForLock || e.reason() != BrokerException.Reason.IN_USE) {
        throw e;
      }
      role = Role.STANDBY;
      return false;
    }
  }

  @Override
  public Role role() {
    return role;
  }

  @Override
  public BrokerAbsence absence() {
    return switch (role) {
      case STANDBY -> STANDING_BY;
      case STOPPING -> STOPPING;
      default -> RECOVERING;
    };
  }

  @Override
  public synchronized void close() {
    role = Role.STOPPING;
    if (connector != null) {
      connector.close();
    }
  }
}
