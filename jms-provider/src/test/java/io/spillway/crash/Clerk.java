package io.spillway.crash;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One thread's session in a child JVM. It writes a line for the {@link Ledger} before each call
 * that should be durable, and another when that has returned.
 */
final class Clerk {
  private static final long RECEIVE_MILLIS = 5;

  private final String name;
  private final Session session;
  private final MessageProducer producer;
  private final Map<String, MessageConsumer> consumers = new HashMap<>();
  private final AtomicLong numbers;
  private final StringBuilder entries = new StringBuilder();
  private Message lastReceived;
  private long operations;

  /** The thing that a clerk does over and over. */
  interface Task {
    void perform(Clerk clerk, Random random) throws JMSException;
  }

  private interface DurableCall {
    void run() throws JMSException;
  }

  private Clerk(String name, Session session, AtomicLong numbers) throws JMSException {
    this.name = name;
    this.session = session;
    this.producer = session.createProducer(null);
    this.numbers = numbers;
  }

  /** Starts a thread that repeats a task until the JVM is killed. */
  static void employ(String name, Session session, AtomicLong numbers, Task task)
      throws JMSException {
    var clerk = new Clerk(name, session, numbers);
    var random = new Random(numbers.get() ^ name.hashCode());
    ChildJvm.inBackground(
        () -> {
          while (true) {
            task.perform(clerk, random);
          }
        });
  }

  /** Counts the operations that have returned, of the clerks whose names start with a prefix. */
  static long countDone(List<String> output, String prefix) {
    String start = Ledger.DONE + " " + prefix;
    return output.stream().filter(line -> line.startsWith(start)).count();
  }

  void send(String queue, int size) throws JMSException {
    long number = numbers.incrementAndGet();
    entries.append(" +").append(new Ledger.Entry(queue, number));
    DurableCall send =
        () -> producer.send(session.createQueue(queue), Numbered.message(session, number, size));
    if (session.getTransacted()) {
      send.run();
    } else {
      record(send);
    }
  }

  /** Receives up to some messages, and returns how many there were. */
  int receive(String queue, int count) throws JMSException {
    if (!consumers.containsKey(queue)) {
      consumers.put(queue, session.createConsumer(session.createQueue(queue)));
    }
    for (int received = 0; received < count; received++) {
      Message message = consumers.get(queue).receive(RECEIVE_MILLIS);
      if (message == null) {
        return received;
      }
      lastReceived = message;
      entries.append(" -").append(new Ledger.Entry(queue, Numbered.of(message)));
    }
    return count;
  }

  /** Commits, or acknowledges what has been received. */
  void confirm() throws JMSException {
    if (!entries.isEmpty()) {
      record(session.getTransacted() ? session::commit : lastReceived::acknowledge);
    }
  }

  /** As {@link #confirm}, but one time in five it undoes the work instead. */
  void confirmMostly(Random random) throws JMSException {
    if (random.nextInt(5) > 0) {
      confirm();
    } else if (session.getTransacted()) {
      session.rollback();
    } else {
      session.recover();
    }
    entries.setLength(0);
  }

  private void record(DurableCall call) throws JMSException {
    String operation = name + "#" + operations++;
    System.out.println(Ledger.TRY + " " + operation + entries);
    entries.setLength(0);
    call.run();
    System.out.println(Ledger.DONE + " " + operation);
  }
}
