package io.spillway.benchmarks;

import io.spillway.benchmarks.load.Load;
import io.spillway.benchmarks.load.Measure;
import io.spillway.benchmarks.load.Target;
import io.spillway.benchmarks.provider.Provider;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.Map;

/** The main class of a trial's JVM. It reads a task, prints its figures and waits to be killed. */
final class Worker {
  static final String FIGURES = "figures:";

  /** What Spillway's server and a peer's worker both print once they are listening. */
  static final String READY = " is ready at ";

  record Task(Target target, Load load) implements Serializable {}

  /** Makes this JVM a peer's server. */
  record Serve() implements Load {
    @Override
    public Map<Measure, Double> run(Target target) throws Exception {
      target.provider().startPeer(target.data().toPath(), target.port(), target.client());
      System.out.println(target.provider() + READY + target.port());
      return Map.of();
    }
  }

  /** Makes this JVM one of the two servers of an Artemis pair. */
  record ServeInPair(int partnerPort, boolean backup) implements Load {
    @Override
    public Map<Measure, Double> run(Target target) throws Exception {
      Provider.startInPair(target.data().toPath(), target.port(), partnerPort, backup);
      System.out.println(target.provider() + READY + target.port());
      return Map.of();
    }
  }

  private Worker() {}

  public static void main(String[] args) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> {
          failure.printStackTrace();
          Runtime.getRuntime().halt(1);
        });
    var task = (Task) new ObjectInputStream(System.in).readObject();
    var line = new StringBuilder(FIGURES);
    task.load()
        .run(task.target())
        .forEach((measure, value) -> line.append(' ').append(measure).append('=').append(value));
    System.out.println(line);

    // The input ends only if the parent has gone.
    System.in.readAllBytes();
    Runtime.getRuntime().halt(0);
  }

  static Map<Measure, Double> figuresIn(String line) {
    Map<Measure, Double> figures = new EnumMap<>(Measure.class);
    String fields = line.substring(line.indexOf(FIGURES) + FIGURES.length()).strip();
    for (String field : fields.split(" ", -1)) {
      String[] parts = field.split("=", 2);
      figures.put(Measure.valueOf(parts[0]), Double.valueOf(parts[1]));
    }
    return figures;
  }
}
