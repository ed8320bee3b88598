package io.spillway.benchmarks.load;

import io.spillway.benchmarks.provider.Provider;
import java.io.File;
import java.io.Serializable;

/**
 * What a load runs against.
 *
 * @param port where the broker listens on loopback, or {@link Provider#IN_PROCESS}
 */
public record Target(Provider provider, File data, int port) implements Serializable {
  /** Reaches the broker, starting it if it is embedded. A JVM does this once. */
  Clients open() throws Exception {
    return new Clients(
        port == Provider.IN_PROCESS
            ? provider.embed(data.toPath())
            : provider.connect(Provider.loopback(port)));
  }
}
