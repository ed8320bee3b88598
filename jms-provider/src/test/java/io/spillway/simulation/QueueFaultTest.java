package io.spillway.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.link.BrokerException;
import io.spillway.link.ConsumerLink;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.Delivery;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import io.spillway.message.Body;
import io.spillway.message.MessageBuilder;
import io.spillway.simulation.Interference.Operation;
import io.spillway.simulation.Interference.Verdict;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** A disk fault inside a queue's own work is reported or does no harm, and heals by itself. */
class QueueFaultTest {
  private static final Address QUEUE = Address.queue("q");

  private final AtomicInteger wakeUps = new AtomicInteger();
  private Clerk clerk;
  private SessionLink session;

  @Test
  void aDelayedMessageThatCannotBeReadIsReportedToAWaitingConsumer() {
    start("");
    long due = clerk.machine.clock.millis() + 1000;
    session.send(QUEUE, message(1, true).deliveryTime(due).delayed(true).build()).await();
    clerk.send("other", 100);
    ConsumerLink consumer = consumer(null);
    assertThat(consumer.poll(true)).isNull();

    fail(Operation.READ, Machine::isSegment);
    clerk.machine.clock.advance(Duration.ofSeconds(1));
    clerk.rest();
    assertThat(wakeUps).hasValue(1);
    assertThatThrownBy(() -> consumer.poll(true))
        .isInstanceOf(BrokerException.class)
        .hasMessageContaining("0000000001.log");

    clerk.machine.disk.interfere(Interference.NONE);
    assertThat(drain(consumer)).containsExactly(1L);
  }

  @Test
  void nonPersistentMessagesThatCannotBeSpilledKeepTheirOrder() {
    start("highWatermark=10&lowWatermark=1&redeliveryDelay=1s");
    for (int id = 0; id < 10; id++) {
      session.send(QUEUE, message(id, false).build());
    }
    ConsumerLink consumer = consumer(null);
    assertThat(drain(consumer)).hasSize(10);
    fail(Operation.CREATE, path -> path.startsWith(Machine.SPILL));
    session.rollback();
    assertThat(drain(consumer)).isEmpty();

    clerk.machine.clock.advance(Duration.ofSeconds(1));
    assertThat(drain(consumer)).isEqualTo(LongStream.range(0, 10).boxed().toList());
    session.acknowledgeAll().await();
    assertThat(clerk.broker().memoryUsed()).isZero();
  }

  @Test
  void aSelectorFindsItsMessagesWhenItsTreeCannotBeWritten() {
    start("memoryLimit=1MB");
    int depth = 150_000;
    try (SessionLink sender = open(SessionLink.Mode.TRANSACTED)) {
      for (int id = 0; id < depth; id++) {
        sender.send(QUEUE, new MessageBuilder(QUEUE).persistent(true).timestamp(id).build());
      }
      sender.commit(1).await();
    }
    Predicate<Path> tree = path -> path.startsWith(Machine.SPILL.resolve("lookup"));
    AtomicInteger failures = fail(Operation.WRITE, tree);
    assertThat(drain(consumer("JMSTimestamp = 149999"))).containsExactly(149_999L);
    clerk.rest();
    assertThat(failures).hasPositiveValue();
    assertThat(drain(consumer("JMSTimestamp = 70000"))).containsExactly(70_000L);
  }

  private void start(String options) {
    clerk = new Clerk(options);
    session = open(SessionLink.Mode.DIRECT);
  }

  private SessionLink open(SessionLink.Mode mode) {
    return clerk.broker().connect(null, null, e -> {}).openSession(mode);
  }

  private AtomicInteger fail(Operation which, Predicate<Path> where) {
    var failures = new AtomicInteger();
    clerk.machine.disk.interfere(
        (operation, path) ->
            operation == which && where.test(path) && failures.incrementAndGet() > 0
                ? Verdict.FAIL
                : Verdict.PROCEED);
    return failures;
  }

  private static MessageBuilder message(long id, boolean persistent) {
    return new MessageBuilder(QUEUE)
        .persistent(persistent)
        .timestamp(id)
        .body(Body.bytes(new byte[100]));
  }

  private ConsumerLink consumer(String selector) {
    return session.openConsumer(ConsumerSpec.of(QUEUE, selector, false), wakeUps::incrementAndGet);
  }

  private static List<Long> drain(ConsumerLink consumer) {
    List<Long> ids = new ArrayList<>();
    for (Delivery next = consumer.poll(false); next != null; next = consumer.poll(false)) {
      ids.add(next.message().timestamp());
    }
    return ids;
  }
}
