package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueRef;
import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.PrefetchConsumer;
import io.spillway.message.Address;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import jakarta.jms.Connection;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.ByteArrayOutputStream;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a link that ends costs the messages that were out over it. */
@Tag("slow")
class LostLinkTest extends RemoteFixture {
  @Test
  void aFailoverClientThatComesBackUsesUpNoAttempt() throws Exception {
    start("maxDeliveries=3");
    fill("q", 1);
    var proxy = closeLater(new CuttingProxy(listener.port()));
    MessageConsumer consumer =
        consumer(connect(proxy.failoverUrl("")).createSession(Session.CLIENT_ACKNOWLEDGE), "q");
    assertThat(take(consumer)).isEqualTo("0");
    for (int cut = 0; cut < 4; cut++) {
      proxy.cut();
      assertThat(consumer.receive(PATIENCE_MILLIS).getJMSRedelivered()).isTrue();
    }
    assertThat(drain("DLQ")).isEmpty();
  }

  @Test
  void aClientThatDoesNotComeBackUsesUpAnAttemptAndItsSuccessorGetsItsId() throws Exception {
    start("maxDeliveries=1");
    fill("q", 2);
    var proxy = closeLater(new CuttingProxy(listener.port()));
    Connection lost = connect(proxy.failoverUrl("clientId=shop&maxReconnectAttempts=1"));
    Session session = lost.createSession(Session.CLIENT_ACKNOWLEDGE);
    take(consumer(session, "q"));
    consumer(session, "other"); // Its answer shows that the broker has heard of the first.
    proxy.pointAt(0);
    proxy.cut();
    eventually().until(() -> log().contains("Lost the connection"));
    Session successor = connect(listener.url() + "?clientId=shop").createSession();
    assertThat(drain(consumer(successor, "DLQ"))).containsExactly("0");
    assertThat(drain(consumer(successor, "q"))).containsExactly("1");
  }

  @Test
  void aSuccessorGetsTheIdOfAClientWhoseLastRequestsAreStillBeingHandled() throws Exception {
    start("");
    Connection successor =
        closeLater(closeLater(new SpillwayConnectionFactory(listener.url())).createConnection());
    try (RawClient lost = new RawClient(listener.port()).logIn()) {
      lost.call(new FrameWriter(Op.CLAIM_CLIENT_ID, 0).putText("shop"));
      lost.openSession(1);
      var burst = new ByteArrayOutputStream();
      for (int id = 2; id < 50; id++) {
        var spec = ConsumerSpec.of(Address.queue("q" + id), "a=1 OR ".repeat(500) + "a=2", false);
        burst.write(
            RawClient.bytesOf(
                new FrameWriter(Op.OPEN_CONSUMER, 1).request(100 + id).putInt(id).putSpec(spec)));
      }
      lost.write(burst.toByteArray());
    }
    eventually().until(() -> log().contains("Lost the connection"));

    successor.setClientID("shop");

    assertThat(successor.getClientID()).isEqualTo("shop");
  }

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true"})
  void anOperatorsCloseOrARestartUsesUpNoAttempt(boolean remote, boolean byOperator)
      throws Exception {
    start("maxDeliveries=1");
    fill("q", 1);
    Connection connection =
        connect((remote ? listener.url() : "vm://" + brokerName) + "?clientId=shop");
    take(consumer(connection.createSession(Session.SESSION_TRANSACTED), "q"));
    if (byOperator) {
      BrokerAdmin admin = admin();
      admin.connections().stream()
          .filter(each -> each.clientId().equals("shop"))
          .forEach(each -> admin.closeConnection(each.id()));
    } else {
      listener.close();
      start("maxDeliveries=1");
    }
    assertThat(drain("DLQ")).isEmpty();
    assertThat(consumer(session(), "q").receiveNoWait().getJMSRedelivered()).isTrue();
  }

  @Test
  void anAcknowledgementCountsThoughAWriteToItsDeadClientFailsFirst() throws Exception {
    start("");
    send(session(), "small", "x");
    send(session(), "large", "x".repeat(12_000_000));
    RawClient client = closeLater(new RawClient(listener.port())).logIn();
    client.openSession(1);
    for (int id = 2; id <= 3; id++) {
      var spec = ConsumerSpec.of(Address.queue(id == 2 ? "small" : "large"), null, false);
      client.call(new FrameWriter(Op.OPEN_CONSUMER, 1).putInt(id).putSpec(spec));
    }
    for (int id = 2; id <= 3; id++) {
      client.write(
          new FrameWriter(Op.FETCH, 1)
              .putInt(id)
              .putChoice(PrefetchConsumer.Want.WAITING)
              .putInt(1));
    }
    // The broker reads nothing from a client that has so much yet to read.
    eventually().until(() -> client.socket.getInputStream().available() > 1000);
    client.socket.setTcpNoDelay(true);
    client.write(new FrameWriter(Op.DELIVERED, 1).putInt(2).putInt(1).putInt(1));
    client.close();
    assertThat(take(consumer(session(), "large"))).hasSize(12_000_000);
    assertThat(drain("small")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLostAcknowledgementsMessageIsKeptFromOtherConnectionsToo(boolean withoutId)
      throws Exception {
    start("");
    Session sending = session();
    MessageProducer producer = sending.createProducer(sending.createQueue("q"));
    producer.setDisableMessageID(withoutId);
    producer.send(sending.createTextMessage("once"));
    var proxy = closeLater(new CuttingProxy(listener.port()));
    Connection first = connect(proxy.failoverUrl(""));
    Connection second = connect(proxy.failoverUrl(""));
    MessageConsumer other = consumer(second.createSession(), "q");
    var handled = new CountDownLatch(1);
    consumer(first.createSession(), "q")
        .setMessageListener(
            message -> {
              proxy.drop(true, false);
              handled.countDown();
            });
    handled.await();
    first.stop();
    proxy.cut();
    eventually().until(() -> log().split("Reconnecting", -1).length == 3);
    BrokerAdmin admin = admin();
    eventually()
        .until(
            () -> {
              assertThat(other.receiveNoWait()).isNull();
              return admin.queue(QueueRef.named("q")).depth() == 0;
            });
  }
}
