package io.spillway.benchmarks.load;

import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.Map;

/** From a cold JVM and an empty directory until one persistent message has been through. */
public record StartUp() implements Load {
  private static final long RECEIVE_MILLIS = 60_000;

  @Override
  public Map<Measure, Double> run(Target target) throws Exception {
    var parcels = new Parcels(Parcels.KIB);
    Stopwatch starting = Stopwatch.start();
    Clients clients = target.open();
    Session session = clients.session(false);
    Queue queue = session.createQueue("first");
    session.createProducer(queue).send(parcels.wrap(session, 0));
    MessageConsumer consumer = session.createConsumer(queue);
    clients.start();
    parcels.checker().expect(consumer.receive(RECEIVE_MILLIS), 0);
    return Map.of(Measure.START_UP, starting.millis());
  }
}
