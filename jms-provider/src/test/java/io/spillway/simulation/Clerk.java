package io.spillway.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.broker.Broker;
import io.spillway.config.BrokerSettings;
import io.spillway.link.ConsumerLink;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.Delivery;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import io.spillway.message.Body;
import io.spillway.message.MessageBuilder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/** One session on a broker in a simulated machine, for tests that stage a single fault by hand. */
final class Clerk {
  static final int BODY_BYTES = 2000;

  final Machine machine = new Machine(new SimulatedDisk(0));
  final List<RuntimeException> backgroundFailures = new ArrayList<>();
  private final BrokerSettings settings;
  private Broker broker;
  private SessionLink session;
  private long lastId;

  Clerk(String options) {
    settings = Machine.settings(options);
    start();
  }

  void start() {
    broker = machine.start(settings, backgroundFailures::add);
    session = broker.connect(null, null, e -> {}).openSession(SessionLink.Mode.DIRECT);
  }

  Broker broker() {
    return broker;
  }

  void cutPowerAndStart() {
    machine.disk.cutPower();
    start();
  }

  void rest() {
    machine.background().rest();
  }

  /** Returns the id of the last message that it sent, or tried to. */
  long lastId() {
    return lastId;
  }

  /** Sends a message, and returns its id. */
  long send(String queue, boolean persistent) {
    Address address = Address.queue(queue);
    byte[] body = new byte[BODY_BYTES];
    new SplittableRandom(++lastId).nextBytes(body);
    var message =
        new MessageBuilder(address).persistent(persistent).timestamp(lastId).body(Body.bytes(body));
    session.send(address, message.build()).await();
    return lastId;
  }

  List<Long> send(String queue, int count) {
    return LongStream.range(0, count).mapToObj(i -> send(queue, true)).toList();
  }

  /** Receives and acknowledges all that a queue has, with an action before each message. */
  List<Long> drain(String queue, Runnable meanwhile) {
    List<Long> ids = new ArrayList<>();
    try (ConsumerLink consumer =
        session.openConsumer(ConsumerSpec.of(Address.queue(queue), null, false), () -> {})) {
      meanwhile.run();
      for (Delivery next = consumer.poll(false); next != null; next = consumer.poll(false)) {
        byte[] body = new byte[BODY_BYTES];
        new SplittableRandom(next.message().timestamp()).nextBytes(body);
        assertThat(Audit.Sighting.bodyOf(next.message())).isEqualTo(ByteBuffer.wrap(body));
        session.acknowledge(next, SessionLink.Acknowledgement.EXPLICIT).await();
        ids.add(next.message().timestamp());
        meanwhile.run();
      }
    }
    return ids;
  }

  List<Long> drain(String queue) {
    return drain(queue, () -> {});
  }
}
