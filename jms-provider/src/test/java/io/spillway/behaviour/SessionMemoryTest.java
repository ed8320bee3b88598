package io.spillway.behaviour;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.DeliveryMode.PERSISTENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.link.BrokerLink;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import io.spillway.message.Body;
import io.spillway.message.MessageBuilder;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.util.ArrayList;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What sessions hold stays within memoryLimit, however many of them there are. */
class SessionMemoryTest extends BrokerFixture {
  private static final long LIMIT = 2 << 20;
  private static final String SMALL = "memoryLimit=2MB";

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"40, 200000, true", "40, 200000, false", "300, 20000, true", "300, 20000, false"})
  void idleSessionsThatEachHoldAMessageStayWithinTheLimit(int count, int size, boolean persistent)
      throws JMSException {
    start(SMALL);
    sendSized("q", count, size, persistent);

    List<Session> sessions = sessions(count);
    for (Session session : sessions) {
      try (MessageConsumer consumer = consumer(session, "q")) {
        assertThat(consumer.receive(PATIENCE_MILLIS)).isNotNull();
      }
    }
    idle();

    assertThat(broker.broker().memoryUsed()).isLessThanOrEqualTo(LIMIT);
    for (int i = 0; i < count; i++) {
      if (i < count / 2) {
        sessions.get(i).commit();
      } else {
        sessions.get(i).rollback();
      }
    }
    assertThat(drain("q")).isEqualTo(range(count / 2, count));
    catchUp();
    assertThat(broker.broker().memoryUsed()).isZero();
  }

  @Tag("slow")
  @Test
  void idleSessionsThatEachHaveSentALittleStayWithinTheLimit() throws JMSException {
    start(SMALL);
    List<Session> sessions = sessions(300);
    for (int i = 0; i < sessions.size(); i++) {
      Session session = sessions.get(i);
      producer(session, "q").send(sized(session, i, 20_000));
    }
    catchUp();

    assertThat(broker.broker().memoryUsed()).isLessThanOrEqualTo(LIMIT);
    for (Session session : sessions) {
      session.commit();
    }
    assertThat(drain("q")).isEqualTo(range(0, sessions.size()));
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 10_000})
  void aRollbackAndACommitReadNoBody(int largeAt) throws JMSException {
    start(SMALL + "&largeTransactionMessages=" + largeAt);
    sendSized("q", 10, 600_000, true);
    Session session = transacted();
    MessageConsumer consumer = consumer(session, "q");
    assertThat(drain(consumer)).isEqualTo(range(0, 10));
    long read = statistics("q").messagesRead();

    session.rollback();
    assertThat(statistics("q").messagesRead()).isEqualTo(read);
    for (int number = 0; number < 10; number++) {
      Message again = consumer.receiveNoWait();
      assertThat(numberOf(again)).isEqualTo(number);
      assertThat(again.getIntProperty("JMSXDeliveryCount")).isEqualTo(2);
    }
    read = statistics("q").messagesRead();
    session.commit();

    assertThat(statistics("q").messagesRead()).isEqualTo(read);
    broker.restart();
    assertThat(drain("q")).isEmpty();
  }

  @Test
  void aMessageThatIsHeldByPointerIsDelayedAndDeadLetteredLikeAnyOther() throws JMSException {
    start(SMALL + "&maxDeliveries=2&redeliveryDelay=1s");
    sendSized("q", 3, 600_000, true);
    Session session = transacted();
    MessageConsumer consumer = consumer(session, "q");
    assertThat(drain(consumer)).isEqualTo(range(0, 3));

    session.rollback();
    assertThat(drain(consumer)).isEmpty();
    pass(1000);
    assertThat(drain(consumer)).isEqualTo(range(0, 3));
    session.rollback();

    assertThat(depth("q")).isZero();
    assertThat(drain("DLQ")).isEqualTo(range(0, 3));
  }

  @Test
  void aSelectorOnADeepQueueFindsAMessageThatCameBackByPointer() throws JMSException {
    start(SMALL);
    fill("q", 1500);
    Session session = transacted();
    producer(session, "q").send(sized(session, 5000, 600_000));
    session.commit();
    MessageConsumer consumer = consumer(session, "q", NUMBER + " = 5000");
    assertThat(drain(consumer)).containsExactly(5000);

    session.rollback();

    assertThat(drain(consumer)).containsExactly(5000);
  }

  @Tag("slow")
  @Test
  void transactionsOverVeryManyQueuesAreRefusedWhileSmallOnesGoOn() throws JMSException {
    start(SMALL);
    Session subscriber = session();
    Topic topic = subscriber.createTopic("t");
    for (int i = 0; i < 500; i++) {
      subscriber.createConsumer(topic);
    }
    List<Session> sessions = sessions(60);

    assertThatThrownBy(
            () -> {
              for (Session session : sessions) {
                session.createProducer(topic).send(numbered(session, 0));
                catchUp();
              }
              // A remote client hears of a refused send only now.
              sessions.get(sessions.size() - 1).commit();
            })
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContaining("memoryLimit=2MB");

    fill("q", 10);
    assertThat(drain("q")).isEqualTo(range(0, 10));
    for (Session session : sessions) {
      session.rollback();
    }
    assertThat(broker.broker().memoryUsed()).isZero();
  }

  @Tag("slow")
  @Test
  void onAFullDiskOnlyTheSessionThatDoesNotAcknowledgeIsRefused() throws JMSException {
    start(SMALL + "&diskFloor=64MB&largeTransactionMessages=100");
    fill("q", 8000);
    disk.setUsableBytes(32 << 20);
    Session hoarder = broker.session(Session.CLIENT_ACKNOWLEDGE);
    MessageConsumer consumer = consumer(hoarder, "q");
    List<Message> held = new ArrayList<>();

    assertThatThrownBy(
            () -> {
              while (held.size() < 8000) {
                held.add(consumer.receive(PATIENCE_MILLIS));
              }
            })
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContaining("diskFloor=64MB");
    int next = held.size();
    try (Session other = session()) {
      assertThat(take(consumer(other, "q"), 10)).isEqualTo(range(next, next + 10));
    }
    held.get(0).acknowledge();

    assertThat(numberOf(consumer.receive(PATIENCE_MILLIS))).isEqualTo(next + 10);
    assertThat(depth("q")).isEqualTo(8000 - next - 10);
  }

  @Tag("in-process")
  @Test
  void sendsThatNobodyWaitsForCannotOutrunTheDisk() {
    start(SMALL);
    Address queue = Address.queue("q");
    var message = new MessageBuilder(queue).persistent(true).body(Body.bytes(new byte[100_000]));
    try (BrokerLink link = broker.broker().connect(null, null, failure -> {})) {
      SessionLink session = link.openSession(SessionLink.Mode.DIRECT);

      for (int sent = 1; sent <= 40; sent++) {
        session.send(queue, message.build());

        // A message is counted in its queue once it has been synced.
        assertThat((sent - depth("q")) * 100_000).isLessThan(LIMIT / 4);
      }
    }
  }

  @Tag("in-process")
  @Test
  void theNumberOfXaBranchesIsLimited() throws XAException {
    start(SMALL);
    try (BrokerLink link = broker.broker().connect(null, null, failure -> {})) {
      SessionLink session = link.openSession(SessionLink.Mode.DIRECT);
      for (int number = 0; number < 1024; number++) {
        session.startBranch(new NumberedXid(number), XAResource.TMNOFLAGS, 0);
        session.endBranch(new NumberedXid(number), XAResource.TMSUCCESS);
      }

      assertThatThrownBy(() -> session.startBranch(new NumberedXid(1024), XAResource.TMNOFLAGS, 0))
          .hasMessageContaining("memoryLimit=2MB");
      link.xa().rollback(new NumberedXid(0));
      session.startBranch(new NumberedXid(1024), XAResource.TMNOFLAGS, 0);
    }
  }

  private record NumberedXid(int getFormatId) implements Xid {
    @Override
    public byte[] getGlobalTransactionId() {
      return new byte[] {1};
    }

    @Override
    public byte[] getBranchQualifier() {
      return new byte[] {1};
    }
  }

  private List<Session> sessions(int count) throws JMSException {
    Connection connection = broker.connection();
    connection.start();
    List<Session> sessions = new ArrayList<>();
    while (sessions.size() < count) {
      sessions.add(connection.createSession(Session.SESSION_TRANSACTED));
    }
    return sessions;
  }

  private void sendSized(String queue, int count, int size, boolean persistent)
      throws JMSException {
    try (Session session = session()) {
      MessageProducer producer = producer(session, queue);
      producer.setDeliveryMode(persistent ? PERSISTENT : NON_PERSISTENT);
      for (int number = 0; number < count; number++) {
        producer.send(sized(session, number, size));
      }
    }
  }

  private static Message sized(Session session, int number, int size) throws JMSException {
    Message message = session.createTextMessage("x".repeat(size));
    message.setIntProperty(NUMBER, number);
    return message;
  }
}
