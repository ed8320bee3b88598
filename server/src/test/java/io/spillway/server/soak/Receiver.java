package io.spillway.server.soak;

import io.spillway.server.soak.Event.Copy;
import io.spillway.server.soak.Event.Received;
import io.spillway.server.soak.Event.Sent;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongPredicate;

/** Consumes from one source for a while, in one of the ways that applications do. */
final class Receiver extends Worker {
  private static final List<String> SOURCES =
      List.of(
          "work.0",
          "work.1",
          "work.2",
          "work.0",
          "work.1",
          "work.2",
          "grouped",
          "grouped",
          "grouped",
          "exclusive",
          "many",
          "many",
          "all",
          "mail",
          "limited",
          "ring",
          "fleeting",
          "ExpiryQueue",
          "large",
          "large",
          "DLQ",
          "DLQ");

  private record Selector(String text, LongPredicate accepts) {}

  private static final Selector ANY = new Selector("", id -> true);
  private static final List<Selector> SELECTORS =
      List.of(
          new Selector("kind = 'sms'", id -> SoakMessages.kind(id).equals("sms")),
          new Selector("kind LIKE 'p%'", id -> SoakMessages.kind(id).equals("push")),
          new Selector("id % 7 = 3", id -> id % 7 == 3),
          new Selector(
              "JMSCorrelationID = 'c1' OR JMSCorrelationID = 'c2'",
              id -> id % 100 == 1 || id % 100 == 2));

  /**
   * A remote client cannot know how long a message was on its way, in which it may have expired.
   */
  private static final long TRANSIT_MILLIS = 2000;

  private long deadlineNanos;

  Receiver(Workload workload, SplittableRandom random) {
    super(workload, random);
  }

  @Override
  void episode() throws JMSException, InterruptedException {
    String source = oneOf(SOURCES);
    int permits = SoakMessages.LARGE_QUEUES.contains(source) ? 1 : 0;
    if (permits > 0) {
      workload.largeMessage.acquire();
    }
    deadlineNanos = System.nanoTime() + between(100, 2000) * 1_000_000L;
    try (Connection connection = workload.connect()) {
      if (source.equals("many")) {
        visitMany(connection.createSession(Session.SESSION_TRANSACTED));
        return;
      }
      Selector selector = source.startsWith("work") && oneIn(2) ? oneOf(SELECTORS) : ANY;
      switch (random.nextInt(8)) {
        case 0 -> neverAcknowledge(connection, source, selector);
        case 1, 2 -> listen(connection, source, selector);
        case 3, 4 -> take(connection.createSession(Session.CLIENT_ACKNOWLEDGE), source, selector);
        default -> take(connection.createSession(Session.SESSION_TRANSACTED), source, selector);
      }
    } finally {
      workload.largeMessage.release(permits);
    }
  }

  private boolean hasTime() {
    return System.nanoTime() - deadlineNanos < 0;
  }

  private static MessageConsumer open(Session session, String source, Selector selector)
      throws JMSException {
    return SoakMessages.SUBSCRIPTIONS.contains(source)
        ? SoakMessages.subscribe(session, source)
        : session.createConsumer(session.createQueue(source), selector.text());
  }

  private static Received check(Message message, String source, Selector selector, long askedMillis)
      throws JMSException {
    Received received = SoakMessages.check(message, source, askedMillis);
    long id = received.copy().id();
    SoakMessages.require(selector.accepts().test(id), id, "does not match " + selector.text());
    return received;
  }

  /** Returns a unit of work with up to so many messages. */
  private UnitOfWork receive(MessageConsumer consumer, String source, Selector selector, int most)
      throws JMSException {
    var unit = new UnitOfWork(workload);
    while (unit.received().size() < most && hasTime()) {
      long askedMillis = System.currentTimeMillis() - (workload.isRemote() ? TRANSIT_MILLIS : 0);
      Message message = oneIn(50) ? consumer.receiveNoWait() : consumer.receive(100);
      if (message == null) {
        break;
      }
      unit.received().add(check(message, source, selector, askedMillis));
    }
    return unit;
  }

  private void neverAcknowledge(Connection connection, String source, Selector selector)
      throws JMSException, InterruptedException {
    Session session = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
    UnitOfWork held = receive(open(session, source, selector), source, selector, Integer.MAX_VALUE);
    new Event.Tally("held and never acknowledged", held.received().size()).report();
    workload.pause(random.nextInt(2000));
  }

  private void take(Session session, String source, Selector selector) throws JMSException {
    MessageConsumer consumer = open(session, source, selector);
    int batch = between(1, 20_000);
    while (hasTime()) {
      boolean settled =
          session.getTransacted()
              ? transact(session, receive(consumer, source, selector, batch))
              : acknowledge(session, consumer, source, selector, batch);
      if (!settled) {
        return;
      }
    }
  }

  /** Returns false if there was nothing to take. */
  private boolean transact(Session session, UnitOfWork unit) throws JMSException {
    if (unit.received().isEmpty()) {
      return false;
    }
    if (oneIn(5)) {
      long id = workload.nextId();
      unit.sent().add(new Sent(new Copy(id, ""), true, false));
      session
          .createProducer(session.createQueue(oneOf(SoakMessages.WORK_QUEUES)))
          .send(SoakMessages.create(session, id, 100));
    }
    if (oneIn(6)) {
      session.rollback();
    } else {
      unit.commit(session::commit);
    }
    return true;
  }

  private boolean acknowledge(
      Session session, MessageConsumer consumer, String source, Selector selector, int batch)
      throws JMSException {
    Message first = consumer.receive(100);
    if (first == null) {
      return false;
    }
    Received received = check(first, source, selector, 0);
    first.clearBody();
    UnitOfWork unit = receive(consumer, source, selector, batch - 1);
    unit.received().add(0, received);
    if (oneIn(6)) {
      session.recover();
    } else {
      unit.commit(first::acknowledge);
    }
    return true;
  }

  private void visitMany(Session session) throws JMSException {
    for (int queue = random.nextInt(SoakMessages.MANY_QUEUES); hasTime(); queue++) {
      String name = "many." + queue % SoakMessages.MANY_QUEUES;
      var unit = new UnitOfWork(workload);
      try (MessageConsumer consumer = open(session, name, ANY)) {
        Message message;
        while (unit.received().size() < 20 && (message = consumer.receiveNoWait()) != null) {
          unit.received().add(check(message, name, ANY, 0));
        }
      }
      transact(session, unit);
    }
  }

  /** An automatic acknowledgement is certain once the session hands over the next message. */
  private void listen(Connection connection, String source, Selector selector)
      throws JMSException, InterruptedException {
    UnitOfWork[] last = {null};
    long cutsBefore = workload.linkCuts.count();
    open(connection.createSession(Session.AUTO_ACKNOWLEDGE), source, selector)
        .setMessageListener(
            message -> {
              if (last[0] != null && workload.isRemote()) {
                workload.linkCuts.reportIfStill(
                    cutsBefore, new Event.AcknowledgementSent(last[0].id()));
              } else if (last[0] != null) {
                last[0].conclude(true);
              }
              try {
                var unit = new UnitOfWork(workload);
                unit.received().add(check(message, source, selector, 0));
                unit.attempt();
                last[0] = message.getJMSDeliveryMode() == DeliveryMode.PERSISTENT ? unit : null;
              } catch (JMSException e) {
                Event.Fault.of(e).report();
              }
            });
    workload.pause((deadlineNanos - System.nanoTime()) / 1_000_000);
  }
}
