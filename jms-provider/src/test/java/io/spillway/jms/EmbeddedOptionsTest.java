package io.spillway.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The options that ActiveMQ Classic's users put in a {@code vm://} URL. */
class EmbeddedOptionsTest {
  private static final String DELETE_ALL = "&broker.deleteAllMessagesOnStartup=true";

  private static String receiveThenSend(String url, String next) {
    try (var factory = new SpillwayConnectionFactory(url);
        JMSContext jms = factory.createContext()) {
      String found;
      try (JMSConsumer consumer = jms.createConsumer(jms.createQueue("q"))) {
        found = consumer.receiveBodyNoWait(String.class);
      }
      jms.createProducer().send(jms.createQueue("q"), next);
      return found;
    }
  }

  @Test
  void deleteAllMessagesOnStartupEmptiesTheStoreAndNothingElse(@TempDir Path directory)
      throws Exception {
    String url = "vm://wiped?journalFileSize=64KB&jmx=false&dataDir=" + directory;
    Path other = Files.writeString(directory.resolve("notes.txt"), "mine");
    receiveThenSend(url, "old");

    assertThat(receiveThenSend(url + DELETE_ALL, "new")).isNull();
    assertThat(receiveThenSend(url, "last")).isEqualTo("new");
    assertThat(other).exists();
  }

  @Test
  void deleteAllMessagesOnStartupLeavesARunningBrokersStoreAlone(@TempDir Path directory) {
    String options = "?journalFileSize=64KB&jmx=false&dataDir=" + directory;
    try (var running = new SpillwayConnectionFactory("vm://running" + options);
        JMSContext jms = running.createContext()) {
      jms.createProducer().send(jms.createQueue("q"), "kept");
      assertThatThrownBy(() -> receiveThenSend("vm://second" + options + DELETE_ALL, "x"))
          .hasMessageContaining("in use");
    }

    assertThat(receiveThenSend("vm://running" + options, "x")).isEqualTo("kept");
  }

  @Test
  void withWaitForStartAFactoryJoinsABrokerThatStartsLater() throws Exception {
    var joining =
        new FutureTask<>(
            () -> receiveThenSend("vm://late?create=false&waitForStart=60000", "hello"));
    var thread = new Thread(joining);
    thread.start();
    await().until(() -> joining.isDone() || thread.getState() == Thread.State.TIMED_WAITING);

    try (var starter = new SpillwayConnectionFactory("vm://late?persistent=false&jmx=false");
        JMSContext jms = starter.createContext()) {
      joining.get();
      assertThat(jms.createConsumer(jms.createQueue("q")).receiveBodyNoWait(String.class))
          .isEqualTo("hello");
    }
  }

  @Test
  void eachFactoryOfOneBrokerHasItsOwnRedeliveryPolicy() {
    String url = "vm://policies?persistent=false&jmx=false&maxDeliveries=4";
    try (var strict =
            new SpillwayConnectionFactory(url + "&jms.redeliveryPolicy.maximumRedeliveries=1");
        var usual = new SpillwayConnectionFactory(url)) {
      assertThat(deliveriesOfAFailingMessage(strict)).isEqualTo(2);
      assertThat(deliveriesOfAFailingMessage(usual)).isEqualTo(4);

      strict.set("redeliveryPolicy.maximumRedeliveries", "2");
      assertThat(deliveriesOfAFailingMessage(strict)).isEqualTo(3);
    }
  }

  private static int deliveriesOfAFailingMessage(SpillwayConnectionFactory factory) {
    try (JMSContext jms = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
      jms.createProducer().send(jms.createQueue("q"), "poison");
      jms.commit();
      JMSConsumer consumer = jms.createConsumer(jms.createQueue("q"));
      int deliveries = 0;
      for (; consumer.receiveNoWait() != null; deliveries++) {
        jms.rollback();
      }
      return deliveries;
    }
  }
}
