package io.spillway.server;

import static io.spillway.server.Generated.MB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageEOFException;
import jakarta.jms.Session;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** What {@link BeyondTheHeapTest} checks in a JVM that has 48 MB of heap. */
final class BeyondTheHeapClient {
  /** Over an eighth of the heap, and under a third. */
  private static final int FITTING = 8 * MB;

  private static final int TOO_LARGE = 17 * MB;
  private static final int OVER_THE_HEAP = 80 * MB;

  private final SpillwayConnectionFactory factory;
  private final Connection connection;
  private final Session session;

  private BeyondTheHeapClient(SpillwayConnectionFactory factory, Connection connection)
      throws JMSException {
    this.factory = factory;
    this.connection = connection;
    this.session = connection.createSession();
    connection.setExceptionListener(Throwable::printStackTrace);
    connection.start();
  }

  public static void main(String[] arguments) throws Exception {
    try (var factory = new SpillwayConnectionFactory(arguments[0]);
        Connection connection = factory.createConnection()) {
      var client = new BeyondTheHeapClient(factory, connection);
      client.twoDurableSubscribersGetABodyAndOneSendsItOn();
      for (int mode = Session.SESSION_TRANSACTED; mode <= Session.DUPS_OK_ACKNOWLEDGE; mode++) {
        client.aBodyThatFitsOutlivesItsConnection(mode);
      }
      client.aBodyThatFitsCanBeReadAgainAndSentOnOnceItHasLeftTheBroker();
      client.aCommitOfDroppedMessagesDoesNotFillTheHeap();
      client.aRecoverLeavesAnAutomaticallyAcknowledgedBodyThatFits();
      client.anUnreadBodyIsNotAcknowledged();
      client.aListenerThatLeavesABodyUnreadGetsItAgain();
      client.valuesAreReadAcrossPieces();
    }
  }

  private MessageConsumer consumer(String queue) throws JMSException {
    return RemoteFixture.consumer(session, queue);
  }

  private void assertEmpty(String queue) throws JMSException {
    try (MessageConsumer consumer = consumer(queue)) {
      assertThat(consumer.receiveNoWait()).isNull();
    }
  }

  private void twoDurableSubscribersGetABodyAndOneSendsItOn() throws Exception {
    var topic = session.createTopic("scans");
    session.createSharedDurableConsumer(topic, "a").close();
    session.createSharedDurableConsumer(topic, "b").close();
    session.createProducer(topic).send(Generated.message(session, new Generated(OVER_THE_HEAP)));

    try (JMSContext context = factory.createContext()) {
      Message first = context.createSharedDurableConsumer(topic, "a").receiveNoWait();
      assertThatThrownBy(() -> first.getBody(byte[].class))
          .hasMessageContaining("cannot be held whole");
      assertThat(Generated.check(first)).isEqualTo(OVER_THE_HEAP);
      Message second = context.createSharedDurableConsumer(topic, "b").receiveNoWait();
      context.createProducer().send(context.createQueue("onward"), second);
    }
    try (MessageConsumer onward = consumer("onward")) {
      assertThat(Generated.check(onward.receiveNoWait())).isEqualTo(OVER_THE_HEAP);
    }
    assertThat(session.createSharedDurableConsumer(topic, "a").receiveNoWait()).isNull();
    assertThat(session.createSharedDurableConsumer(topic, "b").receiveNoWait()).isNull();
  }

  /** Makes the calls of {@code JmsTemplate.receive}. */
  private void aBodyThatFitsOutlivesItsConnection(int mode) throws Exception {
    Generated.send(session, "fitting", new Generated(FITTING));
    Message message;
    try (Connection brief = factory.createConnection()) {
      brief.start();
      Session receiving = brief.createSession(mode);
      message = RemoteFixture.consumer(receiving, "fitting").receiveNoWait();
      message.acknowledge();
      if (receiving.getTransacted()) {
        receiving.commit();
      }
    }
    assertThat(Generated.check(message)).isEqualTo(FITTING);
    assertEmpty("fitting");
  }

  private void aBodyThatFitsCanBeReadAgainAndSentOnOnceItHasLeftTheBroker() throws Exception {
    Generated.send(session, "twice", new Generated(FITTING));
    Message message;
    try (Connection brief = factory.createConnection()) {
      brief.start();
      message = RemoteFixture.consumer(brief.createSession(), "twice").receiveNoWait();
      assertThat(Generated.check(message)).isEqualTo(FITTING);
    }
    assertEmpty("twice");

    ((BytesMessage) message).reset();
    assertThat(Generated.check(message)).isEqualTo(FITTING);
    session.createProducer(session.createQueue("twice")).send(message);
    assertThat(message.getBody(byte[].class).length).isEqualTo(FITTING);
    try (MessageConsumer consumer = consumer("twice")) {
      assertThat(Generated.check(consumer.receiveNoWait())).isEqualTo(FITTING);
    }
  }

