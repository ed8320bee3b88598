package io.spillway.ra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageListener;
import jakarta.jms.MessageProducer;
import jakarta.jms.QueueConnectionFactory;
import jakarta.jms.QueueSession;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import jakarta.jms.TopicConnectionFactory;
import jakarta.jms.TopicSession;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Section 12.2 of the specification, method by method. */
class RestrictionsTest {
  private static final MessageListener LISTENER = message -> {};
  private static final CompletionListener COMPLETION =
      Container.fake(CompletionListener.class, (proxy, method, arguments) -> null);

  @AutoClose private final Container container = new Container();
  @AutoClose private final Pool pool = container.pool();

  RestrictionsTest() throws Exception {}

  @Test
  void theClassicApiRefusesWhatIsForbidden() throws Exception {
    Connection connection = pool.factory.createConnection();
    Session session = connection.createSession();
    Topic topic = session.createTopic("t");
    Message message = session.createMessage();
    MessageConsumer consumer = session.createConsumer(topic);
    MessageProducer bound = session.createProducer(topic);
    MessageProducer free = session.createProducer(null);

    assertRefused(
        jakarta.jms.IllegalStateException.class,
        connection::createSession,
        connection::stop,
        () -> connection.setClientID("id"),
        () -> connection.setExceptionListener(failure -> {}),
        () -> connection.createConnectionConsumer(topic, null, null, 1),
        () -> connection.createSharedConnectionConsumer(topic, "s", null, null, 1),
        () -> connection.createDurableConnectionConsumer(topic, "s", null, null, 1),
        () -> connection.createSharedDurableConnectionConsumer(topic, "s", null, null, 1),
        () -> session.setMessageListener(LISTENER),
        session::getMessageListener,
        session::commit,
        session::rollback,
        () -> consumer.setMessageListener(LISTENER),
        consumer::getMessageListener,
        () -> bound.send(message, COMPLETION),
        () -> bound.send(message, DeliveryMode.PERSISTENT, 4, 0, COMPLETION),
        () -> free.send(topic, message, COMPLETION),
        () -> free.send(topic, message, DeliveryMode.PERSISTENT, 4, 0, COMPLETION));
    assertRefused(IllegalStateRuntimeException.class, session::run);
  }

  @Test
  void theSimplifiedApiRefusesWhatIsForbidden() {
    JMSContext jms = pool.factory.createContext();
    JMSConsumer consumer = jms.createConsumer(jms.createQueue("q"));

    assertRefused(
        IllegalStateRuntimeException.class,
        () -> jms.createContext(JMSContext.AUTO_ACKNOWLEDGE),
        () -> jms.setClientID("id"),
        () -> jms.setExceptionListener(failure -> {}),
        jms::stop,
        jms::commit,
        jms::rollback,
        () -> consumer.setMessageListener(LISTENER),
        consumer::getMessageListener,
        () -> jms.createProducer().setAsync(COMPLETION));
  }

  @Test
  void queueAndTopicSessionsKeepToTheirDomains() throws Exception {
    QueueSession queues =
        ((QueueConnectionFactory) pool.factory)
            .createQueueConnection()
            .createQueueSession(false, Session.AUTO_ACKNOWLEDGE);
    TopicSession topics =
        ((TopicConnectionFactory) pool.factory)
            .createTopicConnection()
            .createTopicSession(false, Session.AUTO_ACKNOWLEDGE);

    queues.createSender(queues.createQueue("q")).send(queues.createTextMessage("a"));

    assertThat(container.browse("q")).containsExactly("a");
    assertThatThrownBy(() -> queues.createTopic("t"))
        .isInstanceOf(jakarta.jms.IllegalStateException.class);
    assertThatThrownBy(topics::createTemporaryQueue)
        .isInstanceOf(jakarta.jms.IllegalStateException.class);
  }

  private static void assertRefused(Class<? extends Exception> type, ThrowingCallable... calls) {
    for (int i = 0; i < calls.length; i++) {
      assertThatThrownBy(calls[i], "call %d", i)
          .isInstanceOf(type)
          .hasMessageContaining("is not allowed");
    }
  }
}
