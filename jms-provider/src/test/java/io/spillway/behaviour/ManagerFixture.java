package io.spillway.behaviour;

import io.spillway.platform.Platform;
import io.spillway.testing.TestBroker;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A live broker with a second volume, whose queues spill after their first ten messages. */
abstract class ManagerFixture extends BrokerFixture {
  static final String ASSIGNED = "&destination.bulk.>.ioManager=bulk";

  @TempDir Path bulk;
  TroubledVolume volume;

  @BeforeEach
  void makeVolume() {
    volume = new TroubledVolume(bulk);
  }

  @AfterEach
  void mendVolume() {
    volume.mend();
  }

  static String declare(String name, Path where) {
    return "&ioManager." + name + ".dir=" + where;
  }

  /** Closes the broker if it runs, and starts it with other options, each after an ampersand. */
  void startWith(String options) {
    stopBroker();
    var platform =
        new Platform(volume.on(disk), InstantSource.system(), Platform.system().scheduler());
    String common = "journalFileSize=256KB&spillFileSize=64KB&highWatermark=10&alwaysSyncSend=true";
    broker = new TestBroker(platform, directory, common + options);
  }

  void stopBroker() {
    if (broker != null) {
      broker.close();
      broker = null;
    }
  }

  static MessageProducer transientProducer(Session session, String queue) throws JMSException {
    MessageProducer producer = producer(session, queue);
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    return producer;
  }

  void sendTransient(String queue, int from, int to) throws JMSException {
    try (Session session = session()) {
      send(session, transientProducer(session, queue), from, to);
    }
  }

  static List<Integer> receive(MessageConsumer consumer, int count) throws JMSException {
    List<Integer> numbers = new ArrayList<>();
    while (numbers.size() < count) {
      numbers.add(numberOf(consumer.receive(PATIENCE_MILLIS)));
    }
    return numbers;
  }

  List<Integer> receive(String queue, int count) throws JMSException {
    try (Session session = session()) {
      return receive(consumer(session, queue), count);
    }
  }
}
