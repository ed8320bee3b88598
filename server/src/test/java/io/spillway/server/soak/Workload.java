package io.spillway.server.soak;

import io.spillway.admin.BrokerAdmin;
import io.spillway.client.ClientConnection;
import io.spillway.client.Domain;
import io.spillway.config.Settings;
import io.spillway.link.Connector;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** The clients of one process: senders, receivers and an operator, each on a thread. */
final class Workload implements AutoCloseable {
  /** The longest pauses that the workers take between episodes. */
  enum Tide {
    RISING(100, 4000),
    LEVEL(600, 300),
    FALLING(3000, 50),
    /** Nothing is sent, and every queue is emptied. */
    DRAIN(0, 0);

    private final int senderMillis;
    private final int receiverMillis;

    Tide(int senderMillis, int receiverMillis) {
      this.senderMillis = senderMillis;
      this.receiverMillis = receiverMillis;
    }
  }

  /** An application in a small heap has room for one of the largest messages at a time. */
  final Semaphore largeMessage = new Semaphore(1, true);

  final LinkCuts linkCuts = new LinkCuts();

  private final Connector connector;
  private final int port;
  private final AtomicLong ids;
  private final List<Thread> threads = new ArrayList<>();
  private final CountDownLatch stopped = new CountDownLatch(1);

  /** The port matters only if the broker is in another process. */
  Workload(Connector connector, int port, int round) {
    this.port = port;
    this.connector = connector;
    this.ids = new AtomicLong((long) round << 32);
  }

  void start(Tide tide, long seed) throws JMSException {
    try (ClientConnection connection = connect()) {
      Session session = connection.createSession();
      for (String subscription : SoakMessages.SUBSCRIPTIONS) {
        SoakMessages.subscribe(session, subscription).close();
      }
    }
    var random = new SplittableRandom(seed);
    if (tide == Tide.DRAIN) {
      start(new Drain(this, random), 100);
      return;
    }
    for (int i = 0; i < 2; i++) {
      start(new Sender(this, random.split()), tide.senderMillis);
    }
    for (int i = 0; i < 4; i++) {
      start(new Receiver(this, random.split()), tide.receiverMillis);
    }
    start(new XaWorker(this, random.split()), 1000);
    start(new Operator(this, random.split()), 500);
    if (isRemote()) {
      start(new StompWorker(this, port, random.split()), 300);
      start(new OpenWireWorker(this, port, random.split()), 300);
      start(new AmqpWorker(this, port, random.split()), 300);
    }
  }

  private void start(Worker worker, int pauseMillis) {
    var thread = new Thread(() -> worker.run(pauseMillis), worker.getClass().getSimpleName());
    threads.add(thread);
    thread.start();
  }

  /** Returns a number that no other message or unit of work of the run has, and a higher one. */
  long nextId() {
    return ids.incrementAndGet();
  }

  boolean isRemote() {
    return !(connector instanceof SoakedBroker);
  }

  ClientConnection connect() throws JMSException {
    var connection =
        new ClientConnection(
            connector,
            Settings.none().client(),
            InstantSource.system(),
            Domain.UNIFIED,
            linkCuts) {};
    try {
      connection.start();
      return connection;
    } catch (JMSException e) {
      connection.close();
      throw e;
    }
  }

  BrokerAdmin admin() {
    return connector.admin(null, null);
  }

  /** Returns false if the workload has been stopped. */
  boolean pause(long millis) throws InterruptedException {
    return !stopped.await(millis, TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() throws InterruptedException {
    stopped.countDown();
    for (Thread thread : threads) {
      thread.join();
    }
  }
}
