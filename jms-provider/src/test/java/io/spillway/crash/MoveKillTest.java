package io.spillway.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueRef;
import io.spillway.admin.Selection;
import jakarta.jms.DeliveryMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Operators move messages round three queues without end, and are killed at a random moment. */
class MoveKillTest {
  private static final List<String> QUEUES = List.of("a", "b", "limited");
  private static final int MESSAGES = 3000;

  @TempDir Path folder;

  @Test
  @Tag("slow")
  void eachMessageIsInExactlyOneQueueAfterAKill() throws Exception {
    killRepeatedly(1);
  }

  @Test
  @Tag("slow")
  @Timeout(value = 2, unit = TimeUnit.HOURS)
  void eachMessageIsInExactlyOneQueueAfterManyKills() throws Exception {
    killRepeatedly(Integer.getInteger("spillway.kills", 8));
  }

  private void killRepeatedly(int kills) throws Exception {
    Site site =
        Site.in(
            folder,
            "journalFileSize=64KB",
            "highWatermark=100",
            "lowWatermark=10",
            "destination.limited.maxMessages=" + 2 * MESSAGES);
    try (RunningBroker broker = site.open()) {
      for (int i = 0; i < QUEUES.size(); i++) {
        broker.send(QUEUES.get(i), DeliveryMode.PERSISTENT, i * 1000L, (i + 1) * 1000L);
      }
    }
    var random = new Random(Long.getLong("spillway.seed", 1));
    Set<List<Long>> arrangements = new HashSet<>(Set.of(Numbered.range(0, 1000)));
    for (int life = 0; life < kills; life++) {
      int moves = 6 + random.nextInt(30);
      try (ChildJvm child = ChildJvm.start(folder, () -> moveForEver(site))) {
        child.awaitOutput(lines -> lines.stream().filter("moved"::equals).count() >= moves);
        child.kill();
      }
      List<Long> all = new ArrayList<>();
      try (RunningBroker copy = site.copyTo(Files.createTempDirectory(folder, "copy")).open()) {
        for (String queue : QUEUES) {
          List<Long> numbers = copy.drain(queue);
          all.addAll(numbers);
          if (queue.equals("a")) {
            arrangements.add(numbers);
          }
        }
      }
      assertThat(all.stream().sorted().toList()).isEqualTo(Numbered.range(0, MESSAGES));
    }
    assertThat(arrangements).as("what the first queue has held").hasSizeGreaterThan(1);
  }

  private static void moveForEver(Site site) {
    BrokerAdmin admin = site.open().broker().admin();
    for (int i = 0; i < QUEUES.size(); i++) {
      QueueRef from = QueueRef.named(QUEUES.get(i));
      String to = QUEUES.get((i + 1) % QUEUES.size());
      ChildJvm.inBackground(
          () -> {
            var random = new Random(to.hashCode());
            while (true) {
              if (admin.move(from, Selection.ALL.atMost(1 + random.nextInt(700)), to).messages()
                  > 0) {
                System.out.println("moved");
              }
            }
          });
    }
    ChildJvm.awaitKill();
  }
}
