package io.spillway.benchmarks;

import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Map;

/**
 * Three RabbitMQ nodes from Debian's packages, with a port mapper of their own, all on loopback.
 */
final class RabbitCluster {
  /** Where the packages put the server's scripts, under their root. */
  static final String SCRIPTS = "usr/lib/rabbitmq/bin";

  private static final int NODES = 3;

  private final Path root;
  private final Path erlang;
  private final Path data;
  private final int mapperPort = ServerGroup.freePort();

  RabbitCluster(Path root, Path data) throws IOException {
    this.root = root.toAbsolutePath();
    this.erlang = this.root.resolve("usr/lib/erlang");
    this.data = data;
  }

  /** Starts the nodes one after another, and returns the first one's port. */
  int start(ServerGroup servers, String logs, Duration timeout)
      throws IOException, InterruptedException {
    writeLauncher();
    var mapper =
        new ProcessBuilder(
            runtimePrograms().resolve("epmd").toString(),
            "-d",
            "-address",
            "127.0.0.1",
            "-port",
            Integer.toString(mapperPort));
    servers
        .add(new ChildProcess(mapper, Path.of(logs + ".epmd.log")))
        .awaitLine("epmd running", timeout);
    int firstPort = ServerGroup.freePort();
    for (int i = 0; i < NODES; i++) {
      ProcessBuilder node = node("rabbit" + i, i == 0 ? firstPort : ServerGroup.freePort());
      servers
          .add(new ChildProcess(node, Path.of(logs + "." + i + ".log")))
          .awaitLine("Server startup complete", timeout);
    }
    return firstPort;
  }

  /** Debian's own {@code erl} script works only where the package would install it. */
  private void writeLauncher() throws IOException {
    String script =
        """
        #!/bin/sh
        export ROOTDIR='%s' BINDIR='%s' EMU=beam PROGNAME=erl
        exec "$BINDIR/erlexec" "$@"
        """;
    Path launcher =
        Files.writeString(data.resolve("erl"), script.formatted(erlang, runtimePrograms()));
    Files.setPosixFilePermissions(launcher, PosixFilePermissions.fromString("rwx------"));
  }

  private Path runtimePrograms() throws IOException {
    try (DirectoryStream<Path> runtimes = Files.newDirectoryStream(erlang, "erts-*")) {
      return runtimes.iterator().next().resolve("bin");
    }
  }

  private ProcessBuilder node(String name, int port) throws IOException {
    Path home = Files.createDirectories(data.resolve(name));
    Path settings =
        Files.writeString(
            home.resolve("rabbitmq.conf"),
            """
            listeners.tcp.1 = 127.0.0.1:%d
            cluster_formation.peer_discovery_backend = classic_config
            cluster_formation.classic_config.nodes.1 = rabbit0@localhost
            """
                .formatted(port));
    var node = new ProcessBuilder(root.resolve(SCRIPTS).resolve("rabbitmq-server").toString());
    Map<String, String> environment = node.environment();
    environment.merge("PATH", data + File.pathSeparator, (old, more) -> more + old);
    environment.put("HOME", data.toString());
    environment.put("ERL_FLAGS", "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}");
    environment.put("ERL_EPMD_ADDRESS", "127.0.0.1");
    environment.put("ERL_EPMD_PORT", Integer.toString(mapperPort));
    environment.put("RABBITMQ_NODENAME", name + "@localhost");
    environment.put("RABBITMQ_CONFIG_FILE", settings.toString());
    environment.put("RABBITMQ_MNESIA_BASE", home.toString());
    environment.put("RABBITMQ_LOG_BASE", home.toString());
    environment.put("RABBITMQ_LOGS", "-");
    environment.put("RABBITMQ_ENABLED_PLUGINS_FILE", home.resolve("plugins").toString());
    // A node that has its name from the start skips a test of its port on every interface. Idle
    // schedulers must not spin, since the nodes share their cores.
    environment.put(
        "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS",
        "-sname %s@localhost +sbwt none +sbwtdcpu none +sbwtdio none".formatted(name));
    return node;
  }
}
