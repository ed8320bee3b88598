package io.spillway.crash;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.DeliveryMode.PERSISTENT;
import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A backlog many times the heap goes in, comes out in order, and gives its disk space back. */
class BacklogBeyondHeapTest {
  private static final int PER_COMMIT = 1000;

  @TempDir Path folder;

  enum Backlog {
    SMALL_PERSISTENT(Numbered.SMALL, PERSISTENT, 0),
    SMALL_NON_PERSISTENT(Numbered.SMALL, NON_PERSISTENT, 0),
    SMALL_FOR_TWO_OFFLINE_SUBSCRIBERS(Numbered.SMALL, PERSISTENT, 2),
    KIB_PERSISTENT(Numbered.KIB, PERSISTENT, 0),
    KIB_NON_PERSISTENT(Numbered.KIB, NON_PERSISTENT, 0);

    final int size;
    final int deliveryMode;
    final int subscribers;

    Backlog(int size, int deliveryMode, int subscribers) {
      this.size = size;
      this.deliveryMode = deliveryMode;
      this.subscribers = subscribers;
    }
  }

  @Tag("slow")
  @ParameterizedTest
  @EnumSource
  void theHeapStaysFlat(Backlog backlog) throws Exception {
    run(Scale.REDUCED, backlog);
  }

  @Tag("full-size")
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  @ParameterizedTest
  @EnumSource
  void theHeapStaysFlatAtFullSize(Backlog backlog) throws Exception {
    run(Scale.FULL, backlog);
  }

  private void run(Scale scale, Backlog backlog) throws Exception {
    Site site = scale.siteIn(folder);
    scale.run(folder, () -> fillAndDrain(site, scale, backlog));
  }

  private static void fillAndDrain(Site site, Scale scale, Backlog backlog) throws JMSException {
    long count = backlog.size == Numbered.SMALL ? scale.smallMessages() : scale.kibMessages();
    var gauges = new Gauges(site);
    try (RunningBroker broker = site.open()) {
      // A sync for each of millions of messages would take hours.
      Session sending =
          broker.session(
              backlog.deliveryMode == PERSISTENT ? SESSION_TRANSACTED : AUTO_ACKNOWLEDGE);
      Session receiving = broker.session(AUTO_ACKNOWLEDGE);
      Queue queue = sending.createQueue("backlog");
      Topic topic = sending.createTopic("backlog");
      for (int i = 0; i < backlog.subscribers; i++) {
        receiving.createSharedDurableConsumer(topic, "subscriber" + i).close();
      }
      MessageProducer producer = sending.createProducer(backlog.subscribers == 0 ? queue : topic);
      producer.setDeliveryMode(backlog.deliveryMode);

      gauges.phase(
          backlog + " in",
          count,
          (from, to) -> {
            for (long next = from + 1; next <= to; next++) {
              producer.send(Numbered.message(sending, next - 1, backlog.size));
              if (sending.getTransacted() && (next % PER_COMMIT == 0 || next == to)) {
                sending.commit();
              }
            }
          });

      for (int i = 0; i < Math.max(1, backlog.subscribers); i++) {
        MessageConsumer consumer =
            backlog.subscribers == 0
                ? receiving.createConsumer(queue)
                : receiving.createSharedDurableConsumer(topic, "subscriber" + i);
        gauges.phase(backlog + " out", count, (from, to) -> Numbered.expect(consumer, from, to));
        assertThat(consumer.receiveNoWait()).isNull();
      }
      gauges.awaitDiskBelow(scale.restingDiskBytes());
    }
  }
}
