package io.spillway.benchmarks.volumes;

import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.concurrent.atomic.LongAdder;

/** One thread that fills a queue with a burst of messages and drains it, again and again. */
final class QueueLoad {
  private static final long RECEIVE_MILLIS = 100;

  private final String queue;
  private final Session session;
  private final MessageProducer producer;
  private final MessageConsumer consumer;
  private final byte[] body;
  private final int burst;
  private final LongAdder received = new LongAdder();
  private final LongAdder failures = new LongAdder();
  private volatile boolean running;

  /**
   * Starts the thread, which is idle until {@link #setRunning}.
   *
   * @param burst how many messages are sent, in one transaction if they are persistent
   */
  QueueLoad(Connection connection, String queue, boolean persistent, int bodyBytes, int burst)
      throws JMSException {
    this.queue = queue;
    this.session =
        connection.createSession(
            persistent ? Session.SESSION_TRANSACTED : Session.AUTO_ACKNOWLEDGE);
    this.producer = session.createProducer(session.createQueue(queue));
    this.consumer = session.createConsumer(session.createQueue(queue));
    this.body = new byte[bodyBytes];
    this.burst = burst;
    producer.setDeliveryMode(persistent ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT);
    var thread = new Thread(this::run, queue);
    thread.setDaemon(true);
    thread.start();
  }

  String queue() {
    return queue;
  }

  long received() {
    return received.sum();
  }

  long failures() {
    return failures.sum();
  }

  void setRunning(boolean value) {
    running = value;
  }

  private void run() {
    try {
      while (true) {
        if (!running || !passBurst()) {
          Thread.sleep(RECEIVE_MILLIS);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean passBurst() {
    try {
      for (int i = 0; i < burst; i++) {
        BytesMessage message = session.createBytesMessage();
        message.writeBytes(body);
        producer.send(message);
      }
      commit();
      for (int i = 0; i < burst && consumer.receive(RECEIVE_MILLIS) != null; i++) {
        received.increment();
      }
      commit();
      return true;
    } catch (JMSException e) {
      failures.increment();
      return false;
    }
  }

  private void commit() throws JMSException {
    if (session.getTransacted()) {
      session.commit();
    }
  }
}
