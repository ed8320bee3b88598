package io.spillway.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.time.Duration;
import javax.naming.InitialContext;
import org.junit.jupiter.api.Test;

class TestBrokerTest {
  @Test
  void closingEndsWhatATestLeftOpenAndDeletesTheData() throws Exception {
    TestBroker broker = TestBroker.start();
    Path data =
        Path.of((String) broker.connectionFactory().getReference().get("dataDir").getContent());
    Session leaked = new SpillwayConnectionFactory(broker.url()).createConnection().createSession();
    MessageProducer producer = leaked.createProducer(leaked.createQueue("q"));
    Message message = leaked.createMessage();
    producer.send(message);
    assertThat(data).isNotEmptyDirectory();

    broker.close();

    assertThat(data).doesNotExist();
    assertThatThrownBy(() -> producer.send(message)).isInstanceOf(JMSException.class);
    await()
        .atMost(Duration.ofMinutes(2))
        .until(
            () ->
                Thread.getAllStackTraces().keySet().stream()
                    .noneMatch(thread -> thread.getName().startsWith("spillway-")));
  }

  @Test
  void aRestartKeepsMessagesAndReturnsThoseThatWereNotAcknowledged() throws Exception {
    try (TestBroker broker = TestBroker.start()) {
      JMSContext before = broker.connectionFactory().createContext(JMSContext.CLIENT_ACKNOWLEDGE);
      before.createProducer().send(before.createQueue("q"), "one");
      before.createConsumer(before.createQueue("q")).receive();

      broker.restart();

      JMSContext after = broker.createContext();
      Message again = after.createConsumer(after.createQueue("q")).receiveNoWait();
      assertThat(again.getBody(String.class)).isEqualTo("one");
      assertThat(again.getJMSRedelivered()).isTrue();
    }
  }

  @Test
  void codeThatUsesJndiAndClosesItsFactoryFindsTheSameBroker() throws Exception {
    try (TestBroker broker = TestBroker.start("users.ann=a&b", "user=ann", "password=a&b")) {
      broker.connectionFactory().close();
      var jndi = new InitialContext(broker.jndiEnvironment());
      try (var factory = (SpillwayConnectionFactory) jndi.lookup("ConnectionFactory");
          JMSContext jms = factory.createContext("ann", "a&b")) {
        jms.createProducer().send((Queue) jndi.lookup("dynamicQueues/q"), "one");
      }

      assertThat(broker.browse("q")).hasSize(1);
    }
  }

  @Test
  void aBrokerThatNeedsALoginStartsWithoutOne() {
    try (TestBroker broker = TestBroker.start("users.ann=secret")) {
      assertThatThrownBy(broker::createContext).isInstanceOf(JMSSecurityRuntimeException.class);
    }
  }

  @Test
  void aMessageMayBeLargerThanTheSmallJournalFiles() throws Exception {
    try (TestBroker broker = TestBroker.start()) {
      JMSContext jms = broker.createContext();
      jms.createProducer().send(jms.createQueue("q"), new byte[3 << 20]);
      assertThat(broker.browse("q").get(0).getBody(byte[].class)).hasSize(3 << 20);
    }
  }

  @Test
  void aSettingWithoutAValueIsNamed() {
    assertThatThrownBy(() -> TestBroker.start("persistent"))
        .hasMessageContaining("'persistent' has no value");
  }
}
