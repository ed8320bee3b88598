package io.spillway.behaviour;

import static io.spillway.admin.AdminException.Reason.BAD_REQUEST;
import static io.spillway.admin.AdminException.Reason.NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.spillway.admin.MessageInfo;
import io.spillway.admin.MessagePage;
import io.spillway.admin.Overview;
import io.spillway.admin.QueueRef;
import io.spillway.admin.Selection;
import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An operator reads messages, and takes none. */
class AdminBrowseTest extends AdminFixture {
  private static final class Tripwire implements Serializable {
    private static final long serialVersionUID = 1L;

    private void readObject(ObjectInputStream in) {
      throw new AssertionError("It was deserialized");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "highWatermark=5000",
        "highWatermark=7&lowWatermark=2",
        "largeTransactionMessages=50"
      })
  void pagesShowEachMessageOnceInOrderWhereverItIs(String options) throws JMSException {
    start(options);
    var random = new Random(1);
    int[] priorities = random.ints(900, 3, 6).toArray();
    try (Session session = transacted()) {
      MessageProducer producer = producer(session, "q");
      for (int n = 0; n < priorities.length; n++) {
        producer.setDeliveryDelay(random.nextInt(5) == 0 ? 60_000 : 0);
        int mode = random.nextBoolean() ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT;
        producer.send(numbered(session, n), mode, priorities[n], 0);
      }
      session.commit();
    }
    List<Integer> held = take(consumer(transacted(), "q"), 5);
    List<Integer> expected =
        range(0, priorities.length).stream()
            .filter(n -> !held.contains(n))
            .sorted(Comparator.comparing(n -> -priorities[n]))
            .toList();

    for (int pageSize : new int[] {7, 256, 1000}) {
      assertThat(browseAll(Q, "", pageSize)).isEqualTo(expected);
      assertThat(browseAll(Q, "n / 10 * 10 = n", pageSize))
          .isEqualTo(expected.stream().filter(n -> n % 10 == 0).toList());
    }
    pass(60_000);
    assertThat(drain("q")).isEqualTo(expected);
  }

  @Test
  void aPageDeepInAQueueReadsOnlyThatPage() throws JMSException {
    start("highWatermark=10&lowWatermark=2");
    fill("q", 3000);
    String from = admin().find(Q, Selection.matching("n > 2899")).position();
    long before = statistics("q").messagesRead();
    MessagePage page = admin().browse(Q, "", from, 10);
    assertThat(page.messages().get(0).properties()).containsEntry(NUMBER, "2900");
    assertThat(statistics("q").messagesRead() - before).isEqualTo(11);
    assertThat(admin().browse(Q, "n = 2999", page.next(), 1).next()).isEmpty();
  }

  @Test
  @Tag("in-process")
  void aSearchWithNoMatchStopsAndSaysWhereToGoOn() throws JMSException {
    start("journalFileSize=4MB");
    fill("q", 52_000);
    MessagePage first = admin().browse(Q, "n > 51998", "", 10);
    assertThat(first.messages()).isEmpty();
    assertThat(admin().browse(Q, "n > 51998", first.next(), 10).messages()).hasSize(1);
  }

  @Test
  void findsByIdThroughATreeThatIsBuiltOnceAndKeptUpToDate() throws JMSException {
    start("highWatermark=10&lowWatermark=2");
    List<Message> sent = new ArrayList<>();
    fill("q", 3000, (message, n) -> sent.add(message));
    assertThat(numberWithIdOf(sent.get(2500))).isEqualTo("2500");
    Session session = session();
    MessageProducer producer = producer(session, "q");
    producer.setDeliveryDelay(60_000);
    send(session, producer, 3000, 3001, (message, n) -> sent.add(message));

    long before = statistics("q").messagesRead();
    for (int n : new int[] {0, 1500, 2999, 3000}) {
      assertThat(numberWithIdOf(sent.get(n))).isEqualTo("" + n);
    }
    assertRefused(
        NOT_FOUND, "no such message", () -> admin().find(Q, Selection.withId("ID:it's not")));
    assertThat(statistics("q").messagesRead() - before).isEqualTo(3);
    take(consumer(transacted(), "q"), 1);
    assertRefused(NOT_FOUND, "1 message is in flight", () -> numberWithIdOf(sent.get(0)));
  }

