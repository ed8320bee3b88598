package io.spillway.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.link.ConsumerSpec;
import io.spillway.link.Delivery;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import io.spillway.simulation.Interference.Operation;
import io.spillway.simulation.Interference.Verdict;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a restart reads follows the work since the last checkpoint, and not the backlog. */
class RestartCostTest {
  private static final int SINCE_THE_CHECKPOINT = 10;

  @Test
  void aHundredTimesTheBacklogCostsOnlyAFewMorePages() {
    // The trees are a level deeper, and the table of segments is a page or two longer.
    assertThat(readsBeforeTheFirstMessage(10_000))
        .isLessThanOrEqualTo(readsBeforeTheFirstMessage(100) + 12);
  }

  private static int readsBeforeTheFirstMessage(int backlog) {
    var clerk = new Clerk("highWatermark=4");
    clerk.send("q", backlog);
    clerk.rest();
    clerk.send("q", SINCE_THE_CHECKPOINT);
    clerk.machine.disk.kill();
    List<Path> reads = new ArrayList<>();
    clerk.machine.disk.interfere(
        (operation, path) -> {
          if (operation == Operation.READ) {
            reads.add(path);
          }
          return Verdict.PROCEED;
        });

    clerk.start();
    Delivery first =
        clerk
            .broker()
            .connect(null, null, e -> {})
            .openSession(SessionLink.Mode.DIRECT)
            .openConsumer(ConsumerSpec.of(Address.queue("q"), null, false), () -> {})
            .poll(false);

    assertThat(first.message().timestamp()).isOne();
    assertThat(clerk.broker().recovery().replayedCommands()).isEqualTo(SINCE_THE_CHECKPOINT);
    assertThat(reads.stream().filter(Machine::isSegment).distinct()).hasSizeLessThanOrEqualTo(3);
    return reads.size();
  }
}
