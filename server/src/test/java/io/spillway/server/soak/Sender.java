package io.spillway.server.soak;

import io.spillway.server.soak.Event.Copy;
import io.spillway.server.soak.Event.Sent;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.List;
import java.util.SplittableRandom;

/** Sends a burst of one size to one kind of destination, in transactions or one by one. */
final class Sender extends Worker {
  private static final int BURST_BYTES = 16 << 20;
  private static final int LARGEST = (int) (Runtime.getRuntime().maxMemory() / 8) - 1024;
  private static final List<String> TARGETS =
      List.of(
          "work",
          "work",
          "work",
          "grouped",
          "grouped",
          "exclusive",
          "many",
          "many",
          "topic",
          "limited",
          "ring",
          "scratch",
          "fleeting",
          "large");

  private record Burst(String target, int size, int persistentPercent, boolean timed) {}

  private record Outgoing(Message message, UnitOfWork.Commit send) {}

  private final long sender = workload.nextId();

  Sender(Workload workload, SplittableRandom random) {
    super(workload, random);
  }

  @Override
  void episode() throws JMSException, InterruptedException {
    String target = oneOf(TARGETS);
    if (!target.equals("large")) {
      send(target, between(50, oneIn(3) ? 1 << 20 : 500));
      return;
    }
    workload.largeMessage.acquire();
    try {
      send(target, oneIn(4) ? LARGEST : between(1 << 20, LARGEST));
    } finally {
      workload.largeMessage.release();
    }
  }

  private void send(String target, int size) throws JMSException {
    int persistentPercent =
        SoakMessages.ORDERED_QUEUES.contains(target) ? 100 : oneOf(List.of(0, 50, 100, 100));
    var burst = new Burst(target, size, persistentPercent, oneIn(3));
    boolean transacted = !oneIn(3);
    int count = Math.min(between(10, transacted ? 15_000 : 300), Math.max(1, BURST_BYTES / size));
    try (Connection connection = workload.connect()) {
      Session session =
          connection.createSession(
              transacted ? Session.SESSION_TRANSACTED : Session.AUTO_ACKNOWLEDGE);
      MessageProducer producer = session.createProducer(null);
      if (transacted) {
        int batch = oneIn(3) ? count : Math.max(count / 50, between(1, count));
        for (int sent = 0; sent + batch <= count; sent += batch) {
          sendTogether(session, producer, burst, batch);
        }
      } else {
        for (int sent = 0; sent < count; sent++) {
          sendAlone(session, producer, burst);
        }
      }
    }
  }

  private void sendTogether(Session session, MessageProducer producer, Burst burst, int count)
      throws JMSException {
    var unit = new UnitOfWork(workload);
    for (int i = 0; i < count; i++) {
      compose(session, producer, burst, unit).send().call();
    }
    if (oneIn(10)) {
      session.rollback();
    } else {
      unit.commit(session::commit);
    }
  }

  private void sendAlone(Session session, MessageProducer producer, Burst burst)
      throws JMSException {
    var unit = new UnitOfWork(workload);
    Outgoing outgoing = compose(session, producer, burst, unit);
    if (oneIn(10)) {
      outgoing.message().setStringProperty("_AMQ_DUPL_ID", Long.toString(unit.id()));
      unit.commit(outgoing.send());
      if (unit.sent().get(0).persistent()) {
        outgoing.send().call();
      }
    } else if (workload.isRemote() && !unit.sent().get(0).persistent()) {
      unit.attempt(); // It is streamed, so returning proves nothing.
      outgoing.send().call();
    } else {
      unit.commit(outgoing.send());
    }
  }

  private Outgoing compose(Session session, MessageProducer producer, Burst burst, UnitOfWork unit)
      throws JMSException {
    long id = workload.nextId();
    String target = burst.target();
    Message message = SoakMessages.create(session, id, burst.size());
    boolean ordered = SoakMessages.ORDERED_QUEUES.contains(target);
    if (ordered) {
      putInSequence(message, target);
    }
    boolean persistent = random.nextInt(100) < burst.persistentPercent();
    boolean timed = burst.timed() && !ordered;
    long timeToLive =
        target.equals("fleeting") || target.equals("work") && timed && oneIn(2)
            ? between(10, 10_000)
            : 0;
    long delay = timed && oneIn(2) ? between(10, 8000) : 0;
    int priority = timed ? random.nextInt(10) : Message.DEFAULT_PRIORITY;
    boolean expendable =
        List.of("ring", "scratch", "fleeting").contains(target) || timeToLive > 0 && !persistent;
    for (String subscription : copies(target, id)) {
      unit.sent().add(new Sent(new Copy(id, subscription), persistent, expendable));
    }
    Destination destination = destination(session, target);
    int mode = persistent ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT;
    producer.setDeliveryDelay(delay);
    return new Outgoing(
        message,
        () ->
            producer.send(
                destination, SoakMessages.withStream(message), mode, priority, timeToLive));
  }

  private void putInSequence(Message message, String queue) throws JMSException {
    String sequence = queue + "-" + sender;
    if (queue.equals("grouped")) {
      sequence += "-" + between(1, 50_000);
      message.setStringProperty("JMSXGroupID", sequence);
      message.setIntProperty("JMSXGroupSeq", oneIn(20) ? -1 : 1);
    }
    message.setStringProperty("sequence", sequence);
  }

  private static List<String> copies(String target, long id) {
    if (!target.equals("topic")) {
      return List.of("");
    }
    return SoakMessages.kind(id).equals("mail") ? SoakMessages.SUBSCRIPTIONS : List.of("all");
  }

  private Destination destination(Session session, String target) throws JMSException {
    return switch (target) {
      case "topic" -> session.createTopic(SoakMessages.TOPIC);
      case "work" -> session.createQueue(oneOf(SoakMessages.WORK_QUEUES));
      case "many" -> session.createQueue("many." + random.nextInt(SoakMessages.MANY_QUEUES));
      default -> session.createQueue(target);
    };
  }
}
