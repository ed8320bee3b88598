package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A seeded run must match the model delivery for delivery, whatever is in memory. A seed makes the
 * same calls under every setting, so all settings give the same deliveries.
 */
class DispatchModelTest extends BrokerFixture {
  private static final int STEPS = 500;
  private static final List<String> QUEUES = List.of("plain", "backoff");
  private static final List<String> COLOURS = List.of("red", "green", "blue");
  private static final List<String> SETTINGS =
      List.of(
          "memoryLimit=64MB",
          "memoryLimit=1",
          "memoryLimit=200KB&highWatermark=8&lowWatermark=2",
          "largeTransactionMessages=2",
          "largeTransactionMessages=2&memoryLimit=16KB&highWatermark=30");
  private static final ModelQueue.Filter ALL = new ModelQueue.Filter(null, entry -> true);
  private static final List<ModelQueue.Filter> FILTERS =
      List.of(
          ALL,
          ALL,
          new ModelQueue.Filter("colour = 'red'", entry -> entry.sent().colour().equals("red")),
          new ModelQueue.Filter("JMSXGroupID = 'g1'", entry -> "g1".equals(entry.sent().group())),
          new ModelQueue.Filter(
              "JMSCorrelationID = 'c7' OR JMSCorrelationID = 'c9'",
              entry -> Set.of("c7", "c9").contains(entry.sent().correlationId())),
          new ModelQueue.Filter("JMSPriority < 4", entry -> entry.sent().priority() < 4),
          new ModelQueue.Filter("JMSXDeliveryCount > 1", entry -> entry.deliveries() > 0));

  private final Map<String, ModelQueue> queues =
      Map.of("plain", new ModelQueue(0), "backoff", new ModelQueue(300));
  private final Map<String, ModelQueue> subscriptions =
      Map.of("all", new ModelQueue(0), "blue", new ModelQueue(0));
  private final List<ModelSession> sessions = new ArrayList<>();
  private final List<Integer> deadLetters = new ArrayList<>();
  private Random random;
  private int lastNumber;

  static Stream<Arguments> fewSeeds() {
    return runs(0, 2);
  }

  static Stream<Arguments> manySeeds() {
    return runs(2, Integer.getInteger("model.seeds", 12));
  }

  private static Stream<Arguments> runs(int fromSeed, int toSeed) {
    return range(fromSeed, toSeed).stream()
        .flatMap(seed -> SETTINGS.stream().map(settings -> Arguments.of(seed, settings)));
  }

  @Tag("slow")
  @ParameterizedTest
  @MethodSource("manySeeds")
  void deliveriesMatchTheModelForManySeeds(int seed, String settings) throws JMSException {
    deliveriesMatchTheModel(seed, settings);
  }

  @ParameterizedTest
  @MethodSource("fewSeeds")
  void deliveriesMatchTheModel(int seed, String settings) throws JMSException {
    random = new Random(seed);
    start(
        settings
            + "&prefetch=0" // This clock jumps, so over TCP what falls due would wait behind loans.
            + "&maxDeliveries="
            + ModelQueue.MAX_DELIVERIES
            + "&destination.backoff.redeliveryDelay=300ms&redeliveryMultiplier=2");
    connect();
    subscribe(sessions.get(0), "all");
    subscribe(sessions.get(1), "blue");
    for (int step = 0; step < STEPS; step++) {
      if (step == STEPS / 2) {
        // From here on the queue is deep enough for equality selectors to use look-up trees.
        sendSome(sessions.get(1), "plain", 2000);
        commit(sessions.get(1));
      }
      act(pick(sessions));
    }
    restart();
    drainEverything();
  }

  private void act(ModelSession session) throws JMSException {
    switch (random.nextInt(24)) {
      case 0, 1, 2 -> sendSome(session, pick(QUEUES), 1 + random.nextInt(30));
      case 3 -> sendSome(session, null, 1 + random.nextInt(20));
      case 4, 5 -> openConsumer(session);
      case 6 -> subscribe(session, pick(List.of("all", "blue")));
      case 7, 8 -> closeConsumer(session);
      case 9, 10 -> commit(session);
      case 11, 12, 13 -> session.rollback();
      case 14 -> clock.advance(Duration.ofMillis(random.nextInt(700)));
      case 15 -> background.step();
      case 16 -> browseOne(session);
      case 17 -> rarely();
      default -> receiveSome(session);
    }
  }

  /** A commit must not overtake what another session has sent without waiting. */
  private void commit(ModelSession session) throws JMSException {
    catchUp();
    session.commit();
  }

