package io.spillway.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.spillway.junit.TestBroker;
import io.spillway.junit.WithBroker;
import jakarta.jms.Connection;
import jakarta.jms.JMSContext;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.messaginghub.pooled.jms.JmsPoolConnection;
import org.messaginghub.pooled.jms.JmsPoolConnectionFactory;

@WithBroker({"destination.full.maxMessages=1", "destination.full.whenFull=fail"})
@ParameterizedClass
@EnumSource(Route.Kind.class)
class PooledJmsTest {
  @Parameter Route.Kind kind;

  private Route route;
  private final JmsPoolConnectionFactory pool = new JmsPoolConnectionFactory();

  @BeforeEach
  void fillPool(TestBroker broker) {
    route = Route.to(broker, kind);
    pool.setConnectionFactory(route.factory());
    pool.setMaxConnections(1);
  }

  @AfterEach
  void emptyPool() {
    pool.stop();
    route.close();
  }

  @Test
  @Tag("slow")
  void fiveHundredSessionsShareAConnectionAndNoneHoldsUpAnother() throws Exception {
    var release = new CountDownLatch(1);
    var stuck = new CountDownLatch(1);
    try (Connection connection = pool.createConnection()) {
      connection.start();
      List<Session> sessions = new ArrayList<>();
      for (int i = 0; i < 500; i++) {
        sessions.add(connection.createSession());
      }
      Session slow = sessions.remove(0);
      slow.createProducer(slow.createQueue("slow")).send(slow.createMessage());
      slow.createConsumer(slow.createQueue("slow"))
          .setMessageListener(
              message -> {
                stuck.countDown();
                await().forever().until(() -> release.getCount() == 0);
              });
      stuck.await();
      try {
        for (Session session : sessions) {
          Queue own = session.createTemporaryQueue();
          session.createProducer(own).send(session.createTextMessage(own.getQueueName()));
          assertThat(session.createConsumer(own).receive(30_000).getBody(String.class))
              .isEqualTo(own.getQueueName());
        }
      } finally {
        release.countDown();
      }
    }
  }

  @Test
  void aRefusedSendDoesNotCostThePoolItsConnection() throws Exception {
    Connection real;
    try (var pooled = (JmsPoolConnection) pool.createConnection();
        Session session = pooled.createSession()) {
      real = pooled.getConnection();
      MessageProducer producer = session.createProducer(session.createQueue("full"));
      producer.send(session.createMessage());
      assertThatThrownBy(() -> producer.send(session.createMessage()))
          .isInstanceOf(ResourceAllocationException.class);
    }
    try (var again = (JmsPoolConnection) pool.createConnection()) {
      assertThat(again.getConnection()).isSameAs(real);
    }
  }

  @Test
  void aSessionThatGoesBackToThePoolKeepsNoWork(TestBroker broker) {
    for (String order : List.of("dropped", "kept")) {
      try (JMSContext jms = pool.createContext(JMSContext.SESSION_TRANSACTED)) {
        jms.createProducer().setPriority(7).send(jms.createQueue("orders"), order);
        if (order.equals("kept")) {
          jms.commit();
        }
      }
    }

    assertThat(broker.browse("orders"))
        .singleElement()
        .satisfies(
            message -> {
              assertThat(message.getBody(String.class)).isEqualTo("kept");
              assertThat(message.getJMSPriority()).isEqualTo(7);
            });
  }

  @Test
  void thePoolDropsAConnectionWhoseBrokerHasGone(TestBroker broker) throws Exception {
    pool.createConnection().close();

    route.close();
    broker.restart();
    route = Route.to(broker, kind);
    pool.setConnectionFactory(route.factory());

    await()
        .atMost(Duration.ofMinutes(2))
        .ignoreExceptions()
        .untilAsserted(
            () -> {
              try (JMSContext jms = pool.createContext()) {
                jms.createProducer().send(jms.createQueue("orders"), "after");
              }
            });
    assertThat(broker.browse("orders")).hasSize(1);
  }
}
