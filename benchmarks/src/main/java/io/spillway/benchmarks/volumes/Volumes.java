package io.spillway.benchmarks.volumes;

import io.spillway.admin.BrokerAdmin;
import io.spillway.benchmarks.scratch.Scratch;
import io.spillway.benchmarks.volumes.FaultyVolume.State;
import io.spillway.broker.Broker;
import io.spillway.client.ClientConnection;
import io.spillway.client.Domain;
import io.spillway.config.Settings;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerLink;
import io.spillway.link.Connector;
import io.spillway.platform.Platform;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Compares the rates of two queues while a third I/O manager's volume works, hangs and is full.
 * That manager's clients keep trying while it is in trouble, and are idle while it works, so the
 * rates to match are those of a broker with nothing else to do.
 */
public final class Volumes implements Connector {
  private static final int ROUNDS = 7;
  private static final long WARM_UP_MILLIS = 8000;
  private static final long COUNT_MILLIS = 3000;
  private static final long SETTLE_MILLIS = 500;
  private static final int KB = 1 << 10;

  private final FaultyVolume volume;
  private final Broker broker;
  private final List<QueueLoad> measured = new ArrayList<>();
  private final List<QueueLoad> troubled = new ArrayList<>();

  private Volumes(Path root) throws IOException, JMSException {
    Path faulty = Files.createDirectory(root.resolve("faulty"));
    Settings settings =
        Settings.none()
            .with("dataDir", root.resolve("data").toString())
            .with("memoryLimit", "64MB")
            .with("highWatermark", "1000")
            .with("sendTimeout", "500ms")
            .with("ioManager.faulty.dir", faulty.toString())
            .with("ioManager.sound.dir", Files.createDirectory(root.resolve("sound")).toString())
            .with("destination.faulty.>.ioManager", "faulty")
            .with("destination.spilling.ioManager", "sound");
    Platform system = Platform.system();
    volume = new FaultyVolume(faulty);
    broker =
        Broker.open(
            new Platform(volume.within(system.disk()), system.clock(), system.scheduler()),
            settings.broker("volumes"));
    Connection connection =
        new ClientConnection(this, settings.client(), InstantSource.system(), Domain.UNIFIED);
    connection.start();
    measured.add(new QueueLoad(connection, "persistent", true, KB, 100));
    measured.add(new QueueLoad(connection, "spilling", false, KB, 10_000));
    for (int i = 0; i < 4; i++) {
      troubled.add(new QueueLoad(connection, "faulty.spilling." + i, false, KB, 10_000));
    }
    troubled.add(new QueueLoad(connection, "faulty.bodies", true, 4 * KB * KB, 1));
  }

  public static void main(String[] args) throws Exception {
    try (Scratch scratch = Scratch.in(Scratch.DEFAULT_PARENT)) {
      var volumes = new Volumes(scratch.path());
      try (Broker broker = volumes.broker) {
        volumes.compare();
        broker.admin().ioManagers().forEach(System.out::println);
      }
    }
  }

  private void compare() throws InterruptedException {
    measured.forEach(load -> load.setRunning(true));
    troubled.forEach(load -> load.setRunning(true));
    Thread.sleep(WARM_UP_MILLIS);
    Map<State, List<double[]>> rates = new EnumMap<>(State.class);
    for (int round = 0; round < ROUNDS; round++) {
      for (State state : State.values()) {
        rates.computeIfAbsent(state, key -> new ArrayList<>()).add(ratesWhile(state));
      }
    }
    volume.become(State.WORKING);
    if (measured.stream().anyMatch(load -> load.failures() > 0)) {
      throw new IllegalStateException("A call failed on a queue whose own volume was working.");
    }
    System.out.println("| Queue | The other volume | Messages/s | Share |\n|---|---|--:|--:|");
    for (int i = 0; i < measured.size(); i++) {
      double alone = median(rates.getOrDefault(State.WORKING, List.of()), i);
      for (Map.Entry<State, List<double[]>> state : rates.entrySet()) {
        double rate = median(state.getValue(), i);
        System.out.printf(
            "| %s | %s | %,.0f | %.0f%% |%n",
            measured.get(i).queue(), state.getKey(), rate, 100 * rate / alone);
      }
    }
  }

  /** The trouble begins in the middle of traffic, and the count begins with it. */
  private double[] ratesWhile(State state) throws InterruptedException {
    volume.become(State.WORKING);
    troubled.forEach(load -> load.setRunning(state != State.WORKING));
    Thread.sleep(state == State.WORKING ? 4 * SETTLE_MILLIS : SETTLE_MILLIS);
    volume.become(state);
    long start = System.nanoTime();
    long[] before = measured.stream().mapToLong(QueueLoad::received).toArray();
    Thread.sleep(COUNT_MILLIS);
    double seconds = (System.nanoTime() - start) / 1e9;
    double[] rates = new double[before.length];
    for (int i = 0; i < rates.length; i++) {
      rates[i] = (measured.get(i).received() - before[i]) / seconds;
    }
    return rates;
  }

  private static double median(List<double[]> rounds, int load) {
    return rounds.stream().mapToDouble(rates -> rates[load]).sorted().toArray()[rounds.size() / 2];
  }

  @Override
  public BrokerLink connect(
      @Nullable String user, @Nullable String password, Consumer<BrokerException> onFailure) {
    return broker.connect(user, password, onFailure);
  }

  @Override
  public BrokerAdmin admin(@Nullable String user, @Nullable String password) {
    return broker.admin();
  }

  @Override
  public void close() {
    broker.close();
  }
}
