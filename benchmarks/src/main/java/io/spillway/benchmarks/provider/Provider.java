package io.spillway.benchmarks.provider;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.ConnectionFactory;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.Locale;
import org.apache.activemq.artemis.core.server.JournalType;

/**
 * A column of the results. Each broker syncs before a persistent send or a commit returns, does not
 * wait for automatic acknowledgements, and has the same memory for messages.
 */
public enum Provider {
  SPILLWAY,
  CLASSIC,
  /** Classic that delivers a message only once it is stored, as Spillway does. */
  CLASSIC_STORE_FIRST,
  ARTEMIS,
  ARTEMIS_NIO,
  /** Three nodes. */
  SPILLWAY_CLUSTER,
  /** A primary, and a backup to which it replicates. */
  ARTEMIS_PAIR,
  /** A quorum queue on three nodes. */
  RABBITMQ,
  /** No broker: only the writes and syncs that one would need. */
  DISK;

  public static final long MEMORY_BYTES = 64L << 20;

  /** In place of a port, for a broker that takes no connections from other processes. */
  public static final int IN_PROCESS = 0;

  public boolean isPeer() {
    return this != SPILLWAY && this != SPILLWAY_CLUSTER && this != DISK;
  }

  public boolean isClassic() {
    return this == CLASSIC || this == CLASSIC_STORE_FIRST;
  }

  /** Tells whether it is several servers, and so cannot be embedded. */
  public boolean isReplicated() {
    return this == SPILLWAY_CLUSTER || this == ARTEMIS_PAIR || this == RABBITMQ;
  }

  /** Starts the broker in this JVM, and returns its in-process factory. */
  public ConnectionFactory embed(Path data) throws Exception {
    if (this == SPILLWAY) {
      String directory = URLEncoder.encode(data.toString(), UTF_8).replace("+", "%20");
      return connect("vm://benchmark?memoryLimit=" + MEMORY_BYTES + "&dataDir=" + directory);
    }
    startPeer(data, IN_PROCESS, Client.OWN);
    return connect(isClassic() ? Classic.IN_PROCESS_URL : Artemis.IN_PROCESS_URL);
  }

  /** Starts a peer in this JVM, where it runs until the JVM ends. */
  public void startPeer(Path data, int port, Client client) throws Exception {
    switch (this) {
      case CLASSIC, CLASSIC_STORE_FIRST -> Classic.start(data, port, client, this != CLASSIC);
      case ARTEMIS -> Artemis.start(data, port, client, JournalType.ASYNCIO);
      case ARTEMIS_NIO -> Artemis.start(data, port, client, JournalType.NIO);
      default -> throw new IllegalStateException(this + " is not a peer of one JVM.");
    }
  }

  /** Starts half of an Artemis pair in this JVM. A backup returns once it has caught up. */
  public static void startInPair(Path data, int port, int partnerPort, boolean backup)
      throws Exception {
    Artemis.startInPair(data, port, partnerPort, backup);
  }

  public ConnectionFactory connect(String url) {
    return switch (this) {
      case SPILLWAY -> new SpillwayConnectionFactory(url);
      // As its users would connect, although the session ledger costs a record for each send.
      case SPILLWAY_CLUSTER -> new SpillwayConnectionFactory("failover:(" + url + ")");
      case CLASSIC, CLASSIC_STORE_FIRST -> Classic.connect(url);
      case ARTEMIS, ARTEMIS_NIO, ARTEMIS_PAIR -> Artemis.connect(url);
      case RABBITMQ, DISK -> throw new IllegalStateException(this + " has no JMS client here.");
    };
  }

  public static String loopback(int port) {
    return "tcp://127.0.0.1:" + port;
  }

  /** Returns its name in a report, with a peer's version. */
  public String title() {
    return switch (this) {
      case SPILLWAY -> "Spillway";
      case CLASSIC -> "Classic " + Classic.version();
      case CLASSIC_STORE_FIRST -> "Classic " + Classic.version() + " (stores first)";
      case ARTEMIS -> "Artemis " + Artemis.version();
      case ARTEMIS_NIO -> "Artemis " + Artemis.version() + " (NIO)";
      case SPILLWAY_CLUSTER -> "Spillway, 3 nodes";
      case ARTEMIS_PAIR -> "Artemis " + Artemis.version() + ", a pair";
      case RABBITMQ -> "RabbitMQ, 3 nodes";
      case DISK -> "Bare disk";
    };
  }

  /** Returns its name on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
