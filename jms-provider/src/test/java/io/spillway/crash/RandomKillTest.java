package io.spillway.crash;

import static jakarta.jms.DeliveryMode.PERSISTENT;
import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.CLIENT_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kills a broker again and again. {@code -Dspillway.kills=N} sets the length of the slow test, and
 * {@code -Dspillway.seed=N} picks other moments.
 */
class RandomKillTest {
  private static final List<String> QUEUES = List.of("plain", "left", "right", "moved", "unread");
  private static final String OPEN = "the broker is open";
  private static final int LIVES_PER_DIRECTORY = 12;

  @TempDir Path folder;

  private final Random random = new Random(Long.getLong("spillway.seed", 1));
  private final Map<String, Integer> killsByPhase = new TreeMap<>();

  @Test
  @Tag("slow")
  void whatReturnedSurvivesAFewKills() throws Exception {
    killRepeatedly(4);
  }

  @Test
  @Tag("slow")
  @Timeout(value = 2, unit = TimeUnit.HOURS)
  void whatReturnedSurvivesManyKills() throws Exception {
    killRepeatedly(Integer.getInteger("spillway.kills", 16));
  }

  @Test
  void aKillBeforeALateFirstCheckpointIsNoReasonToRebuild() throws Exception {
    Site site = Site.in(folder, "journalFileSize=64KB");
    ChildJvm.crash(
        folder,
        () -> {
          RunningBroker broker = site.openWithoutBackgroundWork();
          broker.churn(Numbered.MIB);
          broker.send("plain", PERSISTENT, 0, 3);
          ChildJvm.awaitKill();
        });

    try (RunningBroker broker = site.open()) {
      assertThat(broker.broker().recovery().rebuiltIndex()).isFalse();
      assertThat(broker.drain("plain")).isEqualTo(Numbered.range(0, 3));
    }
  }

  private void killRepeatedly(int kills) throws Exception {
    long operations = 0;
    for (int killed = 0; killed < kills; killed += LIVES_PER_DIRECTORY) {
      Site site =
          Site.in(
              Files.createTempDirectory(folder, "site"),
              "journalFileSize=64KB",
              "largeTransactionMessages=20",
              "highWatermark=50",
              "maxDeliveries=unlimited");
      var ledger = new Ledger();
      for (int life = 0; life < Math.min(LIVES_PER_DIRECTORY, kills - killed); life++) {
        audit(site, ledger, liveAndDie(site, life));
      }
      operations += ledger.operations();
    }
    assertThat(operations).isPositive();
    System.out.println("Kills: " + killsByPhase + ", operations checked: " + operations);
  }

  /**
   * Even lives end at one of the first changes to the disk, and odd ones at any time under load.
   */
  private List<String> liveAndDie(Site site, int life) throws IOException {
    boolean early = life % 2 == 0;
    int change =
        early ? 1 + random.nextInt(life == 0 ? 12 : 4 << random.nextInt(4)) : Integer.MAX_VALUE;
    int operations = 1 + random.nextInt(2000);
    try (ChildJvm child = ChildJvm.start(folder, () -> work(site, life, change))) {
      if (early) {
        child.awaitReady();
      } else {
        child.awaitOutput(lines -> Clerk.countDone(lines, "") >= operations);
      }
      List<String> output = child.kill();
      String phase =
          output.contains(OPEN) ? "under load" : life == 0 ? "in first start" : "in recovery";
      killsByPhase.merge(phase, 1, Integer::sum);
      return output;
    }
  }

  /** Examines a copy, which leaves the recovery of the original to the next child. */
  private void audit(Site site, Ledger ledger, List<String> output) throws Exception {
    assertThat(output).noneMatch(line -> line.contains("ERROR") || line.contains("rebuilt"));
    Map<String, List<Long>> queues = new TreeMap<>();
    try (RunningBroker copy = site.copyTo(Files.createTempDirectory(folder, "copy")).open()) {
      assertThat(copy.broker().recovery().rebuiltIndex()).as("rebuilt the index").isFalse();
      for (String queue : QUEUES) {
        long depth = copy.depth(queue);
        queues.put(queue, copy.drain(queue));
        assertThat(queues.get(queue)).as(queue).isSorted().hasSize((int) depth);
      }
    }
    ledger.audit(output, queues);
  }

  /** Each queue has one sender, so its numbers rise. The unread one makes reclaim copy forward. */
  private static void work(Site site, int life, int fatalChange) throws Exception {
    RunningBroker broker = site.open(Tripwire.beforeChange(fatalChange));
    System.out.println(OPEN);
    var numbers = new AtomicLong(life * 1_000_000_000L);
    Clerk.employ(
        "sender",
        broker.session(AUTO_ACKNOWLEDGE),
        numbers,
        (clerk, random) -> clerk.send(random.nextInt(20) == 0 ? "unread" : "plain", size(random)));
    Clerk.employ(
        "batcher",
        broker.session(SESSION_TRANSACTED),
        numbers,
        (clerk, random) -> {
          for (int i = batch(random); i > 0; i--) {
            clerk.send(random.nextBoolean() ? "left" : "right", size(random));
          }
          clerk.confirmMostly(random);
        });
    Clerk.employ(
        "mover",
        broker.session(SESSION_TRANSACTED),
        numbers,
        (clerk, random) -> {
          for (int i = clerk.receive("left", batch(random)); i > 0; i--) {
            clerk.send("moved", size(random));
          }
          clerk.confirmMostly(random);
        });
    for (String queue : List.of("plain", "right", "moved")) {
      int mode = queue.equals("moved") ? SESSION_TRANSACTED : CLIENT_ACKNOWLEDGE;
      Clerk.employ(
          queue,
          broker.session(mode),
          numbers,
          (clerk, random) -> {
            clerk.receive(queue, batch(random));
            clerk.confirmMostly(random);
          });
    }
    Thread.currentThread().join();
  }

  /** One batch in six or so is a large transaction. */
  private static int batch(Random random) {
    return 1 + random.nextInt(random.nextInt(4) == 0 ? 60 : 5);
  }

  private static int size(Random random) {
    return Numbered.SMALL + random.nextInt(random.nextInt(50) == 0 ? 20_000 : 600);
  }
}
