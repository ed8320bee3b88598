package io.spillway.benchmarks.load;

import io.spillway.benchmarks.provider.Client;
import io.spillway.benchmarks.provider.Provider;
import java.io.File;
import java.io.Serializable;

/**
 * What a load runs against.
 *
 * @param port where the broker listens on loopback, or {@link Provider#IN_PROCESS}
 */
public record Target(Provider provider, File data, int port, Client client)
    implements Serializable {
  public Target(Provider provider, File data, int port) {
    this(provider, data, port, Client.OWN);
  }

  /** Reaches the broker, starting it if it is embedded. A JVM does this once. */
  Clients open() throws Exception {
    return new Clients(
        port == Provider.IN_PROCESS
            ? provider.embed(data.toPath())
            : client.connect(provider, port));
  }
}
