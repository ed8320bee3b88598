package io.spillway.ra;

import static io.spillway.ra.Container.WAIT_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import jakarta.jms.Connection;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.JMSSecurityRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.security.PasswordCredential;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import javax.security.auth.Subject;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PoolingTest {
  @AutoClose private final Container container = new Container();
  @AutoClose private final Pool pool = container.pool();

  PoolingTest() throws Exception {}

  @Test
  void oneSessionServesOneUserAfterAnother() throws Exception {
    for (String text : List.of("a", "b", "c")) {
      try (JMSContext jms = pool.factory.createContext()) {
        jms.createProducer().send(jms.createQueue("q"), text);
      }
    }

    assertThat(container.browse("q")).containsExactly("a", "b", "c");
    assertThat(pool.created).hasSize(1);
  }

  @Test
  void aTemporaryQueueThatWasDeletedKeepsNoSession() throws Exception {
    try (Connection connection = pool.factory.createConnection()) {
      try (Session session = connection.createSession()) {
        session.createTemporaryQueue().delete();
      }

      assertThat(pool.idle).hasSize(1);
    }
  }

  @Test
  void aConnectionHoldsNothingBetweenItsSessions() throws Exception {
    try (Connection connection = pool.factory.createConnection()) {
      assertThat(pool.created).isEmpty();

      connection.createSession().close();

      assertThat(pool.idle).hasSize(1);
    }
  }

  @Test
  void whatWasClosedCannotReachThePooledSession() throws Exception {
    Connection connection = pool.factory.createConnection();
    Session session = connection.createSession();
    Message message = session.createMessage();
    MessageProducer producer = session.createProducer(session.createQueue("q"));
    MessageConsumer consumer = session.createConsumer(session.createQueue("q"));

    connection.close();
    connection.close();

    assertThatThrownBy(session::createMessage)
        .isInstanceOf(jakarta.jms.IllegalStateException.class);
    assertThatThrownBy(() -> producer.send(message)).hasMessageContaining("closed");
    assertThatThrownBy(consumer::receiveNoWait).hasMessageContaining("closed");
    assertThatThrownBy(connection::createSession).hasMessageContaining("closed");
    assertThat(pool.idle).hasSize(1);
  }

  @Test
  void aForgottenConsumerDoesNotGoIntoThePool() {
    try (JMSContext jms = pool.factory.createContext()) {
      jms.createSharedDurableConsumer(jms.createTopic("t"), "s");
    }

    try (JMSContext jms = container.outside.createContext()) {
      org.assertj.core.api.Assertions.assertThatNoException()
          .isThrownBy(() -> jms.unsubscribe("s"));
    }
  }

  @Test
  void aPooledConnectionReceivesNothingUntilItsNewUserStartsIt() throws Exception {
    container.send("q", "a");
    try (Connection connection = pool.factory.createConnection()) {
      Session session = connection.createSession();
      MessageConsumer consumer = session.createConsumer(session.createQueue("q"));
      assertThat(consumer.receiveNoWait()).isNull();
      assertThat(consumer.receive(20)).isNull();
      Future<Message> waiting = waitingIn(consumer::receive);

      connection.start();

      assertThat(waiting.get().getBody(String.class)).isEqualTo("a");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void closingEndsAReceiveThatWaits(boolean started) throws Exception {
    Connection connection = pool.factory.createConnection();
    Session session = connection.createSession();
    if (started) {
      connection.start();
    }
    Future<Message> waiting = waitingIn(session.createConsumer(session.createQueue("q"))::receive);

    connection.close();

    assertThat(waiting.get()).isNull();
  }

  @Test
  void aTemporaryQueueLivesAsLongAsTheApplicationsConnection() throws Exception {
    TemporaryQueue replies;
    try (Connection connection = pool.factory.createConnection()) {
      try (Session first = connection.createSession()) {
        replies = first.createTemporaryQueue();
      }
      try (JMSContext other = pool.factory.createContext()) {
        other.createProducer().send(replies, "reply");
        connection.start();
        assertThat(connection.createSession().createConsumer(replies).receive(WAIT_MILLIS))
            .isNotNull();
      }
    }

    try (JMSContext jms = pool.factory.createContext()) {
      assertThatThrownBy(() -> jms.createProducer().send(replies, "late"))
          .isInstanceOf(InvalidDestinationRuntimeException.class);
    }
  }

  @Test
  void sessionsWithOneClientIdWorkSideBySide() throws Exception {
    try (Pool named = container.pool("clientId=shop");
        JMSContext first = named.factory.createContext();
        JMSContext second = named.factory.createContext()) {
      JMSConsumer consumer = first.createDurableConsumer(first.createTopic("t"), "s");
      second.createProducer().send(second.createTopic("t"), "a");

      assertThat(consumer.receiveBody(String.class, WAIT_MILLIS)).isEqualTo("a");
      assertThat(second.getClientID()).isEqualTo("shop");
      assertThat(named.created).hasSize(2);
    }
    try (JMSContext later = container.outside.createContext()) {
      later.setClientID("shop");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aProducerKeepsItsSettingsWhenTheContainerMovesOrEndsItsLease(boolean moved)
      throws Exception {
    try (Connection connection = pool.factory.createConnection();
        JMSContext outside = container.outside.createContext()) {
      Session session = connection.createSession();
      MessageProducer producer = session.createProducer(session.createQueue("q"));
      producer.setPriority(7);
      ManagedConnection former = pool.last;

      if (moved) {
        pool.created.add(pool.managed.createManagedConnection(null, null));
        pool.created.get(1).associateConnection(pool.lastHandle);
      }
      former.destroy();
      producer.send(session.createMessage());

      assertThat(
              outside
                  .createConsumer(outside.createQueue("q"))
                  .receive(WAIT_MILLIS)
                  .getJMSPriority())
          .isEqualTo(7);
      assertThat(pool.created).hasSize(2);
    }
  }

  @Test
  void usersAreCheckedAndKeptApart() throws Exception {
    try (var locked = new Container(Container.newUrl() + "&users.ann=a&users.bob=b");
        Pool users = locked.pool("userName=ann", "password=a")) {
      users.factory.createContext().close();
      assertThatThrownBy(() -> users.factory.createConnection("ann", "wrong"))
          .isInstanceOf(JMSSecurityException.class);
      assertThatThrownBy(() -> users.factory.createContext("bob", "wrong"))
          .isInstanceOf(JMSSecurityRuntimeException.class);

      var signOn = new PasswordCredential("bob", new char[] {'b'});
      signOn.setManagedConnectionFactory(users.managed);
      users.subject = new Subject(true, Set.of(), Set.of(), Set.of(signOn));
      users.factory.createContext().close();

      assertThat(users.created)
          .extracting(pooled -> pooled.getMetaData().getUserName())
          .containsExactly("ann", "bob");
    }
  }

  private static Future<Message> waitingIn(Callable<Message> receive) {
    var result = new FutureTask<>(receive);
    var thread = new Thread(result);
    thread.start();
    await()
        .atMost(Duration.ofMinutes(2))
        .until(
            () ->
                thread.getState() == Thread.State.WAITING
                    || thread.getState() == Thread.State.TIMED_WAITING);
    return result;
  }
}
