package io.spillway.simulation;

import io.spillway.broker.Broker;
import io.spillway.link.BrokerLink;
import io.spillway.link.ConsumerLink;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.Delivery;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import io.spillway.message.Body;
import io.spillway.message.MessageBuilder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** A transacted session on a connection of its own. A message's timestamp is its number. */
final class LinkSession implements AutoCloseable {
  final BrokerLink link;
  final SessionLink session;
  private final Map<String, ConsumerLink> consumers = new HashMap<>();
  private long commits;

  LinkSession(Broker broker) {
    link = broker.connect(null, null, failure -> {});
    session = link.openSession(SessionLink.Mode.TRANSACTED);
  }

  static List<Long> numbers(long from, long to) {
    return LongStream.range(from, to).boxed().toList();
  }

  void send(String queue, long number, boolean persistent, int bodyBytes) {
    Address address = Address.queue(queue);
    var message =
        new MessageBuilder(address)
            .persistent(persistent)
            .timestamp(number)
            .body(Body.bytes(new byte[bodyBytes]));
    session.send(address, message.build());
  }

  void commit() {
    session.commit(++commits).await();
  }

  Delivery poll(String queue) {
    return consumers
        .computeIfAbsent(
            queue,
            name ->
                session.openConsumer(ConsumerSpec.of(Address.queue(name), null, false), () -> {}))
        .poll(false);
  }

  /** Receives up to so many messages, and holds them. */
  List<Long> receive(String queue, int most) {
    List<Long> numbers = new ArrayList<>();
    while (numbers.size() < most) {
      Delivery next = poll(queue);
      if (next == null) {
        break;
      }
      numbers.add(next.message().timestamp());
    }
    return numbers;
  }

  /** Consumes all that a queue has, a few messages to a commit, with an action after each. */
  List<Long> drain(String queue, Runnable meanwhile) {
    List<Long> numbers = new ArrayList<>();
    while (numbers.addAll(receive(queue, 20))) {
      commit();
      meanwhile.run();
    }
    return numbers;
  }

  @Override
  public void close() {
    link.close();
  }
}
