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
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.UUID;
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
  private static final String OPTIONS =
      "maxDeliveries=unlimited&largeTransactionSize=64MB&memoryLimit=64MB";
  private static final BrokerSettings ROOMY = Machine.settings(OPTIONS);
  private static final BrokerSettings ROOMY_WITH_SECOND_MANAGER =
      Machine.settings(OPTIONS + "&" + Machine.SECOND_MANAGER);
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
    BrokerSettings settings = machine.disk.exists(Machine.BULK) ? ROOMY_WITH_SECOND_MANAGER : ROOMY;
    BrokerLink link = machine.start(settings, e -> {}).connect(null, null, e -> {});
    SessionLink session = link.openSession(SessionLink.Mode.DIRECT);
    // Opening a consumer creates a missing subscription. Only one that existed has this message.
    session.send(
        Model.TOPIC, new MessageBuilder(Model.TOPIC).persistent(false).timestamp(PROBE_ID).build());
    Map<String, ConsumerLink> consumers = new TreeMap<>();
    for (List<String> names : List.of(Model.QUEUES, Model.SUBSCRIPTIONS)) {
      names.forEach(
          name -> consumers.put(name, session.openConsumer(Model.consumerOf(name), () -> {})));
    }
    var queues =
        new Drain(
            consumers,
            new LargeBodies(link.bodies(), settings.bodyFileThreshold()),
            new HashSet<>());
    Map<String, List<Sighting>> waiting = queues.drain();
    for (String name : Model.SUBSCRIPTIONS) {
      if (!waiting.get(name).removeIf(sighting -> sighting.id() == PROBE_ID)) {
        waiting.remove(name);
      }
    }
    try {
      var audit = new Audit(waiting, decideAll(link.xa(), queues, new SplittableRandom(seed)));
      requireNoOrphan(machine, queues.bodiesSeen());
      return audit;
    } catch (XAException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /** Every message has been delivered by now and none acknowledged, so just their files are due. */
  private static void requireNoOrphan(Machine machine, Set<UUID> seen) {
    if (!machine.bodyFiles().equals(seen)) {
      machine.background().pass(Duration.ofMillis(100));
    }
    if (!machine.bodyFiles().equals(seen)) {
      machine.background().rest();
    }
    Set<UUID> files = machine.bodyFiles();
    Model.require(files.containsAll(seen), "The body of a message that is held was lost");
    files.removeAll(seen);
    Model.require(files.isEmpty(), "Orphans were left: %s", files);
  }

  private static Map<Integer, Decision> decideAll(XaLink xa, Drain queues, SplittableRandom random)
      throws XAException {
    Map<Integer, Decision> decisions = new TreeMap<>();
    for (Xid xid : xa.recover().stream().sorted(Comparator.comparing(Xid::getFormatId)).toList()) {
      boolean commit = random.nextBoolean();
      if (commit) {
        xa.commit(xid, false);
      } else {
        xa.rollback(xid);
      }
      decisions.put(xid.getFormatId(), new Decision(commit, queues.drain()));
    }
    return decisions;
  }

  private record Drain(
      Map<String, ConsumerLink> consumers, LargeBodies bodies, Set<UUID> bodiesSeen) {
    Map<String, List<Sighting>> drain() {
      Map<String, List<Sighting>> drained = new TreeMap<>();
      consumers.forEach(
          (name, consumer) -> {
            List<Sighting> sightings = new ArrayList<>();
            for (Delivery next = consumer.poll(false); next != null; next = consumer.poll(false)) {
              sightings.add(Sighting.of(bodies.whole(next)));
              if (next.message().hasBodyPointer()) {
                bodiesSeen.add(next.message().bodyPointer().id());
              }
            }
            drained.put(name, sightings);
          });
      return drained;
    }
  }
}
