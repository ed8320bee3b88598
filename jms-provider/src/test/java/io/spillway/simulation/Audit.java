package io.spillway.simulation;

import io.spillway.config.BrokerSettings;
import io.spillway.link.BrokerLink;
import io.spillway.link.ConsumerLink;
import io.spillway.link.Delivery;
import io.spillway.link.SessionLink;
import io.spillway.link.XaLink;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;

/**
 * Everything that a data directory holds, found as a user would find it. It is taken on a copy of
 * the machine, so it can let every delay run out, drain every queue and decide every branch.
 *
 * @param waiting what came from each queue, and from each subscription that exists
 * @param branches what more came once each prepared branch was decided, by its number
 */
record Audit(Map<String, List<Sighting>> waiting, Map<Integer, Decision> branches) {
  private static final BrokerSettings ROOMY =
      Machine.settings("maxDeliveries=unlimited&largeTransactionSize=64MB&memoryLimit=64MB");
  private static final long PROBE_ID = -1;

  record Sighting(long id, int deliveryCount, ByteBuffer body) {
    static Sighting of(Delivery delivery) {
      EncodedMessage message = delivery.message();
      return new Sighting(message.timestamp(), delivery.deliveryCount(), bodyOf(message));
    }

    @Override
    public String toString() {
      return id + "x" + deliveryCount;
    }

    static ByteBuffer bodyOf(EncodedMessage message) {
      return ByteBuffer.wrap(message.bytes(), message.bodyOffset(), message.bodyLength()).slice();
    }
  }

  record Decision(boolean committed, Map<String, List<Sighting>> released) {}

  /** Uses up a machine. The seed picks which branches are committed and which rolled back. */
  static Audit of(Machine machine, long seed) {
    machine.clock.advance(Duration.ofHours(1));
    BrokerLink link = machine.start(ROOMY, e -> {}).connect(null, null, e -> {});
    SessionLink session = link.openSession(SessionLink.Mode.DIRECT);
    // Opening a consumer creates a missing subscription. Only one that existed has this message.
    session.send(
        Model.TOPIC, new MessageBuilder(Model.TOPIC).persistent(false).timestamp(PROBE_ID).build());
    Map<String, ConsumerLink> consumers = new TreeMap<>();
    for (List<String> names : List.of(Model.QUEUES, Model.SUBSCRIPTIONS)) {
      names.forEach(
          name -> consumers.put(name, session.openConsumer(Model.consumerOf(name), () -> {})));
    }
    Map<String, List<Sighting>> waiting = drain(consumers);
    for (String name : Model.SUBSCRIPTIONS) {
      if (!waiting.get(name).removeIf(sighting -> sighting.id() == PROBE_ID)) {
        waiting.remove(name);
      }
    }
    try {
      return new Audit(waiting, decideAll(link.xa(), consumers, new SplittableRandom(seed)));
    } catch (XAException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  private static Map<Integer, Decision> decideAll(
      XaLink xa, Map<String, ConsumerLink> consumers, SplittableRandom random) throws XAException {
    Map<Integer, Decision> decisions = new TreeMap<>();
    for (Xid xid : xa.recover().stream().sorted(Comparator.comparing(Xid::getFormatId)).toList()) {
      boolean commit = random.nextBoolean();
      if (commit) {
        xa.commit(xid, false);
      } else {
        xa.rollback(xid);
      }
      decisions.put(xid.getFormatId(), new Decision(commit, drain(consumers)));
    }
    return decisions;
  }

  private static Map<String, List<Sighting>> drain(Map<String, ConsumerLink> consumers) {
    Map<String, List<Sighting>> drained = new TreeMap<>();
    consumers.forEach(
        (name, consumer) -> {
          List<Sighting> sightings = new ArrayList<>();
          for (Delivery next = consumer.poll(false); next != null; next = consumer.poll(false)) {
            sightings.add(Sighting.of(next));
          }
          drained.put(name, sightings);
        });
    return drained;
  }
}
