package io.spillway.server.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.server.demo.LoopbackCluster;
import io.spillway.server.soak.SoakMain.Role;
import io.spillway.server.soak.Workload.Tide;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Mixes features at random in a small heap on a small volume, and kills the processes. The seed
 * decides what each worker does, but not how the threads interleave.
 */
@Tag("slow")
@Timeout(value = 24, unit = TimeUnit.HOURS) // Each wait has a limit of its own.
class SoakTest {
  private static final int SECONDS = Integer.getInteger("soak.seconds", 40);
  private static final long SEED = Long.getLong("soak.seed", 1);
  private static final Duration START = Duration.ofMinutes(2);
  private static final Duration DRAIN = Duration.ofMinutes(10);
  private static final long EMPTY_HEAP_BYTES = 48L << 20;
  private static final long EMPTY_DISK_BYTES = 256L << 20;

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path directory;

  private final SplittableRandom random = new SplittableRandom(SEED);
  private final Findings findings = new Findings();
  private SoakedProcess server;
  private SoakedProcess clients;
  private int port;
  private int round;

  @Test
  void embedded() throws Exception {
    soak();
  }

  @Test
  void overTcp() throws Exception {
    port = LoopbackCluster.freePort();
    startServer();
    soak();
    server.stop();
    findings.assertNone();
  }

  @AfterEach
  void killWhatIsLeft() throws InterruptedException {
    System.out.println("Soaked with seed " + SEED + " in " + directory + ": " + findings.figures());
    for (SoakedProcess process : new SoakedProcess[] {clients, server}) {
      if (process != null) {
        process.close();
      }
    }
  }

  private void soak() throws IOException, InterruptedException {
    long endNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(SECONDS);
    while (System.nanoTime() - endNanos < 0) {
      playARound();
      if (random.nextInt(8) == 0) {
        audit();
      }
    }
    audit();
    assertThat(findings.figures().get("consumed")).isPositive();
    try (Stream<String> log = Files.lines(log())) {
      assertThat(log.filter(line -> line.contains(" ERROR ") || line.contains("OutOfMemoryError")))
          // Qpid JMS logs an error for each attempt to reach a server that has been killed.
          .filteredOn(line -> !line.contains("Failed to connect to remote at: amqp:"))
          .isEmpty();
    }
  }

  private void playARound() throws IOException, InterruptedException {
    startClients(
        List.of(Tide.RISING, Tide.RISING, Tide.LEVEL, Tide.FALLING).get(random.nextInt(4)));
    letTimePass();
    while (server != null && random.nextBoolean()) {
      restartServer();
      letTimePass();
    }
    if (random.nextInt(4) == 0) {
      clients.stop();
      return;
    }
    clients.close();
    tally(server == null ? "kills of the broker" : "kills of the clients");
    if (server == null) {
      findings.brokerCrashed();
      if (random.nextInt(4) == 0) {
        killWhileStarting();
      }
    }
  }

  /** Most stretches are short, and a few are long enough for a leak to show. */
  private void letTimePass() throws InterruptedException {
    double longestSeconds = Math.max(10, SECONDS / 20);
    findings.watch(
        Duration.ofMillis((long) (2000 * Math.pow(longestSeconds / 2, random.nextDouble()))));
  }

  private void killWhileStarting() throws IOException, InterruptedException {
    server = launch(Role.SERVER, Tide.LEVEL);
    findings.watch(Duration.ofMillis(random.nextInt(1500)));
    server.close();
    server = null;
    tally("kills during a start");
  }

  private void restartServer() throws IOException, InterruptedException {
    if (random.nextInt(4) == 0) {
      findings.accept(new Event.LinkCut());
      server.stop();
      startServer();
      findings.accept(new Event.LinkCut());
    } else {
      findings.brokerCrashed();
      server.close();
      startServer();
      findings.brokerCrashed();
      tally("kills of the broker");
    }
  }

  /** Empties the broker, which must then owe no message, and give back its heap and disk. */
  private void audit() throws IOException, InterruptedException {
    startClients(Tide.DRAIN);
    findings.await(Event.Drained.class, drained -> true, DRAIN);
    findings.audit();
    findings.await(
        Event.Usage.class,
        usage ->
            usage.messages() == 0
                && usage.heapBytes() < EMPTY_HEAP_BYTES
                && usage.diskBytes() < EMPTY_DISK_BYTES,
        START);
    clients.stop();
    findings.assertNone();
    tally("audits");
  }

  private void startServer() throws IOException, InterruptedException {
    server = launch(Role.SERVER, Tide.LEVEL);
    findings.await(Event.Ready.class, ready -> true, START);
  }

  private void startClients(Tide tide) throws IOException, InterruptedException {
    clients = launch(server == null ? Role.EMBEDDED : Role.CLIENT, tide);
    findings.await(Event.Ready.class, ready -> true, START);
  }

  private SoakedProcess launch(Role role, Tide tide) throws IOException {
    findings.forgetMilestones();
    return new SoakedProcess(
        log(), findings, role, directory.resolve("data"), port, tide, random.nextLong(), ++round);
  }

  private Path log() {
    return directory.resolve("soak.log");
  }

  private void tally(String what) {
    findings.accept(new Event.Tally(what, 1));
  }
}
