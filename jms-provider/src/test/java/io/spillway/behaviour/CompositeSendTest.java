package io.spillway.behaviour;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.AdminException;
import io.spillway.admin.QueueRef;
import io.spillway.admin.Selection;
import io.spillway.testing.TestBroker;
import io.spillway.tools.StoreTools;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.Topic;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Names that stand for something else: lists, schemes, and {@code address::queue}. */
class CompositeSendTest extends AdminFixture {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "a,b,topic://t",
        " a , queue://b,topic://t,a,",
        "b,a,topic://t?consumer.prefetchSize=1"
      })
  void eachMemberGetsOneCopyThatNamesIt(String name) throws JMSException {
    start("");
    session().createSharedDurableConsumer(session().createTopic("t"), "s").close();
    send(session(), name, 0, 2);
    restart();

    Session session = session();
    Topic topic = session.createTopic("t");
    MessageConsumer subscriber = session.createSharedDurableConsumer(topic, "s");
    assertThat(subscriber.receiveNoWait().getJMSDestination()).isEqualTo(topic);
    assertThat(drain(subscriber)).containsExactly(1);
    assertThat(drain("a")).containsExactly(0, 1);
    assertThat(consumer(session, "b").receiveNoWait().getJMSDestination())
        .isEqualTo(session.createQueue("b"));
  }

  @Test
  void aMemberWithNoSchemeIsOfTheListsKindAndMayBeTemporary() throws JMSException {
    start("");
    Session session = session();
    TemporaryQueue reply = session.createTemporaryQueue();
    MessageConsumer subscriber = session.createConsumer(session.createTopic("t"));
    Topic list = session.createTopic("t,queue://q," + reply);

    session.createProducer(list).send(numbered(session, 7), DeliveryMode.NON_PERSISTENT, 4, 0);

    assertThat(drain(subscriber)).containsExactly(7);
    assertThat(drain(session.createConsumer(reply))).containsExactly(7);
    assertThat(drain("q")).containsExactly(7);
  }

  @Test
  void aFullMemberRefusesTheSendForAll() throws JMSException {
    start("destination.b.maxMessages=2&whenFull=fail");
    Session session = session();
    MessageProducer producer = producer(session, "a,b");

    assertThatThrownBy(() -> send(session, producer, 0, 3))
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContaining("'b' is full");
    assertThat(drain("a")).containsExactly(0, 1);
    assertThat(drain("b")).containsExactly(0, 1);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 10_000})
  void aTransactionCoversEveryMember(int threshold) throws Exception {
    start("largeTransactionMessages=" + threshold);
    Session session = transacted();
    send(session, "a,b", 0, 5);
    session.rollback();
    send(session, "a,b", 5, 10);
    assertThat(drain("b")).isEmpty();
    session.commit();
    prepare("other", 0, "a,b", 2);
    restart();
    broker.connection().createXASession().getXAResource().commit(XID, false);

    assertThat(drain("a")).containsExactly(5, 6, 7, 8, 9, 100, 101);
    assertThat(drain("b")).containsExactly(5, 6, 7, 8, 9, 100, 101);
  }

  @ParameterizedTest
  @ValueSource(ints = {Session.AUTO_ACKNOWLEDGE, Session.SESSION_TRANSACTED})
  void aDuplicateIdCountsAtEachMember(int mode) throws JMSException {
    start("");
    Setup sameId = (message, number) -> message.setStringProperty("_AMQ_DUPL_ID", "id");
    int number = 0;
    for (String name : List.of("a", "a,b", "b,a", "b", "c,queue://b")) {
      Session session = broker.session(mode);
      number = send(session, producer(session, name), number, number + 1, sameId);
      if (session.getTransacted()) {
        session.commit();
      }
      restart();
    }

    assertThat(drain("a")).containsExactly(0);
    assertThat(drain("b")).containsExactly(1);
    assertThat(drain("c")).containsExactly(4);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a,secret", "a,topic://secret", "queue://secret", "a::secret"})
  void everyMemberNeedsTheRight(String name) throws JMSException {
    start("rights.*.send=a,a.>,b&rights.*.consume=a&rights.*.manage=>");
    Session session = session();
    Destination list = session.createQueue(name);

    assertThatThrownBy(() -> session.createProducer(null).send(list, numbered(session, 0)))
        .isInstanceOf(JMSSecurityException.class)
        .hasMessageContaining("'secret'");
    assertThatThrownBy(() -> session.createConsumer(list)).isInstanceOf(JMSException.class);
    assertThat(admin().overview().queues()).isZero();
    send(session, "a,b", 0, 1);
    assertThat(drain("a")).containsExactly(0);
  }

  @Test
  void aBadListOrABrowserOfAListIsRefusedWithTheCause() throws JMSException {
    start("");
    Session session = session();
    String tooMany =
        IntStream.range(0, 101).mapToObj(i -> "q" + i).collect(Collectors.joining(","));

    Map.of(
            " ,",
            "not 0",
            tooMany,
            "not 101",
            "a,topic://",
            "A name must follow",
            "a,temp-queue://x",
            "has been deleted")
        .forEach(
            (name, cause) ->
                assertThatThrownBy(() -> send(session, name, 0, 1))
                    .isInstanceOf(InvalidDestinationException.class)
                    .hasMessageContaining(cause));
    assertThatThrownBy(() -> browse(session, "a,b", null)).hasMessageContaining("composite");
    assertThat(admin().overview().queues()).isZero();
  }

  @Test
  void aSchemeOrAnAddressBeforeANameLeadsToThatName() throws JMSException {
    start("");
    Session session = session();
    MessageConsumer subscriber = consumer(session, "topic://t");
    send(session, "queue://q", 0, 1);
    send(session, "orders::q", 1, 2);
    send(session, session.createProducer(session.createTopic("t")), 2, 3);

    assertThat(browse(session, "q::q", null)).containsExactly(0, 1);
    assertThat(drain("queue://q")).containsExactly(0, 1);
    assertThat(drain(subscriber)).containsExactly(2);
  }

  @Test
  void aTopicsQualifiedNameIsASharedDurableSubscription() throws JMSException {
    start("");
    Session first = session();
    first.createConsumer(first.createTopic("t::one"), "n > 0").close();
    first.createSharedDurableConsumer(first.createTopic("t"), "two").close();
    restart();

    Session session = session();
    send(session, session.createProducer(session.createTopic("t")), 0, 3);
    send(session, session.createProducer(session.createTopic("t::two")), 3, 4);

    assertThatThrownBy(() -> session.createConsumer(session.createTopic("u::one")))
        .hasMessageContaining("has that name already");
    assertThatThrownBy(() -> send(session, "topic://t::none", 0, 1))
        .hasMessageContaining("no shared durable subscription");
    assertThat(browse(session, "t::one", null)).containsExactly(1, 2);
    assertThat(drain(consumer(session, "t::two", "n = 1"))).containsExactly(1);
    assertThat(drain(session.createConsumer(session.createTopic("t::two"))))
        .containsExactly(0, 2, 3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a,b", "a::b", "topic://b"})
  void aStoredQueueWithSuchANameStaysReachable(String name, @TempDir Path earlier)
      throws JMSException {
    try (var old = new TestBroker(earlier, "")) {
      send(old.session(Session.AUTO_ACKNOWLEDGE), "renamed", 0, 2);
    }
    var export = new ByteArrayOutputStream();
    StoreTools.export(earlier, export, (done, total) -> {});
    byte[] renamed = export.toString(UTF_8).replace("renamed", name).getBytes(UTF_8);
    directory = directory.resolve("imported");
    StoreTools.importInto(directory, new ByteArrayInputStream(renamed), (done, total) -> {});
    start("");

    send(session(), name, 2, 3);
    send(session(), "q", 3, 4);
    admin().move(Q, Selection.matching(""), name);

    assertThat(browseAll(QueueRef.named(name), "", 10)).isEqualTo(range(0, 4));
    assertThat(drain(name)).isEqualTo(range(0, 4));
    assertThat(drain("b")).isEmpty();
    assertRefused(
        AdminException.Reason.BAD_REQUEST,
        "own name",
        () -> admin().move(Q, Selection.matching(""), "x,y"));
  }

  @Test
  void copiesThatWouldNotFitTheHeapAreRefused() throws JMSException {
    start("");
    Session session = session();
    String list = IntStream.range(0, 100).mapToObj(i -> "q" + i).collect(Collectors.joining(","));
    int size = (int) (Runtime.getRuntime().maxMemory() / 8 / 99);
    Message large = session.createMessage();
    large.setStringProperty("filler", "x".repeat(size)); // Copies would share a large body.

    assertThatThrownBy(() -> producer(session, list).send(large))
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContaining("copies");
    send(session, list, 0, 1);
    assertThat(drain("q99")).containsExactly(0);
  }
}
