package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueRef;
import io.spillway.admin.Selection;
import io.spillway.index.Index;
import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A large body is stored once, in a file that lasts exactly as long as some message needs it. */
class BodyFilesTest extends BrokerFixture {
  private static final int BODY_BYTES = 150_000;
  private static final String REASON = "JMS_Spillway_DeadLetterReason";

  @Override
  void start(String options) {
    super.start("bodyFileThreshold=1KB" + (options.isEmpty() ? "" : "&" + options));
  }

  @ParameterizedTest
  @ValueSource(ints = {DeliveryMode.PERSISTENT, DeliveryMode.NON_PERSISTENT})
  void aTopicsBodyIsStoredOnceAndGoesWithItsLastSubscriber(int mode) throws Exception {
    start("");
    Session session = session();
    Topic topic = session.createTopic("t");
    session.createSharedDurableConsumer(topic, "first").close();
    session.createSharedDurableConsumer(topic, "second").close();
    MessageConsumer passing = session.createConsumer(topic);
    session.createProducer(topic).send(large(session, 1), mode, 4, 0);
    List<Path> file = settledFiles();
    assertThat(file).hasSize(1);

    assertWhole(passing.receiveNoWait(), 1);
    assertWhole(session.createSharedDurableConsumer(topic, "first").receiveNoWait(), 1);
    broker.restart();

    assertThat(settledFiles()).isEqualTo(file);
    assertWhole(session().createSharedDurableConsumer(topic, "second").receiveNoWait(), 1);
    assertThat(settledFiles()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {DeliveryMode.PERSISTENT, DeliveryMode.NON_PERSISTENT})
  void aBodyIsNeverCopiedOnItsWayThroughTheBroker(int mode) throws Exception {
    start("maxDeliveries=2");
    Session session = transacted();
    producer(session, "a,b").send(large(session, 1), mode, 4, 0);
    List<Path> file = settledFiles(); // Only the open transaction has it.
    session.commit();
    MessageConsumer consumer = consumer(session, "a");
    for (int attempt = 0; attempt < 2; attempt++) {
      assertWhole(consumer.receiveNoWait(), 1);
      session.rollback();
    }
    assertThat(depth("DLQ")).isOne();
    admin().retry(QueueRef.named("DLQ"), Selection.ALL);
    admin().move(QueueRef.named("b"), Selection.ALL, "c");
    fill("garbage", 5000);
    admin().purge(QueueRef.named("garbage"), Selection.ALL);

    assertThat(settledFiles()).hasSize(1).isEqualTo(file);
    assertThat(directory.resolve("journal/0000000001.log")).doesNotExist();
    assertWhole(consumer.receiveNoWait(), 1);
    assertWhole(consumer(session, "c").receiveNoWait(), 1);
    assertThat(settledFiles()).isEqualTo(file);
    session.commit();
    assertThat(settledFiles()).isEmpty();
  }

  @Test
  void aJobsFiringsAndARetainedMessageShareOneFile() throws Exception {
    start("destination.t.retainMessages=1&destination.t.retroactive=true");
    Session session = session();
    Topic topic = session.createTopic("t");
    Message job = large(session, 1);
    job.setLongProperty("AMQ_SCHEDULED_PERIOD", 1000);
    job.setIntProperty("AMQ_SCHEDULED_REPEAT", 2);
    session.createProducer(topic).send(job, DeliveryMode.NON_PERSISTENT, 4, 0);
    assertThat(settledFiles()).hasSize(1);

    MessageConsumer late = session.createConsumer(topic);
    session.createProducer(topic).send(numbered(session, 2), DeliveryMode.NON_PERSISTENT, 4, 0);

    assertThat(settledFiles()).hasSize(1);
    assertWhole(late.receiveNoWait(), 1);
    assertThat(settledFiles()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {DeliveryMode.PERSISTENT, DeliveryMode.NON_PERSISTENT})
  void aDeliveredBodyOutlivesANewerValueAndTheEndOfItsSubscription(int mode) throws Exception {
    start("destination.last.lastValueKey=k");
    Session session = session();
    Session receiving = transacted();
    MessageConsumer subscriber = receiving.createConsumer(session.createTopic("t"));
    session.createProducer(session.createTopic("t")).send(large(session, 1), mode, 4, 0);
    assertWhole(subscriber.receiveNoWait(), 1);
    subscriber.close();
    for (int number = 2; number <= 3; number++) {
      Message value = large(session, number);
      value.setStringProperty("k", "same");
      producer(session, "last").send(value, mode, 4, 0);
      assertWhole(consumer(receiving, "last").receiveNoWait(), number);
    }

    assertThat(settledFiles()).hasSize(3);
    receiving.commit();
    assertThat(settledFiles()).isEmpty();
  }

  @Test
  void everyWayOfDroppingAMessageDropsItsFile() throws Exception {
    start(
        "destination.newest.maxMessages=1&destination.newest.whenFull=dropOldest"
            + "&destination.last.lastValueKey=k&destination.brief.expiryQueue=none"
            + "&largeTransactionMessages=2");
    Session session = session();
    Topic topic = session.createTopic("t");
    session.createProducer(session.createTopic("nobody")).send(large(session, 0));
    session.createSharedDurableConsumer(topic, "ended").close();
    session.createProducer(topic).send(large(session, 0));
    producer(session, "brief").send(large(session, 0), DeliveryMode.PERSISTENT, 4, 100);
    for (String queue : List.of("purged", "deleted", "newest", "last", "once")) {
      for (int number = 1; number <= 2; number++) {
        Message message = large(session, number);
        message.setStringProperty("k", "key");
        message.setStringProperty("_AMQ_DUPL_ID", queue.equals("once") ? "same" : "" + number);
        producer(session, queue).send(message);
      }
    }
    Session undone = transacted();
    for (int number = 0; number < 3; number++) {
      producer(undone, "undone").send(large(undone, number));
    }

    undone.rollback();
    session.unsubscribe("ended");
    admin().purge(QueueRef.named("purged"), Selection.ALL);
    admin().delete(QueueRef.named("deleted"));

    assertThat(settledFiles()).hasSize(3);
    assertWhole(consumer(session, "newest").receiveNoWait(), 2);
    assertWhole(consumer(session, "last").receiveNoWait(), 2);
    assertWhole(consumer(session, "once").receiveNoWait(), 1);
    assertThat(settledFiles()).isEmpty();
  }

  @Test
  void limitsStatisticsAndListingsCountTheWholeBody() throws Exception {
    start("maxBytes=400KB&sendTimeout=0&largeTransactionMessages=1");
    Session session = transacted();
    producer(session, "q").send(large(session, 1));
    session.commit();
    producer(session(), "q").send(large(session, 2), DeliveryMode.NON_PERSISTENT, 4, 0);
    long bytes = statistics("q").bytes();
    broker.restart();

    assertThat(statistics("q").bytes()).isEqualTo(bytes).isBetween(300_000L, 300_400L);
    Session restarted = transacted();
    assertThatThrownBy(() -> producer(session(), "q").send(large(restarted, 3)))
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContaining("maxBytes=400KB");
    assertThat(drain(consumer(restarted, "q", "AMQSize > 150000"))).containsExactly(1, 2);
    restarted.commit();
    assertThat(statistics("q").bytes()).isZero();
    assertThat(settledFiles()).isEmpty();
  }

  @Test
  void aStartSweepsOrphansAndARebuiltIndexCostsNoBody() throws Exception {
    start("");
    Session session = session();
    producer(session, "q").send(large(session, 1));
    Path file = settledFiles().get(0);
    broker.close();
    Files.copy(file, file.resolveSibling("0".repeat(32) + ".body"));
    Files.write(file.resolveSibling("1".repeat(32) + ".body"), new byte[10]);
    Path notes = Files.writeString(file.resolveSibling("notes.txt"), "not the broker's");
    Index.delete(disk, directory.resolve("index"));
    broker.restart();

    assertThat(settledFiles()).containsExactly(file, notes);
    assertWhole(consumer(session(), "q").receiveNoWait(), 1);
  }

  @Test
  void theBodiesOfALostJournalAreKeptUnlessAllMessagesAreToBeDeleted() throws Exception {
    start("");
    Session session = session();
    producer(session, "q").send(large(session, 1));
    broker.close();
    Files.move(directory.resolve("journal"), directory.resolve("elsewhere"));
    Index.delete(disk, directory.resolve("index"));

    broker.restart();
    assertThat(settledFiles()).hasSize(1);
    broker.close();

    start("deleteAllMessagesOnStartup=true");
    assertThat(settledFiles()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"flipped", "cut", "missing"})
  void aDamagedBodyIsReportedAndStepsAside(String damage) throws Exception {
    start("maxDeliveries=unlimited");
    Session session = session();
    MessageProducer producer = producer(session, "q");
    producer.send(large(session, 1));
    Path file = settledFiles().get(0);
    producer.send(large(session, 2));
    byte[] intact = Files.readAllBytes(file);
    byte[] flipped = intact.clone();
    flipped[100_000] ^= 1;
    String report =
        switch (damage) {
          case "flipped" -> Files.write(file, flipped) + " is damaged at offset 69632";
          case "cut" ->
              Files.write(file, Arrays.copyOf(intact, 5000)) + " is damaged at offset 5000";
          default -> {
            Files.delete(file);
            yield file + " is missing";
          }
        };
    MessageConsumer consumer = consumer(session, "q");

    assertThatThrownBy(consumer::receiveNoWait).hasMessageContaining(report);
    assertWhole(consumer.receiveNoWait(), 2);

    producer(session, "DLQ").send(numbered(session, 3));
    MessageConsumer letters = consumer(session, "DLQ");
    assertThatThrownBy(letters::receiveNoWait).hasMessageContaining(report);
    assertThat(drain(letters)).containsExactly(3);

    Files.write(file, intact);
    pass(11_000);
    Message letter = letters.receiveNoWait();
    assertWhole(letter, 1);
    assertThat(letter.getStringProperty(REASON)).contains(report);
  }

  @Test
  void aLargeBodyThatAStoreHoldsInlineIsStillDelivered() throws Exception {
    super.start("bodyFileThreshold=2MB");
    Session session = session();
    String text = "é".repeat(500_000);
    producer(session, "q").send(session.createTextMessage(text));
    broker.close();
    start("");

    assertThat(consumer(session(), "q").receiveNoWait().getBody(String.class)).isEqualTo(text);
    assertThat(directory.resolve("bodies")).doesNotExist();
  }

  @Test
  void inSteadyTrafficABodyCostsOneSyncBesidesTheJournals() throws Exception {
    start("");
    Session session = session();
    MessageProducer producer = producer(session, "q");
    producer.send(large(session, 1));
    assertWhole(consumer(session, "q").receiveNoWait(), 1);
    pass(100);
    long before = disk.syncs();

    producer.send(large(session, 2));

    assertThat(disk.syncs() - before).isEqualTo(2);
    assertThat(filesIn("bodies")).hasSize(1);
    assertWhole(consumer(session, "q").receiveNoWait(), 2);
  }

  @Test
  @Tag("slow")
  void moreBodiesThanTheCollectorCanRememberGoAtOnce() throws Exception {
    start("");
    fill("q", 5000, (message, number) -> ((TextMessage) message).setText("x".repeat(2000)));
    assertThat(settledFiles()).hasSize(5000);

    admin().purge(QueueRef.named("q"), Selection.ALL.atMost(4999));

    assertThat(settledFiles()).hasSize(1);
    assertThat(drain("q")).containsExactly(4999);
  }

  @Test
  @Tag("slow")
  void recyclingNeverTakesAFileThatIsStillNeeded() throws Exception {
    startLive("bodyFileThreshold=1KB&maxDeliveries=1&highWatermark=2");
    List<Task<Boolean>> workers = new ArrayList<>();
    for (String queue : List.of("a", "b", "c")) {
      workers.add(inAnotherThread(() -> passThroughDeadLetters(queue)));
    }
    for (Task<Boolean> worker : workers) {
      assertThat(worker.result()).isTrue();
    }

    eventually().until(() -> filesIn("bodies").isEmpty());
  }

  /** Each body goes to a queue and a topic, and on from the queue to a dead-letter queue. */
  private boolean passThroughDeadLetters(String name) throws JMSException {
    Session session = transacted();
    MessageProducer producer = producer(session, name + ",topic://" + name);
    MessageConsumer queue = consumer(session, name);
    MessageConsumer topic = session.createConsumer(session.createTopic(name));
    MessageConsumer letters = consumer(session, "DLQ", "worker = '" + name + "'");
    for (int number = 0; number < 200; number++) {
      Message message = large(session, number);
      message.setStringProperty("worker", name);
      int mode = number % 2 == 0 ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT;
      producer.send(message, mode, 4, 0);
      session.commit();
      assertWhole(topic.receive(PATIENCE_MILLIS), number);
      session.commit();
      assertWhole(queue.receive(PATIENCE_MILLIS), number);
      session.rollback();
      assertWhole(letters.receive(PATIENCE_MILLIS), number);
      session.commit();
    }
    return true;
  }

  @AfterEach
  void noBodyFileIsLeftOpen() {
    eventually().until(() -> OpenFiles.under(directory.resolve("bodies")).isEmpty());
  }

  private BrokerAdmin admin() {
    return broker.broker().admin();
  }

  @Test
  void aFileThatIsLinkedFromABackupIsNotReused(@TempDir Path elsewhere) throws Exception {
    start("");
    Session session = session();
    producer(session, "q").send(large(session, 1));
    Path backup = Files.createLink(elsewhere.resolve("backup"), filesIn("bodies").get(0));
    byte[] bytes = Files.readAllBytes(backup);

    assertWhole(consumer(session, "q").receiveNoWait(), 1);
    catchUp();
    pass(100);
    producer(session, "q").send(large(session, 2));

    assertThat(backup).hasBinaryContent(bytes);
  }

  private List<Path> settledFiles() throws IOException {
    idle();
    return filesIn("bodies");
  }

  private static byte[] bodyOf(int number) {
    byte[] body = new byte[BODY_BYTES];
    new SplittableRandom(number).nextBytes(body);
    return body;
  }

  private static Message large(Session session, int number) throws JMSException {
    BytesMessage message = session.createBytesMessage();
    message.writeBytes(bodyOf(number));
    message.setIntProperty(NUMBER, number);
    return message;
  }

  private static void assertWhole(Message message, int number) throws JMSException {
    assertThat(numberOf(message)).isEqualTo(number);
    assertThat(Arrays.equals(message.getBody(byte[].class), bodyOf(number))).isTrue();
  }
}
