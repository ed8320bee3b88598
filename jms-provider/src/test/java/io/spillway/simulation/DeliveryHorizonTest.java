package io.spillway.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.link.BrokerException;
import io.spillway.link.ConsumerLink;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.Delivery;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import io.spillway.message.MessageBuilder;
import io.spillway.simulation.Interference.Operation;
import io.spillway.simulation.Interference.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** How many messages a crash flags as redelivered, and what that costs in syncs. */
class DeliveryHorizonTest {
  private static final Address QUEUE = Address.queue("q");

  private final Clerk clerk = new Clerk("");

  @Test
  void oneDeliveryFlagsAboutSixtyFourMessages() {
    send(QUEUE, 3000);
    take(1);
    clerk.cutPowerAndStart();
    assertThat(flagged()).isBetween(1L, 70L);
  }

  @Test
  void theHorizonRunsAheadOfAFastConsumerAndFallsBackWhenItStops() {
    send(QUEUE, 6000);
    AtomicInteger syncs = countSyncs();
    take(2000);
    assertThat(syncs).hasValueLessThan(10);
    clerk.machine.clock.advance(Duration.ofSeconds(1));
    clerk.rest();
    clerk.cutPowerAndStart();
    assertThat(flagged()).isBetween(2000L, 2070L);
  }

  @Test
  void aQueueWithFewOfTheBrokersMessagesNeedsNoSyncForEachDelivery() {
    for (int i = 0; i < 50; i++) {
      send(QUEUE, 1);
      send(Address.queue("busy"), 100);
    }
    AtomicInteger syncs = countSyncs();
    ConsumerLink consumer = consumer();
    for (int i = 0; i < 50; i++) {
      clerk.machine.clock.advance(Duration.ofSeconds(1));
      assertThat(consumer.poll(false)).isNotNull();
    }
    assertThat(syncs).hasValueLessThan(5);
  }

  @Test
  void aHorizonThatCannotBeWrittenIsReportedAndWrittenBeforeTheNextDelivery() {
    send(QUEUE, 1);
    ConsumerLink consumer = consumer();
    stallJournal();

    assertThatThrownBy(() -> consumer.poll(false))
        .isInstanceOf(BrokerException.class)
        .hasMessageContaining(".log");

    clerk.machine.disk.interfere(Interference.NONE);
    clerk.machine.background().pass(Duration.ofSeconds(5));
    assertThat(consumer.poll(false)).isNotNull();
    clerk.cutPowerAndStart();
    assertThat(flagged()).isOne();
  }

  /** The journal refuses commands once a write has failed and over 16 MB wait behind it. */
  private void stallJournal() {
    Address ballast = Address.queue("ballast");
    SessionLink session = open(SessionLink.Mode.DIRECT);
    // A body of this size would not go to the journal.
    var message = new MessageBuilder(ballast).properties(Map.of("ballast", "x".repeat(17 << 20)));
    var firstWrite = new AtomicBoolean(true);
    clerk.machine.disk.interfere(
        (operation, path) -> {
          if (operation != Operation.WRITE || !Machine.isSegment(path)) {
            return Verdict.PROCEED;
          }
          if (firstWrite.getAndSet(false)) {
            session.send(ballast, message.build()); // It arrives while that write is under way.
          }
          return Verdict.FAIL;
        });
    assertThatThrownBy(() -> clerk.send("other", true)).hasMessageContaining(".log");
  }

  private AtomicInteger countSyncs() {
    var syncs = new AtomicInteger();
    clerk.machine.disk.interfere(
        (operation, path) -> {
          syncs.addAndGet(operation == Operation.SYNC && Machine.isSegment(path) ? 1 : 0);
          return Verdict.PROCEED;
        });
    return syncs;
  }

  private void send(Address queue, int count) {
    try (SessionLink session = open(SessionLink.Mode.TRANSACTED)) {
      for (int i = 0; i < count; i++) {
        session.send(queue, new MessageBuilder(queue).persistent(true).build());
      }
      session.commit(1).await();
    }
  }

  private List<Delivery> take(int limit) {
    ConsumerLink consumer = consumer();
    List<Delivery> taken = new ArrayList<>();
    for (Delivery next; taken.size() < limit && (next = consumer.poll(false)) != null; ) {
      taken.add(next);
    }
    return taken;
  }

  private long flagged() {
    return take(Integer.MAX_VALUE).stream().filter(Delivery::redelivered).count();
  }

  private ConsumerLink consumer() {
    return open(SessionLink.Mode.DIRECT)
        .openConsumer(ConsumerSpec.of(QUEUE, null, false), () -> {});
  }

  private SessionLink open(SessionLink.Mode mode) {
    return clerk.broker().connect(null, null, e -> {}).openSession(mode);
  }
}