  private String numberWithIdOf(Message message) throws JMSException {
    return admin().find(Q, Selection.withId(message.getJMSMessageID())).properties().get(NUMBER);
  }

  @Test
  void everyBodyIsShownAsTextAndNoObjectIsDeserialized() throws JMSException {
    start("");
    Session session = session();
    BytesMessage bytes = session.createBytesMessage();
    bytes.writeShort((short) 0x1BFF);
    MapMessage map = session.createMapMessage();
    map.setInt("a", 1);
    map.setBytes("b", new byte[] {15});
    StreamMessage stream = session.createStreamMessage();
    stream.writeBoolean(true);
    stream.writeString("x");
    MessageProducer producer = producer(session, "q");
    for (Message each :
        List.of(
            session.createTextMessage("<b>\u001b"),
            bytes,
            map,
            stream,
            session.createMessage(),
            session.createObjectMessage(new Tripwire()))) {
      producer.send(each);
    }

    List<MessageInfo> shown = admin().browse(Q, "", "", 10).messages();
    assertThat(shown.subList(0, 5))
        .extracting(MessageInfo::bodyType, MessageInfo::body)
        .containsExactly(
            tuple("TEXT", "<b>\u001b"),
            tuple("BYTES", "1bff"),
            tuple("MAP", "a=1\nb=0f"),
            tuple("STREAM", "true\nx"),
            tuple("NONE", ""));
    assertThat(shown.get(5).body()).startsWith("aced0005");
  }

  @Test
  void whatIsLongIsCutAndSaysSo() throws JMSException {
    start("");
    Session session = session();
    String face = Character.toString(0x1F600);
    Message message = session.createTextMessage("x" + face.repeat(1000));
    message.setJMSCorrelationID("c".repeat(300));
    MessageProducer producer = producer(session, "q");
    producer.setDeliveryDelay(1000);
    producer.send(message, DeliveryMode.NON_PERSISTENT, 7, 0);

    MessageInfo brief = admin().browse(Q, "", "", 1).messages().get(0);
    assertThat(brief)
        .extracting(
            MessageInfo::body,
            MessageInfo::truncated,
            MessageInfo::priority,
            MessageInfo::delayedUntil)
        .containsExactly("x" + face.repeat(127), true, 7, clock.millis() + 1000);
    assertThat(admin().find(Q, Selection.at(brief.position())))
        .extracting(MessageInfo::body, MessageInfo::correlationId, MessageInfo::truncated)
        .containsExactly(message.getBody(String.class), message.getJMSCorrelationID(), false);
  }

  @Test
  void badInputIsRefusedWithItsCauseAndCreatesNothing() throws JMSException {
    start("");
    fill("q", 1);
    assertRefused(
        NOT_FOUND, "no queue 'nope'", () -> admin().browse(QueueRef.named("nope"), "", "", 1));
    assertRefused(NOT_FOUND, "id 1.", () -> admin().purge(QueueRef.withId(1), Selection.ALL));
    assertRefused(BAD_REQUEST, "n = = 1", () -> admin().purge(Q, Selection.matching("n = = 1")));
    assertRefused(
        BAD_REQUEST, "not a position", () -> admin().browse(Q, "", "4-" + "9".repeat(20), 1));
    assertRefused(BAD_REQUEST, "not 1001", () -> admin().browse(Q, "", "", 1001));
    assertRefused(BAD_REQUEST, "already", () -> admin().move(Q, Selection.ALL, "q?exclusive=true"));
    assertRefused(BAD_REQUEST, "not 0", () -> admin().move(Q, Selection.ALL, ""));
    assertRefused(NOT_FOUND, "no connection 999", () -> admin().closeConnection(999));
    assertRefused(NOT_FOUND, "no XA branch 'x'", () -> admin().decide("x", true));
    assertThat(admin().overview())
        .extracting(Overview::queues, Overview::depth)
        .containsExactly(1, 1L);
  }
}
