package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Sessions that sit on more unacknowledged messages than the server's heap could hold. */
@Tag("slow")
class IdleSessionsTest extends RemoteFixture {
  private static final int SESSIONS = 120;
  private static final int BODY_BYTES = 900_000;

  @Test
  void theyNeitherExhaustTheHeapNorLoseAMessage() throws Exception {
    List<String> heap = List.of("-Xmx64m", "-XX:+ExitOnOutOfMemoryError");
    Spillway server =
        closeLater(new Spillway(directory, heap, "", "start", "--data", "data", "--port", 0));
    Connection connection = connect(server.url());
    Session sender = connection.createSession();
    MessageProducer producer = sender.createProducer(sender.createQueue("q"));
    BytesMessage message = sender.createBytesMessage();
    message.writeBytes(new byte[BODY_BYTES]);
    for (int i = 0; i < SESSIONS; i++) {
      producer.send(
          message, i % 2 == 0 ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT, 4, 0);
    }

    List<Session> sessions = new ArrayList<>();
    for (int i = 0; i < SESSIONS; i++) {
      sessions.add(connection.createSession(Session.CLIENT_ACKNOWLEDGE));
      assertThat(consumer(sessions.get(i), "q").receive(60_000)).as(server.err()).isNotNull();
    }
    for (Session session : sessions) {
      session.close();
    }

    MessageConsumer consumer = consumer(sender, "q");
    for (int i = 0; i < SESSIONS; i++) {
      Message again = consumer.receive(60_000);
      assertThat(again).as(server.err()).isNotNull();
      assertThat(again.getIntProperty("JMSXDeliveryCount")).isEqualTo(2);
    }
    assertThat(consumer.receiveNoWait()).isNull();
    assertThat(server.err()).doesNotContain("ERROR");
  }
}
