package io.spillway.crash;

import static jakarta.jms.DeliveryMode.PERSISTENT;
import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** One transaction holds many times the heap, while a second queue keeps flowing. */
class TransactionBeyondHeapTest {
  @TempDir Path folder;

  @Test
  @Tag("slow")
  void itCommitsAndRollsBackWhole() throws Exception {
    sendAndReceive(Scale.REDUCED);
  }

  @Test
  @Tag("full-size")
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void itCommitsAndRollsBackWholeAtFullSize() throws Exception {
    sendAndReceive(Scale.FULL);
  }

  @Test
  @Tag("slow")
  void aKillBeforeTheCommitGivesTheSpaceBack() throws Exception {
    killBeforeCommit(Scale.REDUCED);
  }

  @Test
  @Tag("full-size")
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void aKillBeforeTheCommitGivesTheSpaceBackAtFullSize() throws Exception {
    killBeforeCommit(Scale.FULL);
  }

  private void sendAndReceive(Scale scale) throws Exception {
    Site site = scale.siteIn(folder);
    scale.run(
        folder,
        () -> {
          var gauges = new Gauges(site);
          try (RunningBroker broker = site.open()) {
            try (var bystander = new Bystander(broker)) {
              passThrough(broker, gauges, bystander, scale.kibMessages() / 16);
              passThrough(broker, gauges, bystander, scale.kibMessages());
            }
            gauges.awaitDiskBelow(scale.restingDiskBytes());
          }
        });
  }

  private static void passThrough(
      RunningBroker broker, Gauges gauges, Bystander bystander, long count) throws Exception {
    Session session = broker.session(SESSION_TRANSACTED);
    MessageConsumer consumer = session.createConsumer(session.createQueue("batch"));
    Gauges.Stretch receive = (from, to) -> Numbered.expect(consumer, from, to);

    bystander.watch("send", () -> gauges.phase("send", count, sender(session)));
    assertThat(broker.drain("batch")).isEmpty();
    bystander.watch("commit of the sends", session::commit);
    assertThat(broker.depth("batch")).isEqualTo(count);

    bystander.watch("receive", () -> gauges.phase("receive", count, receive));
    assertThat(consumer.receiveNoWait()).isNull();
    bystander.watch("rollback", session::rollback);
    bystander.watch("receive again", () -> gauges.phase("receive again", count, receive));
    bystander.watch("commit of the receives", session::commit);
    assertThat(consumer.receiveNoWait()).isNull();
    assertThat(broker.depth("batch")).isZero();
    session.close();
  }

  private void killBeforeCommit(Scale scale) throws Exception {
    Site site = scale.siteIn(folder);
    try (ChildJvm child =
        scale.start(
            folder,
            () -> {
              RunningBroker broker = site.open();
              broker.send("batch", PERSISTENT, 0, 3);
              Session session = broker.session(SESSION_TRANSACTED);
              Numbered.expect(session.createConsumer(session.createQueue("batch")), 0, 2);
              sender(session).run(0, scale.kibMessages());
              ChildJvm.awaitKill();
            })) {
      child.awaitReady();
      child.kill();
    }
    long diskBytes = site.diskBytes();
    assertThat(diskBytes).isGreaterThan(scale.kibMessages() * Numbered.KIB * 9 / 10);

    scale.run(
        folder,
        () -> {
          long started = System.nanoTime();
          try (RunningBroker broker = site.open()) {
            System.out.printf("restart: %.0f ms%n", (System.nanoTime() - started) / 1e6);
            assertThat(broker.broker().recovery().rebuiltIndex()).isFalse();
            site.awaitDiskBelow(scale.restingDiskBytes());
            System.out.printf(
                "disk: %d MiB at the kill, %d MiB now%n",
                diskBytes / Numbered.MIB, site.diskBytes() / Numbered.MIB);
            assertThat(broker.drain("batch")).isEqualTo(Numbered.range(0, 3));
          }
        });
  }

  private static Gauges.Stretch sender(Session session) throws JMSException {
    MessageProducer producer = session.createProducer(session.createQueue("batch"));
    return (from, to) -> {
      for (long number = from; number < to; number++) {
        producer.send(Numbered.message(session, number, Numbered.KIB));
      }
    };
  }

  /** Sends and receives persistent messages on a queue of its own, one at a time. */
  private static final class Bystander implements AutoCloseable {
    private final AtomicLong roundTrips = new AtomicLong();
    private final AtomicLong slowestNanos = new AtomicLong();
    private final Thread thread;
    private volatile boolean closed;

    Bystander(RunningBroker broker) throws JMSException {
      Session session = broker.session(AUTO_ACKNOWLEDGE);
      Queue queue = session.createQueue("bystander");
      MessageProducer producer = session.createProducer(queue);
      MessageConsumer consumer = session.createConsumer(queue);
      thread =
          ChildJvm.inBackground(
              () -> {
                for (long number = 0; !closed; number = roundTrips.incrementAndGet()) {
                  long started = System.nanoTime();
                  producer.send(Numbered.message(session, number, Numbered.SMALL));
                  Numbered.expect(consumer, number, number + 1);
                  slowestNanos.accumulateAndGet(System.nanoTime() - started, Math::max);
                }
              });
    }

    /** Runs a step, checks that messages flow before the next, and prints how both fared. */
    void watch(String name, ChildJvm.Program step) throws Exception {
      long before = roundTrips.get();
      long started = System.nanoTime();
      step.run();
      long nanos = System.nanoTime() - started;
      long after = roundTrips.get();
      await().atMost(Duration.ofMinutes(1)).until(() -> roundTrips.get() > after);
      System.out.printf(
          "%s took %,.0f ms; the second queue made %,d round trips, the slowest in %,.0f ms%n",
          name, nanos / 1e6, after - before, slowestNanos.getAndSet(0) / 1e6);
    }

    @Override
    public void close() throws InterruptedException {
      closed = true;
      thread.join();
    }
  }
}
