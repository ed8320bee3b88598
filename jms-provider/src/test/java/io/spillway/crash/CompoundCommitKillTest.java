package io.spillway.crash;

import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.JMSException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Sixteen threads commit to random overlapping sets of nearly full queues, and are killed. */
class CompoundCommitKillTest {
  private static final List<String> QUEUES = List.of("a", "b", "c", "d", "e");
  private static final int THREADS = 16;
  private static final int MOST_PER_QUEUE = 4;

  /** Leaves room for a commit even when every other thread holds a message while it waits. */
  private static final int LIMIT = THREADS + 2 * MOST_PER_QUEUE;

  @TempDir Path folder;

  @Test
  @Tag("slow")
  void commitsStayWholeAndWithinLimitsAcrossAKill() throws Exception {
    killRepeatedly(1);
  }

  @Test
  @Tag("slow")
  @Timeout(value = 2, unit = TimeUnit.HOURS)
  void commitsStayWholeAndWithinLimitsAcrossManyKills() throws Exception {
    killRepeatedly(Integer.getInteger("spillway.kills", 6));
  }

  private void killRepeatedly(int kills) throws Exception {
    Site site =
        Site.in(
            folder,
            "maxMessages=" + LIMIT,
            "sendTimeout=1m",
            "journalFileSize=64KB",
            "largeTransactionMessages=8");
    var random = new Random(Long.getLong("spillway.seed", 1));
    var ledger = new Ledger();
    int fullest = 0;
    for (int life = 0; life < kills; life++) {
      long firstNumber = life * 1_000_000_000L;
      int commits = 5 + random.nextInt(20);
      List<String> output;
      try (ChildJvm child = ChildJvm.start(folder, () -> work(site, firstNumber))) {
        // A thread that is deadlocked or starved never gets this far.
        child.awaitOutput(
            lines ->
                IntStream.range(0, THREADS)
                    .allMatch(i -> Clerk.countDone(lines, i + "#") >= commits));
        output = child.kill();
      }
      Map<String, List<Long>> queues = new TreeMap<>();
      try (RunningBroker copy = site.copyTo(Files.createTempDirectory(folder, "copy")).open()) {
        for (String queue : QUEUES) {
          queues.put(queue, copy.drain(queue));
          fullest = Math.max(fullest, queues.get(queue).size());
        }
      }
      ledger.audit(output, queues);
    }
    assertThat(fullest).as("messages in the fullest queue").isBetween(LIMIT / 2, LIMIT);
  }

  private static void work(Site site, long firstNumber) throws Exception {
    RunningBroker broker = site.open();
    var numbers = new AtomicLong(firstNumber);
    for (int i = 0; i < THREADS; i++) {
      Clerk.employ(
          "" + i,
          broker.session(SESSION_TRANSACTED),
          numbers,
          CompoundCommitKillTest::commitToSome);
    }
    Clerk.employ(
        "reader",
        broker.session(SESSION_TRANSACTED),
        numbers,
        (clerk, random) -> {
          for (String queue : QUEUES) {
            clerk.receive(queue, 1);
          }
          clerk.confirm();
        });
    while (true) {
      for (String queue : QUEUES) {
        assertThat(broker.depth(queue)).as("the depth of " + queue).isLessThanOrEqualTo(LIMIT);
      }
      LockSupport.parkNanos(20_000);
    }
  }

  private static void commitToSome(Clerk clerk, Random random) throws JMSException {
    List<String> queues = new ArrayList<>(QUEUES);
    Collections.shuffle(queues, random);
    clerk.receive(queues.get(random.nextInt(queues.size())), random.nextInt(2));
    for (String queue : queues.subList(0, 2 + random.nextInt(3))) {
      for (int i = random.nextInt(MOST_PER_QUEUE); i >= 0; i--) {
        clerk.send(queue, 200);
      }
    }
    clerk.confirm();
  }
}
