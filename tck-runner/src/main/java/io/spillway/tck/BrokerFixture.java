package io.spillway.tck;

import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.server.BrokerListener;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A throwaway broker, and the only class that knows how it is reached: by the system property
 * {@code tck.transport}, which is {@code vm}, {@code tcp}, {@code failover} or {@code cluster}, or
 * for the TCK {@code openwire} or {@code amqp}. The TCK runner and the conformance suite both use
 * it.
 */
public final class BrokerFixture implements AutoCloseable {
  private final List<SpillwayConnectionFactory> factories = new CopyOnWriteArrayList<>();
  private final Map<String, String> settings;
  private final String url;
  private final Runnable stop;

  /** Describes a broker that keeps its files in a folder, with settings as a URL names them. */
  public BrokerFixture(Path dataDir, Map<String, String> brokerSettings) {
    String embedded = "vm://fixture-" + UUID.randomUUID();
    Map<String, String> all = new LinkedHashMap<>(brokerSettings);
    all.put("dataDir", dataDir.toString());
    String transport = transport();
    settings = transport.equals("vm") ? all : Map.of();
    switch (transport) {
      case "vm" -> {
        url = embedded;
        stop = () -> {};
      }
      case "cluster" -> {
        var cluster = new ClusterFixture(dataDir, brokerSettings);
        url = cluster.url();
        stop = cluster::close;
      }
      default -> {
        var listener = BrokerListener.start(embedded + "?port=0", all);
        url = transport.equals("failover") ? "failover:(" + listener.url() + ")" : listener.url();
        stop = listener::close;
      }
    }
  }

  /** Returns how brokers are reached. */
  public static String transport() {
    String transport = System.getProperty("tck.transport", "vm");
    if (!List.of("vm", "tcp", "failover", "cluster", "openwire", "amqp").contains(transport)) {
      throw new IllegalArgumentException(
          "tck.transport is vm, tcp, failover, cluster, openwire or amqp, not " + transport + ".");
    }
    return transport;
  }

  public String url() {
    return url;
  }

  /** Returns a new factory for this broker, which closes with it. */
  public SpillwayConnectionFactory newFactory() {
    SpillwayConnectionFactory factory = new SpillwayConnectionFactory(url);
    settings.forEach(factory::set);
    factories.add(factory);
    return factory;
  }

  @Override
  public void close() {
    factories.forEach(SpillwayConnectionFactory::close);
    stop.run();
  }
}
