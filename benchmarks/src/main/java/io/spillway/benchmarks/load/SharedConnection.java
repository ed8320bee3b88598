package io.spillway.benchmarks.load;

import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.OutputStream;
import java.security.DigestInputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * A streamed body goes to two durable subscribers, followed by its digest. Meanwhile small
 * persistent messages go to a queue and back on the same connection, at a fixed rate.
 */
public final class SharedConnection {
  private static final List<String> SUBSCRIBERS = List.of("first", "second");
  private static final long PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
  private static final int WARM_UP_MESSAGES = 2000;

  private SharedConnection() {}

  /** Creates the subscriptions, and publishes. */
  public record Publish(int megabytes) implements Load {
    @Override
    public Map<Measure, Double> run(Target target) throws Exception {
      try (Connection connection = connect(target)) {
        Session session = connection.createSession();
        for (String name : SUBSCRIBERS) {
          subscribe(session, name).close();
        }
        return Map.of(
            Measure.P99_SENDING, microsAtP99(connection, List.of(() -> publish(session))));
      }
    }

    private boolean publish(Session session) throws Exception {
      var digest = MessageDigest.getInstance("SHA-256");
      MessageProducer producer = session.createProducer(session.createTopic("stream"));
      BytesMessage message = session.createBytesMessage();
      message.setObjectProperty(
          "JMS_AMQ_InputStream",
          new DigestInputStream(new RandomInput((long) megabytes << 20), digest));
      producer.send(message);
      producer.send(session.createTextMessage(HexFormat.of().formatHex(digest.digest())));
      return true;
    }
  }

  /** Receives on both subscriptions at once, and checks the digests. */
  public record Subscribe() implements Load {
    @Override
    public Map<Measure, Double> run(Target target) throws Exception {
      try (Connection connection = connect(target)) {
        List<Callable<?>> transfers = new ArrayList<>();
        for (String name : SUBSCRIBERS) {
          transfers.add(() -> receive(subscribe(connection.createSession(), name)));
        }
        return Map.of(Measure.P99_RECEIVING, microsAtP99(connection, transfers));
      }
    }

    private static boolean receive(MessageConsumer consumer) throws Exception {
      var digest = MessageDigest.getInstance("SHA-256");
      var out = new DigestOutputStream(OutputStream.nullOutputStream(), digest);
      consumer.receive().setObjectProperty("JMS_AMQ_SaveStream", out);
      String sent = consumer.receive().getBody(String.class);
      if (!HexFormat.of().formatHex(digest.digest()).equals(sent)) {
        throw new IllegalStateException("The streamed body has changed.");
      }
      return true;
    }
  }

  private static Connection connect(Target target) throws Exception {
    Connection connection = target.open().factory().createConnection();
    connection.setClientID("stream");
    connection.start();
    return connection;
  }

  private static MessageConsumer subscribe(Session session, String name) throws JMSException {
    return session.createDurableConsumer(session.createTopic("stream"), name);
  }

  /** Runs the transfers, and times each small message from when it was due to be sent. */
  private static double microsAtP99(Connection connection, List<Callable<?>> transfers)
      throws Exception {
    Session session = connection.createSession();
    MessageProducer producer = session.createProducer(session.createQueue("small"));
    MessageConsumer consumer = session.createConsumer(session.createQueue("small"));
    var numbered = new NumberedMessages(NumberedMessages.KIB);
    NumberedMessages.Checker checker = numbered.checker();
    for (int number = 0; number < WARM_UP_MESSAGES; number++) {
      producer.send(numbered.create(session, number));
      checker.expectNext(consumer, number);
    }

    List<FutureTask<?>> running = new ArrayList<>();
    transfers.forEach(transfer -> running.add(new FutureTask<>(transfer)));
    running.forEach(task -> new Thread(task, "transfer").start());
    List<Long> nanos = new ArrayList<>();
    Stopwatch clock = Stopwatch.start();
    do {
      long dueNanos = nanos.size() * PERIOD_NANOS;
      while (clock.nanos() < dueNanos) {
        LockSupport.parkNanos(dueNanos - clock.nanos());
      }
      producer.send(numbered.create(session, nanos.size()));
      checker.expectNext(consumer, nanos.size());
      nanos.add(clock.nanos() - dueNanos);
    } while (!running.stream().allMatch(FutureTask::isDone));
    for (FutureTask<?> task : running) {
      task.get();
    }
    Collections.sort(nanos);
    return nanos.get(nanos.size() * 99 / 100) / 1e3;
  }
}
