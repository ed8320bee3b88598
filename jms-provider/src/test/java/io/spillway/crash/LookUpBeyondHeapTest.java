package io.spillway.crash;

import static jakarta.jms.Session.SESSION_TRANSACTED;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A consumer for each correlation id, on queues of very different depths, in a small heap. */
@Tag("full-size")
class LookUpBeyondHeapTest {
  /** The first is scanned. The second is just deep enough for a look-up tree. */
  private static final List<Integer> DEPTHS = List.of(1000, 2000, 1_000_000);

  private static final int ROUNDS = 400;
  private static final int PER_ROUND = 100;

  @TempDir Path folder;

  @Test
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void eachConsumerGetsItsOwnMessage() throws Exception {
    Site site = Site.in(folder, "maxDeliveries=unlimited");
    Scale.FULL.run(folder, () -> compareDepths(site));
  }

  private static void compareDepths(Site site) throws JMSException {
    try (RunningBroker broker = site.open()) {
      Session session = broker.session(SESSION_TRANSACTED);
      Map<Integer, List<Long>> nanos = new TreeMap<>();
      for (int depth : DEPTHS) {
        fill(session, depth);
        System.out.printf("first among %,d: %,.0f ms%n", depth, lookUp(session, depth, 0) / 1e6);
        session.rollback();
        nanos.put(depth, new ArrayList<>());
      }
      // The depths take turns, so that they share the compiler's work and the machine's load.
      var random = new Random(1);
      for (int round = 0; round < ROUNDS; round++) {
        for (int depth : DEPTHS) {
          for (int number : random.ints(0, depth).distinct().limit(PER_ROUND).toArray()) {
            nanos.get(depth).add(lookUp(session, depth, number));
          }
          session.rollback();
        }
      }
      nanos.forEach(
          (depth, all) -> {
            List<Long> warm = all.stream().skip(all.size() / 2).sorted().toList();
            System.out.printf(
                "among %,d: median %.1f us, 99th percentile %.1f us%n",
                depth, warm.get(warm.size() / 2) / 1e3, warm.get(warm.size() * 99 / 100) / 1e3);
          });
    }
  }

  private static void fill(Session session, int depth) throws JMSException {
    MessageProducer producer = session.createProducer(session.createQueue("replies" + depth));
    for (int number = 0; number < depth; number++) {
      Message message = Numbered.message(session, number, Numbered.SMALL);
      message.setJMSCorrelationID("id-" + number);
      producer.send(message);
      if (number % 1000 == 999) {
        session.commit();
      }
    }
  }

  /** Returns how long it took to open a consumer, get its message and close it. */
  private static long lookUp(Session session, int depth, int number) throws JMSException {
    Queue queue = session.createQueue("replies" + depth);
    long started = System.nanoTime();
    try (var consumer = session.createConsumer(queue, "JMSCorrelationID = 'id-" + number + "'")) {
      Numbered.expect(consumer, number, number + 1);
    }
    return System.nanoTime() - started;
  }
}
