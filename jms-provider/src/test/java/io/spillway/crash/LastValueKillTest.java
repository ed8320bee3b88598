package io.spillway.crash;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.DeliveryMode.PERSISTENT;
import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Last-value queues across a kill, and with more values than the heap could hold. */
@Tag("slow")
class LastValueKillTest {
  private static final String ON = "lastValueKey=k";
  private static final String PROGRESS = "sent some more";
  private static final int STEP = 25_000;

  @TempDir Path folder;

  /** Sends some numbers in transactions of a size. Numbers that are {@code keys} apart collide. */
  private static void send(RunningBroker broker, int mode, long from, long to, long keys, int batch)
      throws JMSException {
    try (Session session = broker.session(SESSION_TRANSACTED)) {
      MessageProducer producer = session.createProducer(session.createQueue("q"));
      producer.setDeliveryMode(mode);
      for (long number = from; number < to; number++) {
        Message message = Numbered.message(session, number, Numbered.SMALL);
        message.setStringProperty("k", "key-" + number % keys);
        producer.send(message);
        if ((number + 1) % batch == 0 || number + 1 == to) {
          session.commit();
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {PERSISTENT, NON_PERSISTENT})
  void aValueInFlightDoesNotComeBackAfterItsSuccessorWasConsumed(int mode) throws Exception {
    Site site = Site.in(folder, ON);
    ChildJvm.crash(
        folder,
        () -> {
          // With no flusher, only what the broker waits for is on disk.
          RunningBroker broker = site.openWithoutBackgroundWork();
          send(broker, PERSISTENT, 0, 3, 3, 3);
          Session holder = broker.session(SESSION_TRANSACTED);
          Numbered.expect(holder.createConsumer(holder.createQueue("q")), 0, 3);
          send(broker, mode, 3, 5, 3, 1);
          Session other = broker.session(SESSION_TRANSACTED);
          Numbered.expect(other.createConsumer(other.createQueue("q")), 3, 5);
          other.commit();
          ChildJvm.awaitKill();
        });
    try (RunningBroker broker = site.open()) {
      assertThat(broker.drain("q")).isEqualTo(List.of(2L));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 30_000})
  void aKillRightAfterACommitLeavesOnlyTheNewest(int count) throws Exception {
    Site site = Site.in(folder, ON, "largeTransactionMessages=1000");
    ChildJvm.crash(
        folder,
        () -> {
          RunningBroker broker = site.openWithoutBackgroundWork();
          send(broker, PERSISTENT, 0, 2L * count, count / 2, count);
          ChildJvm.awaitKill();
        });
    try (RunningBroker broker = site.open()) {
      assertThat(broker.drain("q")).isEqualTo(Numbered.range(3L * count / 2, 2L * count));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {PERSISTENT, NON_PERSISTENT})
  void aValueThatWasNotFoundBeforeAKillStaysReplaced(int mode) throws Exception {
    Site site = Site.in(folder, ON);
    try (RunningBroker broker = site.open()) {
      send(broker, PERSISTENT, 0, 3000, 3000, 500);
    }
    ChildJvm.crash(
        folder,
        () -> {
          RunningBroker broker = site.openWithoutBackgroundWork();
          Session session = broker.session(SESSION_TRANSACTED);
          Message urgent = Numbered.message(session, 5999, Numbered.SMALL);
          urgent.setStringProperty("k", "key-2999");
          session.createProducer(session.createQueue("q")).send(urgent, mode, 9, 0);
          session.commit();
          Numbered.expect(session.createConsumer(session.createQueue("q")), 5999, 6000);
          session.commit();
          ChildJvm.awaitKill();
        });
    site.deleteIndex();

    try (RunningBroker broker = site.openWithoutBackgroundWork()) {
      assertThat(broker.drain("q")).isEqualTo(Numbered.range(0, 2999));
    }
  }

  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void moreValuesThanFitInTheHeapAreReplacedBeforeAndAfterAKill() throws Exception {
    replaceAll(Scale.REDUCED, 150_000);
  }

  @Test
  @Tag("full-size")
  @Timeout(value = 3, unit = TimeUnit.HOURS)
  void soAreTenMillion() throws Exception {
    replaceAll(Scale.FULL, Long.getLong("spillway.messages", Scale.FULL.smallMessages()));
  }

  private void replaceAll(Scale scale, long keys) throws Exception {
    Site site = Site.in(folder, scale.settings().isEmpty() ? ON : scale.settings() + "&" + ON);
    try (ChildJvm child =
        scale.start(
            folder,
            () -> {
              RunningBroker broker = site.open();
              for (long from = 0; from < keys + keys / 2; from += STEP) {
                send(broker, PERSISTENT, from, from + STEP, keys, 500);
                System.out.println(PROGRESS);
              }
              assertThat(broker.depth("q")).isEqualTo(keys);
              ChildJvm.awaitKill();
            })) {
      for (int step = 1; step <= (keys + keys / 2) / STEP; step++) {
        int steps = step;
        child.awaitOutput(lines -> Collections.frequency(lines, PROGRESS) >= steps);
      }
      child.awaitReady();
    }
    try (ChildJvm child = scale.start(folder, () -> replaceTheRest(site, keys))) {
      child.awaitSuccess().forEach(System.out::println);
    }
  }

  private static void replaceTheRest(Site site, long keys) throws JMSException {
    long started = System.nanoTime();
    try (RunningBroker broker = site.open()) {
      Session session = broker.session(AUTO_ACKNOWLEDGE);
      MessageConsumer consumer = session.createConsumer(session.createQueue("q"));
      Numbered.expect(consumer, keys / 2, keys / 2 + 1);
      System.out.printf(
          "start and first of %,d values: %,.0f ms%n", keys, (System.nanoTime() - started) / 1e6);
      send(broker, PERSISTENT, keys + keys / 2, 2 * keys, keys, 500);
      Numbered.expect(consumer, keys, 2 * keys);
      assertThat(consumer.receiveNoWait()).isNull();
    }
  }
}
