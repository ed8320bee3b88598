package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;

/** Does each thing to a real session and to the model, and checks that they agree. */
final class ModelSession {
  private final Session session;
  private final InstantSource clock;
  private final List<Integer> deadLetters;
  private final MessageProducer producer;
  private final List<Runnable> uncommitted = new ArrayList<>();
  private final List<Receipt> receipts = new ArrayList<>();
  private final List<Reader> readers = new ArrayList<>();

  /** A real consumer and its twin. */
  record Reader(MessageConsumer consumer, ModelQueue queue, ModelQueue.Taker taker) {}

  private record Receipt(Reader reader, ModelQueue.Entry entry) {}

  ModelSession(Session session, InstantSource clock, List<Integer> deadLetters)
      throws JMSException {
    this.session = session;
    this.clock = clock;
    this.deadLetters = deadLetters;
    this.producer = session.createProducer(null);
  }

  Session jms() {
    return session;
  }

  List<Reader> readers() {
    return readers;
  }

  void send(Destination to, ModelQueue.Sent sent, int mode, List<ModelQueue> queues)
      throws JMSException {
    Message message = BrokerFixture.numbered(session, sent.number());
    message.setJMSCorrelationID(sent.correlationId());
    message.setStringProperty("colour", sent.colour());
    if (sent.group() != null) {
      message.setStringProperty("JMSXGroupID", sent.group());
    }
    long now = clock.millis();
    producer.setDeliveryDelay(sent.dueAt() - now);
    long timeToLive = sent.expiresAt() == Long.MAX_VALUE ? 0 : sent.expiresAt() - now;
    producer.send(to, message, mode, sent.priority(), timeToLive);
    uncommitted.add(() -> queues.forEach(queue -> queue.add(sent)));
    settleIfAutomatic();
  }

  Reader open(MessageConsumer consumer, ModelQueue queue, ModelQueue.Filter filter) {
    var reader = new Reader(consumer, queue, new ModelQueue.Taker(this, filter));
    readers.add(reader);
    return reader;
  }

  void close(Reader reader) throws JMSException {
    reader.consumer().close();
    reader.taker().closed = true;
    readers.remove(reader);
  }

  /** Tells whether there was a message. */
  boolean receive(Reader reader) throws JMSException {
    ModelQueue.Entry expected = reader.queue().take(reader.taker(), clock.millis());
    Message message = reader.consumer().receiveNoWait();
    assertThat(
            message == null
                ? null
                : BrokerFixture.numberOf(message)
                    + " #"
                    + message.getIntProperty("JMSXDeliveryCount"))
        .as("%s, by the selector %s", expected, reader.taker().filter.selector())
        .isEqualTo(
            expected == null
                ? null
                : expected.sent().number() + " #" + (expected.deliveries() + 1));
    if (expected != null) {
      receipts.add(new Receipt(reader, expected));
      settleIfAutomatic();
    }
    return expected != null;
  }

  void commit() throws JMSException {
    if (session.getTransacted()) {
      session.commit();
      settle();
    }
  }

  void rollback() throws JMSException {
    if (session.getTransacted()) {
      session.rollback();
      undo();
    }
  }

  /** Tells the model that the session has gone with its broker. */
  void ended() {
    undo();
    readers.forEach(reader -> reader.taker().closed = true);
  }

  private void settleIfAutomatic() throws JMSException {
    if (!session.getTransacted()) {
      settle();
    }
  }

  private void settle() {
    uncommitted.forEach(Runnable::run);
    uncommitted.clear();
    receipts.forEach(
        each -> each.reader().queue().acknowledge(each.reader().taker(), each.entry()));
    receipts.clear();
  }

  private void undo() {
    uncommitted.clear();
    for (Receipt each : receipts) {
      if (each.reader().queue().giveBack(each.reader().taker(), each.entry(), clock.millis())) {
        deadLetters.add(each.entry().sent().number());
      }
    }
    receipts.clear();
  }
}