  private void rarely() throws JMSException {
    if (random.nextInt(3) == 0) {
      restart();
    } else {
      checkDepths();
    }
  }

  private void connect() throws JMSException {
    sessions.clear();
    sessions.add(new ModelSession(session(), clock, deadLetters));
    for (int i = 0; i < 2; i++) {
      sessions.add(new ModelSession(transacted(), clock, deadLetters));
    }
  }

  private void restart() throws JMSException {
    broker.restart();
    sessions.forEach(ModelSession::ended);
    assertThat(broker.broker().recovery().rebuiltIndex()).isFalse();
    connect();
  }

  /** Sends to a queue, or with no name to the topic. */
  private void sendSome(ModelSession session, String queue, int count) throws JMSException {
    Destination to =
        queue == null ? session.jms().createTopic("news") : session.jms().createQueue(queue);
    for (int i = 0; i < count; i++) {
      ModelQueue.Sent sent = randomMessage();
      List<ModelQueue> targets =
          queue != null
              ? List.of(queues.get(queue))
              : sent.colour().equals("blue")
                  ? List.copyOf(subscriptions.values())
                  : List.of(subscriptions.get("all"));
      int mode = random.nextBoolean() ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT;
      session.send(to, sent, mode, targets);
    }
  }

  private ModelQueue.Sent randomMessage() {
    long now = clock.millis();
    return new ModelQueue.Sent(
        ++lastNumber,
        random.nextInt(3) == 0 ? random.nextInt(10) : 4,
        pick(COLOURS),
        random.nextInt(3) == 0 ? "g" + random.nextInt(4) : null,
        random.nextInt(6) == 0 ? now + random.nextInt(5000) : now,
        random.nextInt(6) == 0 ? now + 1 + random.nextInt(20_000) : Long.MAX_VALUE);
  }

  private ModelSession.Reader openConsumer(ModelSession session) throws JMSException {
    return openConsumer(session, pick(QUEUES), pick(FILTERS));
  }

  private ModelSession.Reader openConsumer(
      ModelSession session, String queue, ModelQueue.Filter filter) throws JMSException {
    return session.open(
        consumer(session.jms(), queue, filter.selector()), queues.get(queue), filter);
  }

  private ModelSession.Reader subscribe(ModelSession session, String name) throws JMSException {
    Session jms = session.jms();
    String selector = name.equals("blue") ? "colour = 'blue'" : null;
    return session.open(
        jms.createSharedDurableConsumer(jms.createTopic("news"), name, selector),
        subscriptions.get(name),
        ALL);
  }

  private void closeConsumer(ModelSession session) throws JMSException {
    if (!session.readers().isEmpty()) {
      session.close(pick(session.readers()));
    }
  }

  private void receiveSome(ModelSession session) throws JMSException {
    ModelSession.Reader reader =
        session.readers().isEmpty() ? openConsumer(session) : pick(session.readers());
    for (int left = 1 + random.nextInt(15); left > 0; left--) {
      session.receive(reader);
    }
  }

  private void browseOne(ModelSession session) throws JMSException {
    String queue = pick(QUEUES);
    ModelQueue.Filter filter = pick(FILTERS);
    assertThat(browse(session.jms(), queue, filter.selector()))
        .isEqualTo(queues.get(queue).browse(filter, clock.millis()));
  }

  private void checkDepths() throws JMSException {
    // Sweeps come a second apart, so first a time is reached at which one is due.
    pass(1000);
    queues.forEach((name, queue) -> assertThat(depth(name)).isEqualTo(queue.depth(clock.millis())));
    // The dead letters of one rollback have no order among themselves.
    assertThat(drain("DLQ")).containsExactlyInAnyOrderElementsOf(deadLetters);
    deadLetters.clear();
  }

  private void drainEverything() throws JMSException {
    pass(5000);
    checkDepths();
    ModelSession session = sessions.get(0);
    for (String queue : QUEUES) {
      openConsumer(session, queue, ALL);
    }
    subscribe(session, "all");
    subscribe(session, "blue");
    for (ModelSession.Reader reader : session.readers()) {
      boolean more = true;
      while (more) {
        more = session.receive(reader);
      }
    }
    checkDepths();
    assertThat(QUEUES).allSatisfy(queue -> assertThat(statistics(queue).bytes()).isZero());
    for (ModelSession.Reader reader : List.copyOf(session.readers())) {
      session.close(reader);
    }
    catchUp();
    assertThat(broker.broker().memoryUsed()).isZero();
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
