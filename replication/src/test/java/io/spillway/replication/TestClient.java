package io.spillway.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.broker.Broker;
import io.spillway.link.Completion;
import io.spillway.link.ConsumerLink;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.Delivery;
import io.spillway.link.HostLink;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import io.spillway.message.Body;
import io.spillway.message.BodyPointer;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** A connection to a leader's broker. Each message's bytes follow from its label and size. */
final class TestClient {
  final HostLink link;
  final SessionLink session;

  TestClient(Broker broker) {
    link = broker.connectAs(null, failure -> {});
    link.setStarted(true);
    session = link.openSession(SessionLink.Mode.DIRECT);
  }

  static byte[] bytesOf(String label, int size) {
    byte[] bytes = new byte[size];
    new Random(label.hashCode()).nextBytes(bytes);
    return bytes;
  }

  static MessageBuilder message(Address destination, String label, int size) {
    return new MessageBuilder(destination)
        .persistent(true)
        .correlationId(label)
        .body(Body.bytes(bytesOf(label, size)));
  }

  static List<String> labels(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(number -> prefix + number).toList();
  }

  void send(MessageBuilder builder) {
    EncodedMessage message = builder.build();
    session.send(message.destination(), message).await();
  }

  /** Sends messages, and returns their labels once all are committed. */
  List<String> send(String queue, String prefix, int count, int size) {
    Completion last = Completion.DONE;
    for (String label : labels(prefix, count)) {
      last = session.send(Address.queue(queue), message(Address.queue(queue), label, size).build());
    }
    last.await();
    return labels(prefix, count);
  }

  ConsumerLink consumer(String queue) {
    return session.openConsumer(ConsumerSpec.of(Address.queue(queue), null, false), () -> {});
  }

  /** Takes and acknowledges all that is in a queue, checks the bodies, and returns the labels. */
  List<String> drain(String queue) {
    try (ConsumerLink consumer = consumer(queue)) {
      return drain(consumer);
    }
  }

  List<String> drain(ConsumerLink consumer) {
    List<String> labels = new ArrayList<>();
    for (Delivery next = consumer.ask(); next != null; next = consumer.ask()) {
      String label = next.message().correlationId();
      byte[] body = bodyOf(next.message());
      assertThat(Arrays.equals(body, bytesOf(label, body.length)))
          .as("the body of " + label)
          .isTrue();
      labels.add(label);
    }
    session.acknowledgeAll().await();
    return labels;
  }

  private byte[] bodyOf(EncodedMessage message) {
    BodyPointer pointer = message.bodyPointer();
    if (pointer == null) {
      return Arrays.copyOfRange(
          message.bytes(), message.bodyOffset(), message.bodyOffset() + message.bodyLength());
    }
    byte[] body = new byte[(int) pointer.length()];
    link.bodies().read(pointer, 0, body, 0, body.length).join();
    return body;
  }
}
