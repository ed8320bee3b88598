package io.spillway.server.demo;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.spillway.config.ClusterSettings;
import io.spillway.config.Settings;
import io.spillway.platform.Platform;
import io.spillway.replication.ClusterNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** The ports and directories of the nodes a, b and c, on loopback. It starts none of them. */
public final class LoopbackCluster {
  public static final List<String> NODES = List.of("a", "b", "c");

  // Below the ports that the system hands out, one of which could be taken before its node starts.
  private static final int FIRST_PORT = 10_000;
  private static final int PORTS = 10_000;
  private static final AtomicInteger NEXT =
      new AtomicInteger(ThreadLocalRandom.current().nextInt(PORTS));

  private final Path directory;
  private final String members;
  private final Map<String, Integer> clientPorts = new LinkedHashMap<>();

  /** Each node's data goes in a folder of its name, in a directory. */
  public LoopbackCluster(Path directory) {
    this.directory = directory;
    this.members =
        NODES.stream().map(node -> node + "=127.0.0.1:" + freePort()).collect(joining(", "));
    NODES.forEach(node -> clientPorts.put(node, freePort()));
  }

  /** Returns a port of loopback that is free, and that the system gives to no other socket. */
  public static int freePort() {
    IOException last = null;
    for (int tries = 0; tries < PORTS; tries++) {
      int port = FIRST_PORT + Math.floorMod(NEXT.getAndIncrement(), PORTS);
      try (var socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (IOException taken) {
        last = taken;
      }
    }
    throw new IllegalStateException("No port of loopback is free.", last);
  }

  /** Returns what a node is started with, in a map that the caller may add to. */
  public Map<String, String> settingsOf(String node) {
    Map<String, String> settings = new LinkedHashMap<>();
    settings.put("cluster.members", members);
    settings.put("cluster.node", node);
    settings.put("dataDir", directory.resolve(node).toString());
    settings.put("port", String.valueOf(clientPorts.get(node)));
    return settings;
  }

  /** Does what {@code cluster init} does. */
  public void init(String node) {
    Settings settings = Settings.none();
    for (Map.Entry<String, String> each : settingsOf(node).entrySet()) {
      settings = settings.with(each.getKey(), each.getValue());
    }
    ClusterNode.init(
        Platform.system(), settings.broker(node), requireNonNull(ClusterSettings.of(settings)));
  }

  public String urlOf(String node) {
    return "tcp://127.0.0.1:" + clientPorts.get(node);
  }

  /** Returns the URL that lists every node. */
  public String url() {
    return NODES.stream().map(this::urlOf).collect(joining(",", "failover:(", ")"));
  }
}
