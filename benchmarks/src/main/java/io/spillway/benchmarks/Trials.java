package io.spillway.benchmarks;

import io.spillway.benchmarks.load.Load;
import io.spillway.benchmarks.load.Measure;
import io.spillway.benchmarks.load.Target;
import io.spillway.benchmarks.provider.Client;
import io.spillway.benchmarks.provider.Provider;
import io.spillway.benchmarks.scratch.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Runs one trial at a time, each in a new directory that is deleted afterwards. */
final class Trials {
  private static final String LIBAIO_BINDING = "lib/linux-x86_64/libartemis-native-64.so";
  private static final long SMALL_HEAP_BYTES = 64L << 20;

  private final Options options;
  private final Path logs;
  private final List<String> java = new ArrayList<>();

  /** Whether the JVMs of the trial under way have 64 MB of heap. */
  private boolean smallHeap;

  Trials(Options options) throws IOException {
    this.options = options;
    this.logs = Files.createDirectories(options.out.resolve("logs"));
    Files.createDirectories(options.data);
    java.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    java.add("-XX:+ExitOnOutOfMemoryError");
    java.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
    java.add("-Djava.library.path=" + unpackLibaioBinding().getParent());
    java.addAll(options.allJvmOptions());
  }

  /** Artemis ships its libaio binding in a jar, but loads it only from a file. */
  private Path unpackLibaioBinding() throws IOException {
    Path file = options.data.resolve(Path.of(LIBAIO_BINDING).getFileName());
    try (InputStream in = Trials.class.getResourceAsStream("/" + LIBAIO_BINDING)) {
      Files.copy(Objects.requireNonNull(in), file, StandardCopyOption.REPLACE_EXISTING);
    }
    return file;
  }

  /**
   * Returns the figures of all the loads.
   *
   * @throws IllegalStateException if a JVM failed or ran out of time
   */
  Map<Measure, Double> run(Workload workload, Provider provider, int round, List<Load> loads)
      throws IOException, InterruptedException {
    String name = workload.name() + "." + provider + "." + round;
    smallHeap = workload.smallHeap();
    try (Scratch scratch = Scratch.in(options.data)) {
      Path data = scratch.path();
      if (!workload.remote() || provider == Provider.DISK) {
        return runLoads(name, new Target(provider, data.toFile(), Provider.IN_PROCESS), loads);
      }
      try (var servers = new ServerGroup()) {
        int port =
            startServers(
                provider,
                workload.client(),
                data,
                servers,
                logs.resolve(name + ".server").toString());
        return runLoads(name, new Target(provider, data.toFile(), port, workload.client()), loads);
      }
    }
  }

  /** Returns the port for clients. Each log's path starts with {@code log}. */
  private int startServers(
      Provider provider, Client client, Path data, ServerGroup servers, String log)
      throws IOException, InterruptedException {
    return switch (provider) {
      case SPILLWAY_CLUSTER ->
          new SpillwayCluster(spillway(), servers, log, options.timeout)
              .start(data, memoryLimit())
              .port();
      case ARTEMIS_PAIR -> startArtemisPair(data, servers, log);
      case RABBITMQ ->
          new RabbitCluster(options.rabbitmq, data).start(servers, log, options.timeout);
      default -> {
        var target = new Target(provider, data.toFile(), ServerGroup.freePort(), client);
        servers
            .add(startServer(target, Path.of(log + ".log")))
            .awaitLine(Worker.READY, options.timeout);
        yield target.port();
      }
    };
  }

  private int startArtemisPair(Path data, ServerGroup servers, String log)
      throws IOException, InterruptedException {
    int[] ports = {ServerGroup.freePort(), ServerGroup.freePort()};
    for (int i = 0; i < ports.length; i++) {
      var target = new Target(Provider.ARTEMIS_PAIR, data.resolve("server" + i).toFile(), ports[i]);
      var serve = new Worker.ServeInPair(ports[1 - i], /* backup= */ i == 1);
      servers
          .add(startWorker(target, serve, Path.of(log + "." + i + ".log")))
          .awaitLine(Worker.READY, options.timeout);
    }
    return ports[0];
  }

  private Map<Measure, Double> runLoads(String name, Target target, List<Load> loads)
      throws IOException, InterruptedException {
    Map<Measure, Double> figures = new EnumMap<>(Measure.class);
    for (Load load : loads) {
      Path log = logs.resolve(name + "." + load.getClass().getSimpleName() + ".log");
      try (ChildProcess jvm = startWorker(target, load, log)) {
        figures.putAll(Worker.figuresIn(jvm.awaitLine(Worker.FIGURES, options.timeout)));
      }
    }
    return figures;
  }

  private ChildProcess startServer(Target target, Path log) throws IOException {
    if (target.provider().isPeer()) {
      return startWorker(target, new Worker.Serve(), log);
    }
    List<String> command = spillway();
    command.addAll(
        List.of(
            "start",
            "--data=" + target.data(),
            "--port=" + target.port(),
            "--memory-limit=" + memoryLimit()));
    return new ChildProcess(new ProcessBuilder(command), log);
  }

  private long memoryLimit() {
    return smallHeap ? SMALL_HEAP_BYTES / 4 : Provider.MEMORY_BYTES;
  }

  private ChildProcess startWorker(Target target, Load load, Path log) throws IOException {
    List<String> command =
        java("-cp", System.getProperty("java.class.path"), Worker.class.getName());
    var worker = new ChildProcess(new ProcessBuilder(command), log);
    worker.send(new Worker.Task(target, load));
    return worker;
  }

  private List<String> spillway() {
    return java("-jar", options.server.toString());
  }

  private List<String> java(String... arguments) {
    List<String> command = new ArrayList<>(java);
    if (smallHeap) {
      command.add("-Xmx" + SMALL_HEAP_BYTES);
    }
    command.addAll(List.of(arguments));
    return command;
  }
}
