package io.spillway.broker;

import io.spillway.admin.BrokerAdmin;
import io.spillway.broker.error.BrokerErrors;
import io.spillway.config.BrokerSettings;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerLink;
import io.spillway.link.Connector;
import io.spillway.link.EmbeddedConnectorFactory;
import io.spillway.link.Identity;
import io.spillway.platform.Platform;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One connection factory's hold on the {@code vm://} broker of a name. Guarded by its monitor. */
public final class EmbeddedConnector implements Connector {
  private final String brokerName;
  private final BrokerSettings settings;
  private @Nullable EmbeddedBroker broker;

  /** Found by {@link java.util.ServiceLoader}. */
  public static final class Factory implements EmbeddedConnectorFactory {
    public Factory() {}

    @Override
    public Connector create(String brokerName, BrokerSettings settings) {
      return new EmbeddedConnector(brokerName, settings);
    }
  }

  public EmbeddedConnector(String brokerName, BrokerSettings settings) {
    this.brokerName = brokerName;
    this.settings = settings;
  }

  /** Runs an action on the {@code vm://} broker of a name, or fails if none is running. */
  public static void withRunning(String brokerName, Consumer<Broker> action) {
    EmbeddedBroker.withRunning(brokerName, action);
  }

  /** Tells whether no broker, in any process, has the data directory at this moment. */
  public static boolean isFree(BrokerSettings settings) {
    return Failures.call(() -> DataDirectory.isFree(Platform.system().disk(), settings.dataDir()));
  }

  /** Returns the broker, starting it if need be. It runs at least until this is closed. */
  public Broker broker() {
    if (!settings.waitForStart().isZero()) {
      EmbeddedBroker.awaitStart(brokerName, settings.waitForStart());
    }
    return held().broker();
  }

  private synchronized EmbeddedBroker held() {
    if (broker == null) {
      broker = EmbeddedBroker.acquire(brokerName, settings);
    }
    return broker;
  }

  @Override
  public BrokerLink connect(
      @Nullable String user, @Nullable String password, Consumer<BrokerException> onFailure) {
    Identity known = broker().accounts().authenticate(user, password); // Slow, so under no lock.
    synchronized (this) {
      return held().connectAs(known, onFailure);
    }
  }

  @Override
  public BrokerLink reconnect(@Nullable String user, @Nullable String password) {
    Identity known = stillHeld().broker().accounts().authenticate(user, password);
    synchronized (this) {
      return stillHeld().connectAs(known, failure -> {});
    }
  }

  private synchronized EmbeddedBroker stillHeld() {
    if (broker == null) {
      throw BrokerErrors.unavailable(
          "The connection and its factory have both been closed. Recover through a new one.");
    }
    return broker;
  }

  @Override
  public BrokerAdmin admin(@Nullable String user, @Nullable String password) {
    Identity known = broker().accounts().authenticate(user, password);
    synchronized (this) {
      return held().adminAs(known);
    }
  }

  @Override
  public synchronized void close() {
    if (broker != null) {
      broker.release(settings);
      broker = null;
    }
  }
}
