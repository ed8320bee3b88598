package io.spillway.benchmarks.load;

import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.Map;

/** Times a cold JVM from an empty directory to the receipt of one persistent message. */
public record StartUp() implements Load {

  @Override
  public Map<Measure, Double> run(Target target) throws Exception {
    var numbered = new NumberedMessages(NumberedMessages.KIB);
    Stopwatch starting = Stopwatch.start();
    Clients clients = target.open();
    Session session = clients.session(false);
    Queue queue = session.createQueue("first");
    session.createProducer(queue).send(numbered.create(session, 0));
    MessageConsumer consumer = session.createConsumer(queue);
    clients.start();
    numbered.checker().expectNext(consumer, 0);
    return Map.of(Measure.START_UP, starting.millis());
  }
}
