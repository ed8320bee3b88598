package io.spillway.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueRef;
import io.spillway.admin.Selection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What operators and duplicate ids hold stays within a small heap. */
@Tag("slow")
class AdminBeyondHeapTest {
  private static final List<String> SMALL_HEAP = List.of("-Xmx64m", "-XX:+ExitOnOutOfMemoryError");
  private static final int OPERATORS = 24;

  @TempDir Path folder;

  @Test
  void manyOperatorsReadAndMoveHugeMessagesAtOnce() throws Exception {
    Site site = Site.in(folder);
    try (ChildJvm child = ChildJvm.start(folder, SMALL_HEAP, () -> operate(site))) {
      assertThat(child.awaitSuccess()).contains("moved " + OPERATORS);
    }
  }

  private static void operate(Site site) throws Exception {
    ExecutorService operators = Executors.newFixedThreadPool(OPERATORS);
    try (RunningBroker broker = site.open()) {
      Session session = broker.session(Session.AUTO_ACKNOWLEDGE);
      BrokerAdmin admin = broker.broker().admin();
      List<Callable<Long>> tasks = new ArrayList<>();
      for (int i = 0; i < OPERATORS; i++) {
        QueueRef queue = QueueRef.named("q" + i);
        // Half of them are huge in the journal, and half have their bodies in files.
        Message message = Numbered.message(session, i, i % 2 == 0 ? 5 << 20 : 100);
        message.setStringProperty("ballast", "x".repeat(i % 2 == 0 ? 0 : 5 << 20));
        session.createProducer(session.createQueue(queue.name())).send(message);
        tasks.add(
            () -> {
              assertThat(admin.browse(queue, "", "", 10).messages()).hasSize(1);
              assertThat(admin.find(queue, Selection.ALL).truncated()).isTrue();
              assertThat(admin.deadLetters(queue, "").groups()).hasSize(1);
              assertThat(admin.previewRetry(queue, Selection.ALL).skipped()).isOne();
              return admin.move(queue, Selection.ALL, "all").messages();
            });
      }
      long moved = 0;
      for (Future<Long> result : operators.invokeAll(tasks)) {
        moved += result.get();
      }
      System.out.println("moved " + moved);
    } finally {
      operators.shutdown();
    }
  }

  @Test
  void everyDestinationKeepsItsWindowOfDuplicateIds() throws Exception {
    Site site = Site.in(folder, "duplicateIdWindow=5000");
    try (ChildJvm child = ChildJvm.start(folder, SMALL_HEAP, () -> sendTwice(site))) {
      assertThat(child.awaitSuccess()).contains("dropped 20");
    }
  }

  private static void sendTwice(Site site) throws JMSException {
    try (RunningBroker broker = site.open()) {
      Session session = broker.session(Session.SESSION_TRANSACTED);
      for (int ids : new int[] {5000, 1}) {
        for (int topic = 0; topic < 20; topic++) {
          MessageProducer producer = session.createProducer(session.createTopic("t" + topic));
          for (int id = 0; id < ids; id++) {
            Message message = session.createMessage();
            message.setStringProperty("_AMQ_DUPL_ID", id + "x".repeat(700));
            producer.send(message);
          }
          session.commit();
        }
      }
      System.out.println("dropped " + broker.broker().admin().overview().counters().dropped());
    }
  }
}
