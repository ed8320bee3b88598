package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.message.Address;
import jakarta.jms.Connection;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.io.IOException;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.ActiveMQMessageConsumer;
import org.apache.activemq.command.KeepAliveInfo;
import org.apache.activemq.transport.DefaultTransportListener;
import org.apache.activemq.transport.TransportListener;
import org.apache.activemq.transport.TransportSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A client of ActiveMQ Classic's that stalls, floods or dies costs only itself. */
@Tag("slow")
class OpenWireLimitsTest extends OpenWireFixture {
  @Test
  void aConsumerThatStopsReadingLeavesTheRestToOthersAndIsDropped() throws Exception {
    start("heartbeatTimeout=3s&networkMemory=4MB");
    var proxy = closeLater(new CuttingProxy(listener.port()));
    consumer(
        classicAt(proxy.url(), null, null).createSession(false, Session.AUTO_ACKNOWLEDGE), "q");
    proxy.hold();
    Session session = classicSession(Session.AUTO_ACKNOWLEDGE);
    for (int i = 0; i < 400; i++) {
      send(session, "q", i + " ".repeat(50_000));
    }

    List<String> received = texts(consumer(session, "q"), 400);
    assertThat(received.stream().map(String::strip))
        .containsExactlyInAnyOrderElementsOf(numbers(0, 400));
    assertThat(log()).contains("Closed the connection from");
  }

  @Test
  void anIdleClientStaysAndIsNeverAskedToAnswerAKeepAlive() throws Exception {
    start("heartbeatTimeout=2s");
    ActiveMQConnection connection = classic("");
    ActiveMQConnection silent = classic("wireFormat.maxInactivityDuration=0");
    var tcp = connection.getTransport().narrow(TransportSupport.class);
    TransportListener monitor = tcp.getTransportListener();
    List<Boolean> wantAnswers = new CopyOnWriteArrayList<>();
    tcp.setTransportListener(
        new DefaultTransportListener() {
          @Override
          public void onCommand(Object command) {
            if (command instanceof KeepAliveInfo keepAlive) {
              wantAnswers.add(keepAlive.isResponseRequired());
            }
            monitor.onCommand(command);
          }

          @Override
          public void onException(IOException failure) {
            monitor.onException(failure);
          }
        });
    eventually().until(() -> wantAnswers.size() >= 5 || !failures.isEmpty());

    assertThat(wantAnswers).containsOnly(false);
    roundTrip(connection.createSession(false, Session.AUTO_ACKNOWLEDGE));
    roundTrip(silent.createSession(false, Session.AUTO_ACKNOWLEDGE));
  }

  @Test
  void aFloodIntoAFullQueueLeavesRoomForOtherSenders() throws Exception {
    start("destination.full.maxMessages=1&sendTimeout=2m&networkMemory=4MB");
    Session flooding = classicSession("jms.useAsyncSend=true", Session.AUTO_ACKNOWLEDGE);
    var sent = new AtomicInteger();
    Future<?> flood =
        inAnotherThread(
            () -> {
              for (; sent.get() < 300; sent.incrementAndGet()) {
                flooding
                    .createProducer(null)
                    .send(
                        flooding.createQueue("full"),
                        flooding.createTextMessage("x".repeat(10_000)));
              }
              return null;
            });
    eventually().until(() -> sent.get() > 50);

    Session session = classicSession(Session.AUTO_ACKNOWLEDGE);
    send(session, "other", "y".repeat(50_000));
    assertThat(texts(consumer(session, "full"), 300)).hasSize(300);
    flood.get();
    assertThat(failures).isEmpty();
  }

  @Test
  void aDeadClientUsesUpAnAttemptOnlyOfTheMessageThatItMayHaveHad() throws Exception {
    start("maxDeliveries=1");
    fill("q", 3);
    var proxy = closeLater(new CuttingProxy(listener.port()));
    Session session =
        classicAt(proxy.url(), null, null).createSession(false, Session.CLIENT_ACKNOWLEDGE);
    var consumer = (ActiveMQMessageConsumer) consumer(session, "q");
    next(consumer);
    eventually().until(() -> consumer.getMessageSize() == 2);
    proxy.cut();

    assertThat(take(consumer(session(), "DLQ"))).isEqualTo("0");
    MessageConsumer survivor = consumer(session(), "q");
    for (String expected : List.of("1", "2")) {
      TextMessage message = next(survivor);
      assertThat(message.getText()).isEqualTo(expected);
      assertThat(message.getJMSRedelivered()).isTrue();
    }
  }

  @Test
  void theListenersLimitsAreNamed() throws JMSException {
    start("maxConnections=1&maxSessions=2");
    Session session = classicSession(Session.AUTO_ACKNOWLEDGE);
    consumer(session, "q");
    assertThatThrownBy(() -> consumer(session, "q"))
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContaining("maxSessions=2");
    assertThatThrownBy(() -> classic("")).hasMessageContaining("maxConnections=1");
  }

  @Test
  void aSubscriptionNameThatIsTooLongIsRefused() throws JMSException {
    start("");
    String tooLong = "n".repeat(Address.MAX_NAME_LENGTH + 1);
    var factory = new ActiveMQConnectionFactory(listener.url());
    Connection named = closeLater(factory.createConnection());
    named.setClientID("shop");
    Session session = named.createSession(false, Session.AUTO_ACKNOWLEDGE);

    assertThatThrownBy(() -> session.createDurableSubscriber(session.createTopic("t"), tooLong))
        .isInstanceOf(InvalidDestinationException.class)
        .hasMessageContaining("1 to 4096 characters");
  }

  @Test
  void largeMessagesPassWithAndWithoutCompression() throws JMSException {
    start("networkMemory=4MB");
    String text = "large ".repeat(500_000);
    for (String options : List.of("", "jms.useCompression=true")) {
      Session session = classicSession(options, Session.AUTO_ACKNOWLEDGE);
      send(session, "q", text, "small", text);
      Enumeration<?> browsed = session.createBrowser(session.createQueue("q")).getEnumeration();
      assertThat(Collections.list(browsed).size()).isEqualTo(3);
      assertThat(texts(consumer(session, "q"), 3).equals(List.of(text, "small", text))).isTrue();
      session.close();
    }
  }
}