  private void aCommitOfDroppedMessagesDoesNotFillTheHeap() throws Exception {
    int moreThanFit = 6;
    for (int i = 0; i < moreThanFit; i++) {
      Generated.send(session, "dropped", new Generated(FITTING));
    }
    try (Session transacted = connection.createSession(Session.SESSION_TRANSACTED)) {
      MessageConsumer consumer = RemoteFixture.consumer(transacted, "dropped");
      for (int i = 0; i < moreThanFit; i++) {
        assertThat(consumer.receiveNoWait()).isNotNull();
      }
      transacted.commit();
    }
    assertEmpty("dropped");
  }

  private void aRecoverLeavesAnAutomaticallyAcknowledgedBodyThatFits() throws Exception {
    Generated.send(session, "recovered", new Generated(FITTING));
    try (MessageConsumer consumer = consumer("recovered")) {
      Message message = consumer.receiveNoWait();
      session.recover();
      assertThat(Generated.check(message)).isEqualTo(FITTING);
      assertThat(consumer.receiveNoWait()).isNull();
    }
  }

  private void anUnreadBodyIsNotAcknowledged() throws Exception {
    Generated.send(session, "unread", new Generated(TOO_LARGE));
    Message unread;
    try (MessageConsumer consumer = consumer("unread")) {
      unread = consumer.receiveNoWait();
      assertThat(consumer.receiveNoWait()).isNull();
    }
    assertThatThrownBy(() -> Generated.check(unread))
        .hasMessageContaining("gone back to its queue");

    var fullAtTheEnd =
        new Generated.Checker() {
          @Override
          public void flush() throws IOException {
            throw new IOException("the disk is full");
          }
        };
    try (MessageConsumer consumer = consumer("unread")) {
      Message unsaved = consumer.receiveNoWait();
      assertThatThrownBy(() -> unsaved.setObjectProperty("JMS_AMQ_OutputStream", fullAtTheEnd))
          .hasMessageContaining("the disk is full");
    }
    try (MessageConsumer consumer = consumer("unread")) {
      Message again = consumer.receiveNoWait();
      assertThat(again.getIntProperty("JMSXDeliveryCount")).isEqualTo(3);
      assertThat(Generated.check(again)).isEqualTo(TOO_LARGE);
    }
    assertEmpty("unread");
  }

  private void aListenerThatLeavesABodyUnreadGetsItAgain() throws Exception {
    Generated.send(session, "listened", new Generated(TOO_LARGE));
    var length = new CompletableFuture<Long>();
    try (Session listening = connection.createSession()) {
      RemoteFixture.consumer(listening, "listened")
          .setMessageListener(
              message -> {
                try {
                  if (message.getJMSRedelivered()) {
                    length.complete(Generated.check(message));
                  }
                } catch (JMSException | AssertionError e) {
                  length.completeExceptionally(e);
                }
              });
      assertThat(length.get(1, TimeUnit.MINUTES)).isEqualTo(TOO_LARGE);
    }
    assertEmpty("listened");
  }

  private void valuesAreReadAcrossPieces() throws Exception {
    Generated.send(session, "values", new Generated(TOO_LARGE));
    try (MessageConsumer consumer = consumer("values")) {
      var message = (BytesMessage) consumer.receiveNoWait();
      assertThat(message.getBodyLength()).isEqualTo(TOO_LARGE);
      message.readBytes(new byte[MB + 5]);
      message.reset();

      var expected = new DataInputStream(new Generated(TOO_LARGE));
      byte[] chunk = new byte[(256 << 10) - 9];
      assertThat(message.readShort()).isEqualTo(expected.readShort());
      long left = TOO_LARGE - Short.BYTES;
      for (; left > chunk.length + Long.BYTES; left -= chunk.length + Long.BYTES) {
        assertThat(message.readBytes(chunk)).isEqualTo(chunk.length);
        assertThat(chunk).isEqualTo(expected.readNBytes(chunk.length));
        assertThat(message.readLong()).isEqualTo(expected.readLong());
      }
      assertThat(message.readBytes(chunk)).isEqualTo(left);
      assertThat(message.readBytes(chunk)).isEqualTo(-1);
      assertThatThrownBy(message::readByte).isInstanceOf(MessageEOFException.class);
    }
    assertEmpty("values");
  }
}
