package io.spillway.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.Finding;
import io.spillway.admin.MessageInfo;
import io.spillway.admin.MessagePage;
import io.spillway.admin.Overview;
import io.spillway.admin.QueueQuery;
import io.spillway.admin.QueueRef;
import io.spillway.admin.Selection;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** An operator's questions of a deep and wide broker in a small heap. It prints their times. */
class AdminAtScaleTest {
  private static final QueueRef DEEP = QueueRef.named("deep");
  private static final int PER_SMALL_QUEUE = 10;
  private static final int REPEATS = 5;

  @TempDir Path folder;

  @Test
  @Tag("slow")
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void reduced() throws Exception {
    run(new Scale(64, 200_000, 0, "", 0), 500);
  }

  @Test
  @Tag("full-size")
  @Timeout(value = 1, unit = TimeUnit.HOURS)
  void tenMillionMessagesAndTenThousandQueues() throws Exception {
    run(new Scale(256, 10_000_000, 0, "", 0), 10_000);
  }

  private void run(Scale scale, int queues) throws Exception {
    Site site = scale.siteIn(folder);
    long messages = scale.smallMessages();
    scale.run(folder, () -> fillAndAsk(site, messages, queues));
  }

  private static void fillAndAsk(Site site, long messages, int queues) throws Exception {
    long deep = messages - (queues - 1L) * PER_SMALL_QUEUE;
    List<String> ids;
    try (var factory = new SpillwayConnectionFactory(site.url());
        BrokerAdmin admin = factory.createAdmin()) {
      ids = fill(factory, deep, queues);
      System.out.printf("%,d messages in %,d queues, as they were sent%n", messages, queues);
      ask(admin, messages, queues);
    }
    try (var factory = new SpillwayConnectionFactory(site.url());
        BrokerAdmin admin = factory.createAdmin()) {
      System.out.println("after a restart");
      ask(admin, messages, queues);
      Iterator<String> wanted = ids.iterator();
      MessageInfo last =
          time("find by id", () -> admin.find(DEEP, Selection.withId(wanted.next())));
      MessagePage page =
          time("a page far down the queue", () -> admin.browse(DEEP, "", last.position(), 100));
      assertThat(page.messages())
          .hasSize(100)
          .first()
          .extracting(MessageInfo::messageId)
          .isEqualTo(last.messageId());
      System.out.printf("heap after GC: %d MiB%n", Gauges.heapAfterGc() / Numbered.MIB);

      long started = System.nanoTime();
      assertThat(admin.move(DEEP, Selection.ALL.atMost(deep / 10), "moved").messages())
          .isEqualTo(deep / 10);
      System.out.printf("moved %,d in %.1f s%n", deep / 10, (System.nanoTime() - started) / 1e9);
      started = System.nanoTime();
      assertThat(admin.purge(DEEP, Selection.ALL).messages()).isEqualTo(deep - deep / 10);
      System.out.printf(
          "purged %,d in %.1f s%n", deep - deep / 10, (System.nanoTime() - started) / 1e9);
    }
  }

  /** Returns the ids of some messages, from the back of the deep queue to its front. */
  private static List<String> fill(SpillwayConnectionFactory factory, long deep, int queues)
      throws JMSException {
    List<String> ids = new ArrayList<>();
    try (Connection connection = factory.createConnection()) {
      Session session = connection.createSession(Session.SESSION_TRANSACTED);
      MessageProducer producer = session.createProducer(null);
      var queue = session.createQueue(DEEP.name());
      for (long number = 0; number < deep; number++) {
        Message message = Numbered.message(session, number, Numbered.SMALL);
        producer.send(queue, message);
        if (number % (deep / 20) == deep / 40) {
          ids.add(0, message.getJMSMessageID());
        }
        if (number % 1000 == 999) {
          session.commit();
        }
      }
      for (int i = 1; i < queues; i++) {
        for (int number = 0; number < PER_SMALL_QUEUE; number++) {
          producer.send(
              session.createQueue("small." + i), Numbered.message(session, number, Numbered.SMALL));
        }
        session.commit();
      }
    }
    return ids;
  }

  private static void ask(BrokerAdmin admin, long messages, int queues) {
    assertThat(time("overview", admin::overview))
        .extracting(Overview::depth, Overview::queues)
        .containsExactly(messages, queues);
    assertThat(
            time("the deepest 100 queues", () -> admin.queues(QueueQuery.deepest(100)))
                .queues()
                .get(0)
                .ref())
        .isEqualTo(DEEP);
    assertThat(
            time("every queue, diagnosed", () -> admin.queues(QueueQuery.deepest(queues))).queues())
        .hasSize(queues)
        .allMatch(each -> each.diagnosis().get(0).cause() == Finding.Cause.NO_CONSUMER);
    assertThat(time("the first page of 100", () -> admin.browse(DEEP, "", "", 100)).messages())
        .hasSize(100);
    assertThat(
            time("a page that a selector leaves empty", () -> admin.browse(DEEP, "x > 0", "", 100))
                .next())
        .isNotEmpty();
  }

  private static <T> T time(String what, Supplier<T> question) {
    double[] millis = new double[1 + REPEATS];
    T answer = null;
    for (int i = 0; i < millis.length; i++) {
      long started = System.nanoTime();
      answer = question.get();
      millis[i] = (System.nanoTime() - started) / 1e6;
    }
    System.out.printf(
        "  %s: %,.1f ms the first time, then at most %,.1f ms%n",
        what, millis[0], Arrays.stream(millis).skip(1).max().orElseThrow());
    return answer;
  }
}
