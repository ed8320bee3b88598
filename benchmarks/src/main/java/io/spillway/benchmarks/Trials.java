package io.spillway.benchmarks;

import io.spillway.benchmarks.load.Load;
import io.spillway.benchmarks.load.Measure;
import io.spillway.benchmarks.load.Target;
import io.spillway.benchmarks.provider.Provider;
import io.spillway.benchmarks.scratch.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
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
      var target = new Target(provider, data.toFile(), freePort());
      try (Jvm server = startServer(target, logs.resolve(name + ".server.log"))) {
        server.awaitLine(Worker.READY, options.timeout);
        return runLoads(name, target, loads);
      }
    }
  }

  private Map<Measure, Double> runLoads(String name, Target target, List<Load> loads)
      throws IOException, InterruptedException {
    Map<Measure, Double> figures = new EnumMap<>(Measure.class);
    for (Load load : loads) {
      Path log = logs.resolve(name + "." + load.getClass().getSimpleName() + ".log");
      try (Jvm jvm = startWorker(target, load, log)) {
        figures.putAll(Worker.figuresIn(jvm.awaitLine(Worker.FIGURES, options.timeout)));
      }
    }
    return figures;
  }

  private Jvm startServer(Target target, Path log) throws IOException {
    if (target.provider().isPeer()) {
      return startWorker(target, new Worker.Serve(), log);
    }
    return start(
        log,
        "-jar",
        options.server.toString(),
        "start",
        "--data=" + target.data(),
        "--port=" + target.port(),
        "--memory-limit=" + (smallHeap ? SMALL_HEAP_BYTES / 4 : Provider.MEMORY_BYTES));
  }

  private Jvm startWorker(Target target, Load load, Path log) throws IOException {
    Jvm jvm = start(log, "-cp", System.getProperty("java.class.path"), Worker.class.getName());
    jvm.send(new Worker.Task(target, load));
    return jvm;
  }

  private Jvm start(Path log, String... arguments) throws IOException {
    List<String> command = new ArrayList<>(java);
    if (smallHeap) {
      command.add("-Xmx" + SMALL_HEAP_BYTES);
    }
    command.addAll(List.of(arguments));
    return new Jvm(command, log);
  }

  private static int freePort() throws IOException {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
