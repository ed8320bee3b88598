package io.spillway.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.spillway.config.BrokerUrl;
import io.spillway.link.BrokerLink;
import io.spillway.link.Connector;
import io.spillway.link.ConsumerLink;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import io.spillway.message.MessageBuilder;
import io.spillway.testing.TestBroker;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadyConsumersTest {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final AtomicInteger consumerCalls = new AtomicInteger();
  private final Semaphore delivered = new Semaphore(0);
  private TestBroker broker;

  @BeforeEach
  void start(@TempDir Path directory) {
    broker = new TestBroker(directory, "");
  }

  @AfterEach
  void stop() {
    broker.close();
  }

  @Test
  void aDeliveryDoesNotDisturbTheSessionsIdleListeners() throws Exception {
    var settings = BrokerUrl.parse("vm://test").settings().client();
    try (var connection =
        new ClientConnection(
            counted(Connector.class, broker), settings, InstantSource.system(), Domain.UNIFIED)) {
      connection.start();
      listen(connection.createSession(), 200);
      await().atMost(PATIENCE).until(() -> consumerCalls.get() >= 200);

      sendOneByOne(100, 200);

      assertThat(consumerCalls.get()).isLessThan(200 + 100 * 5);
    }
  }

  @Test
  void noWakeUpIsLostBetweenSessionsThatShareTheirQueues() throws Exception {
    for (int i = 0; i < 4; i++) {
      listen(broker.session(Session.AUTO_ACKNOWLEDGE), 5);
    }

    sendOneByOne(5000, 5);

    assertThat(delivered.availablePermits()).isZero();
  }

  @Test
  void aWakeUpPassesAnyNumberOfBusyConsumers() {
    try (BrokerLink link = broker.broker().connect(null, null, failure -> {})) {
      SessionLink session = link.openSession(SessionLink.Mode.DIRECT);
      Address queue = Address.queue("q");
      var spec = new ConsumerSpec(queue, null, false, null, false, false);
      List<ConsumerLink> busy = new ArrayList<>();
      for (int i = 0; i < 9000; i++) {
        int place = i;
        busy.add(session.openConsumer(spec, () -> busy.get(place).withdraw()));
        busy.get(place).poll(true);
      }
      session.openConsumer(spec, delivered::release).poll(true);

      session.send(queue, new MessageBuilder(queue).build()).await();

      assertThat(delivered.availablePermits()).isOne();
    }
  }

  private void listen(Session session, int queues) throws JMSException {
    for (int i = 0; i < queues; i++) {
      session
          .createConsumer(session.createQueue("q" + i))
          .setMessageListener(message -> delivered.release());
    }
  }

  /** Each message is awaited, so that no later one can make up for its wake-up. */
  private void sendOneByOne(int messages, int queues) throws Exception {
    Session session = broker.session(Session.AUTO_ACKNOWLEDGE);
    MessageProducer producer = session.createProducer(null);
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    var random = new Random(1);
    for (int i = 0; i < messages; i++) {
      producer.send(session.createQueue("q" + random.nextInt(queues)), session.createMessage());
      assertThat(delivered.tryAcquire(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
    }
  }

  /** Wraps a link, and those that it opens, to count the calls that consumers make. */
  private <T> T counted(Class<T> type, Object link) {
    return type.cast(
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              if (type == ConsumerLink.class) {
                consumerCalls.incrementAndGet();
              }
              Object result = method.invoke(link, arguments);
              Class<?> returned = method.getReturnType();
              return returned.getSimpleName().endsWith("Link") ? counted(returned, result) : result;
            }));
  }
}
