package io.spillway.crash;

import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Lists, forwarding, wildcards, retained messages and ackTimeout, on one backlog across a kill. */
@Tag("full-size")
class RoutingAtScaleTest {
  private static final long MESSAGES =
      Long.getLong("spillway.messages", Scale.FULL.smallMessages());
  private static final int STEPS = 200;
  private static final int BATCH = 500;
  private static final int HELD = 20_000;
  private static final String PROGRESS = "sent some more";

  @TempDir Path folder;

  @Test
  @Timeout(value = 3, unit = TimeUnit.HOURS)
  void everyMessageArrivesOnceAndInOrder() throws Exception {
    Site site =
        Site.in(
            folder,
            "forward.f.from=in&forward.f.to=deep.q&forward.f.mode=forwardOnly",
            "destination.news.retainMessages=" + (MESSAGES - BATCH),
            "destination.deep.q.ackTimeout=30s");
    try (ChildJvm child = Scale.FULL.start(folder, () -> fill(site))) {
      for (int step = 1; step <= STEPS; step++) {
        int steps = step;
        child.awaitOutput(lines -> Collections.frequency(lines, PROGRESS) >= steps);
      }
      child.awaitReady();
    }
    try (ChildJvm child = Scale.FULL.start(folder, () -> consume(site))) {
      child.awaitSuccess().forEach(System.out::println);
    }
  }

  private static void fill(Site site) throws JMSException {
    Session session = site.open().session(SESSION_TRANSACTED);
    MessageProducer producer = session.createProducer(session.createQueue("in,topic://news"));
    for (long number = 0; number < MESSAGES; number++) {
      producer.send(Numbered.message(session, number, Numbered.SMALL));
      if ((number + 1) % BATCH == 0) {
        session.commit();
      }
      if ((number + 1) % (MESSAGES / STEPS) == 0) {
        System.out.println(PROGRESS);
      }
    }
    ChildJvm.awaitKill();
  }

  private static void consume(Site site) throws JMSException {
    long started = System.nanoTime();
    try (RunningBroker broker = site.open()) {
      started = report("start", started);
      timeOut(broker);
      started = report("timeout of " + HELD, started);

      Session session = broker.session(SESSION_TRANSACTED);
      drain(session, session.createConsumer(session.createQueue("deep.*")), 0);
      started = report("wildcard consumer", started);

      MessageConsumer late =
          session.createConsumer(session.createTopic("news?consumer.retroactive=true"));
      started = report("retroactive subscription", started);
      drain(session, late, BATCH);
      report("retroactive consumer", started);
    }
  }

  private static void timeOut(RunningBroker broker) throws JMSException {
    try (Session stuck = broker.session(SESSION_TRANSACTED)) {
      Numbered.expect(stuck.createConsumer(stuck.createQueue("deep.q")), 0, HELD);
      await()
          .atMost(Duration.ofMinutes(5))
          .until(() -> broker.broker().statistics("deep.q").inFlight() == 0);
      assertThatThrownBy(stuck::commit).isInstanceOf(TransactionRolledBackException.class);
    }
  }

  private static void drain(Session session, MessageConsumer consumer, long first)
      throws JMSException {
    for (long from = first; from < MESSAGES; from += BATCH) {
      Numbered.expect(consumer, from, from + BATCH);
      session.commit();
    }
    assertThat(consumer.receiveNoWait()).isNull();
  }

  private static long report(String step, long startedNanos) {
    long now = System.nanoTime();
    System.out.printf(
        "%s, with %,d messages: %,.0f ms%n", step, MESSAGES, (now - startedNanos) / 1e6);
    return now;
  }
}
