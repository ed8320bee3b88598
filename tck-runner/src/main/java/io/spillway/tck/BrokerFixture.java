package io.spillway.tck;

import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.server.BrokerListener;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * A throwaway broker, and the only class that knows how it is reached: by the system property
 * {@code tck.transport}, which is {@code vm}, {@code tcp} or {@code failover}, or for the TCK
 * {@code openwire} or {@code amqp}. The TCK runner and the conformance suite both use it.
 */
public final class BrokerFixture implements AutoCloseable {
  private final List<SpillwayConnectionFactory> factories = new CopyOnWriteArrayList<>();
  private final Map<String, String> settings;
  private final String url;
  private final @Nullable BrokerListener listener;

  /** Describes a broker that keeps its files in a folder, with settings as a URL names them. */
  public BrokerFixture(Path dataDir, Map<String, String> brokerSettings) {
    String embedded = "vm://fixture-" + UUID.randomUUID();
    Map<String, String> all = new LinkedHashMap<>(brokerSettings);
    all.put("dataDir", dataDir.toString());
    String transport = transport();
    listener = transport.equals("vm") ? null : BrokerListener.start(embedded + "?port=0", all);
    settings = listener == null ? all : Map.of();
    String address = listener == null ? embedded : listener.url();
    url = transport.equals("failover") ? "failover:(" + address + ")" : address;
  }

  /** Returns how brokers are reached. */
  public static String transport() {
    String transport = System.getProperty("tck.transport", "vm");
    if (!List.of("vm", "tcp", "failover", "openwire", "amqp").contains(transport)) {
      throw new IllegalArgumentException(
          "tck.transport is vm, tcp, failover, openwire or amqp, not " + transport + ".");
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
    if (listener != null) {
      listener.close();
    }
  }
}
