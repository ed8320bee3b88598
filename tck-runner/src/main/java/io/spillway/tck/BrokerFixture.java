package io.spillway.tck;

import io.spillway.jms.SpillwayConnectionFactory;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A throwaway broker, and the only class that knows how it is reached. The TCK's lanes and the
 * conformance suite both use it, so another transport needs a change here alone.
 */
public final class BrokerFixture implements AutoCloseable {
  private final String url;
  private final List<SpillwayConnectionFactory> factories = new CopyOnWriteArrayList<>();
  private final Map<String, String> settings;

  /** Describes a broker that keeps its files in a folder, with settings as a URL names them. */
  public BrokerFixture(Path dataDir, Map<String, String> settings) {
    this.url = "vm://fixture-" + UUID.randomUUID();
    this.settings = new LinkedHashMap<>(settings);
    this.settings.put("dataDir", dataDir.toString());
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
  }
}
