package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueueRef;
import io.spillway.server.StompClient.Frame;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** Short ways to speak STOMP to the test's listener. */
abstract class StompFixture extends OpenWireFixture {
  final StompClient socket() throws IOException {
    return closeLater(new StompClient(listener.port()));
  }

  /** Returns a client that has logged in. */
  final StompClient stomp(String... headers) throws IOException {
    StompClient client = socket();
    Frame answer = client.logIn(headers);
    assertThat(answer.command()).as(answer.text()).isEqualTo("CONNECTED");
    return client;
  }

  /** Returns a client whose subscription to a queue has the id {@code s}. */
  final StompClient subscriber(String queue, String ack, String... login) throws IOException {
    StompClient client = stomp(login);
    client.call("SUBSCRIBE", "id:s", "destination:/queue/" + queue, "ack:" + ack);
    return client;
  }

  /** Returns the headers by which any version acknowledges a message, and some more. */
  static String[] naming(Frame message, String... more) {
    Stream<String> names =
        message.header("ack") != null
            ? Stream.of("id:" + message.header("ack"))
            : Stream.of(
                "message-id:" + message.header("message-id"),
                "subscription:" + message.header("subscription"));
    return Stream.concat(names, Stream.of(more)).toArray(String[]::new);
  }

  static List<String> textsOf(List<Frame> frames) {
    return frames.stream().map(Frame::text).toList();
  }

  final QueueInfo queue(String name) throws JMSException {
    return admin().queue(QueueRef.named(name));
  }

  final void awaitNoStompClient() throws JMSException {
    BrokerAdmin admin = admin();
    eventually()
        .until(
            () -> admin.connections().stream().noneMatch(each -> each.protocol().equals("stomp")));
  }
}
