package io.spillway.server.soak;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.Counters;
import io.spillway.admin.Overview;
import io.spillway.broker.Broker;
import io.spillway.config.BrokerUrl;
import io.spillway.config.ListenerSettings;
import io.spillway.config.Settings;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerLink;
import io.spillway.link.Connector;
import io.spillway.platform.Platform;
import io.spillway.protocol.Listener;
import io.spillway.protocol.ListenerPlan;
import io.spillway.server.runtime.Protocols;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A broker on a small volume, with every budget at its default, that reports what it uses. */
final class SoakedBroker implements Connector {
  private static final String SETTINGS =
      String.join(
          "&",
          "maxDeliveries=4",
          "sendTimeout=1s",
          "destination.work.>.expiryQueue=DLQ",
          "destination.work.1.redeliveryDelay=200ms",
          "destination.grouped.redeliveryDelay=50ms",
          "destination.exclusive.exclusive=true",
          "destination.limited.maxMessages=2000",
          "destination.ring.maxBytes=2MB",
          "destination.ring.whenFull=dropOldest");

  private final SmallVolume volume;
  private final Broker broker;
  private final ScheduledExecutorService reporter = Executors.newSingleThreadScheduledExecutor();
  private Counters reported = new Counters(0, 0, 0, 0, 0);

  SoakedBroker(Path directory) throws IOException {
    Platform system = Platform.system();
    volume = new SmallVolume(system.disk(), Files.createDirectories(directory));
    Settings settings =
        BrokerUrl.parse("vm://soak?" + SETTINGS).settings().with("dataDir", directory.toString());
    broker =
        Broker.open(
            new Platform(volume, system.clock(), system.scheduler()), settings.broker("soak"));
    reporter.scheduleWithFixedDelay(this::reportUsage, 1, 3, TimeUnit.SECONDS);
  }

  Listener listen(int port) {
    var settings = ListenerSettings.of(Settings.none().with("port", Integer.toString(port)));
    return new Listener(broker, ListenerPlan.of(settings, broker.settings()), Protocols.ALL);
  }

  private void reportUsage() {
    try (BrokerAdmin admin = broker.admin()) {
      System.gc();
      long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
      Overview now = admin.overview();
      new Event.Usage(heap, volume.usedBytes(), now.depth(), now.bytes()).report();
      new Event.Tally("expired", now.counters().expired() - reported.expired()).report();
      new Event.Tally("dead letters", now.counters().deadLettered() - reported.deadLettered())
          .report();
      reported = now.counters();
    } catch (RuntimeException e) {
      Event.Fault.of(e).report();
    }
  }

  @Override
  public BrokerLink connect(String user, String password, Consumer<BrokerException> onFailure) {
    return broker.connectAs(null, onFailure);
  }

  @Override
  public BrokerAdmin admin(String user, String password) {
    return broker.admin();
  }

  @Override
  public void close() {
    reporter.shutdown();
    try {
      reporter.awaitTermination(1, TimeUnit.MINUTES);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    broker.close();
  }
}
