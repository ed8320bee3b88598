package io.spillway.server.soak;

import io.spillway.config.BrokerUrl;
import io.spillway.link.Connector;
import io.spillway.protocol.Listener;
import io.spillway.remote.RemoteConnector;
import java.nio.file.Path;

/** A soaked process. It runs until it is killed, or stops in order when its input ends. */
final class SoakMain {
  /** What runs in the process. */
  enum Role {
    EMBEDDED,
    SERVER,
    CLIENT
  }

  private SoakMain() {}

  /** Takes the role, the data directory, the port, and for clients a tide, a seed and a round. */
  public static void main(String[] arguments) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> Event.Fault.of(thrown).report());
    Role role = Role.valueOf(arguments[0]);
    Path directory = Path.of(arguments[1]);
    int port = Integer.parseInt(arguments[2]);
    if (role == Role.SERVER) {
      try (var broker = new SoakedBroker(directory);
          Listener listener = broker.listen(port)) {
        new Event.Ready().report();
        System.in.readAllBytes();
      }
      return;
    }
    try (Connector connector =
            role == Role.EMBEDDED
                ? new SoakedBroker(directory)
                : new RemoteConnector(BrokerUrl.parse("failover:(tcp://127.0.0.1:" + port + ")"));
        var workload = new Workload(connector, port, Integer.parseInt(arguments[5]))) {
      workload.start(Workload.Tide.valueOf(arguments[3]), Long.parseLong(arguments[4]));
      new Event.Ready().report();
      System.in.readAllBytes();
    }
  }
}
