package io.spillway.server.convert;

import static io.spillway.server.convert.Conversion.duration;
import static java.util.Objects.requireNonNull;

import io.spillway.config.DestinationPattern;
import io.spillway.config.Setting;
import io.spillway.config.Units;
import io.spillway.server.convert.Conversion.Level;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Converts Classic's {@code policyEntry}s, and the policies of its redelivery plugin. */
final class ClassicPolicies {
  private static final String SHARED_DLQ = "ActiveMQ.DLQ";
  private static final String NO_MAX_DELAY = "3650d";
  private static final Set<Setting> FOR_TOPICS_ONLY =
      Set.of(
          Setting.RETAIN_MESSAGES, Setting.RETAIN_BYTES, Setting.RETAIN_TIME, Setting.RETROACTIVE);

  private final Node broker;
  private final Conversion out;
  private long offlineMillis = -1;
  private boolean sweeps;

  ClassicPolicies(Node broker, Conversion out) {
    this.broker = broker;
    this.out = out;
  }

  void convert() {
    out.child(broker, "schedulePeriodForDestinationPurge", it -> sweeps = it.number() > 0);
    out.child(broker, "offlineDurableSubscriberTimeout", it -> offlineMillis = it.number());
    convertMap(
        broker.all("destinationPolicy", "policyMap"),
        "policyEntries",
        "policyEntry",
        Map.of(Setting.DEAD_LETTER_QUEUE, SHARED_DLQ, Setting.EXPIRY_QUEUE, SHARED_DLQ),
        this::policyOf);
    if (offlineMillis >= 0 && !out.settings().containsKey(Setting.DELETE_WHEN_IDLE.key())) {
      out.left(
          broker.get("offlineDurableSubscriberTimeout").orElseThrow(),
          "deleteWhenIdle would also delete empty queues, which then miss a virtual topic's messages. Set it for your topics' patterns.");
    }
    convertMap(
        broker.all("plugins", "redeliveryPlugin", "redeliveryPolicyMap", "redeliveryPolicyMap"),
        "redeliveryPolicyEntries",
        "redeliveryPolicy",
        Map.of(Setting.MAX_DELIVERIES, "7", Setting.REDELIVERY_DELAY, "1s"),
        (entry, isTopic) -> redeliveryOf(entry));
    out.note(
        Level.ASSUMED,
        broker,
        "maxDeliveries and redeliveryDelay are the defaults of Classic's client, or the redelivery plugin's values. They apply to Spillway's client, and to what Classic's gives back by closing its consumer. Other messages overtake one that waits, unless redeliveryDelay is 0.");
    for (Node plugin : broker.all("plugins", "redeliveryPlugin")) {
      out.left(
          plugin,
          "When Classic's client gives up on a message, it goes to the dead-letter queue at once. Give that client a redeliveryPolicy with these attempts and delays.");
    }
  }

  /** Reads what one entry of a map says. */
  private interface EntryReader {
    Map<Setting, String> read(Node entry, boolean isTopic);
  }

  private record Entry(Node node, DestinationPattern pattern, Map<Setting, String> values) {}

  private void convertMap(
      List<Node> maps,
      String list,
      String name,
      Map<Setting, String> defaults,
      EntryReader reader) {
    List<Entry> forQueues = new ArrayList<>();
    List<Entry> forTopics = new ArrayList<>();
    for (Node map : maps) {
      out.each(
          map.all(list, name),
          node -> {
            boolean isTopic = node.get("topic").isPresent();
            List<DestinationPattern> patterns =
                Node.split(node.required(isTopic ? "topic" : "queue")).stream()
                    .map(Wildcards.CLASSIC::translate)
                    .toList();
            Map<Setting, String> values = reader.read(node, isTopic);
            patterns.forEach(
                it -> (isTopic ? forTopics : forQueues).add(new Entry(node, it, values)));
          });
      out.each(
          map.all("defaultEntry", name),
          node -> {
            for (boolean isTopic : List.of(false, true)) {
              List<Entry> entries = isTopic ? forTopics : forQueues;
              Map<Setting, String> values = reader.read(node, isTopic);
              if (forAll(entries) == null) {
                entries.add(new Entry(node, Wildcards.ALL, values));
              }
            }
          });
    }
    write(forQueues, forTopics, new Policies(out, defaults));
  }

  /** A pattern of Spillway's covers queues and topics, so where the two differ the queues win. */
  private void write(List<Entry> forQueues, List<Entry> forTopics, Policies policies) {
    Entry allQueues = forAll(forQueues);
    Entry allTopics = forAll(forTopics);
    if (!forBothKinds(allQueues).equals(forBothKinds(allTopics))) {
      out.left(
          requireNonNull(forBothKinds(allTopics).isEmpty() ? allQueues : allTopics).node,
          "Settings cannot tell queues from topics, so subscriptions get those for all queues. Give your topics' patterns their own.");
    }
    for (Entry entry : forQueues) {
      Map<Setting, String> values = new HashMap<>(entry.values);
      values.putAll(retentionFor(entry.pattern, forTopics));
      out.attempt(entry.node, node -> policies.add(node, entry.pattern, values));
    }
    for (Entry entry : forTopics) {
      boolean isForAll = entry.pattern.equals(Wildcards.ALL);
      Map<Setting, String> values =
          isForAll ? retentionFor(entry.pattern, forTopics) : entry.values;
      if (!isForAll || allQueues == null) {
        out.attempt(entry.node, node -> policies.add(node, entry.pattern, values));
      }
    }
    policies.write();
  }

  /** Returns what the topics of a pattern retain, which an entry for queues must not change. */
  private static Map<Setting, String> retentionFor(DestinationPattern pattern, List<Entry> topics) {
    Entry narrowest = null;
    for (Entry entry : topics) {
      if (entry.pattern.covers(pattern.toString())
          && (narrowest == null || narrowest.pattern.covers(entry.pattern.toString()))) {
        narrowest = entry;
      }
    }
    Map<Setting, String> values = new HashMap<>(narrowest == null ? Map.of() : narrowest.values);
    values.keySet().retainAll(FOR_TOPICS_ONLY);
    return values;
  }

  private static @Nullable Entry forAll(List<Entry> entries) {
    return entries.stream().filter(it -> it.pattern.equals(Wildcards.ALL)).findFirst().orElse(null);
  }

  private static Map<Setting, String> forBothKinds(@Nullable Entry entry) {
    Map<Setting, String> values = new HashMap<>(entry == null ? Map.of() : entry.values);
    values.keySet().removeAll(FOR_TOPICS_ONLY);
    return values;
  }

  private Map<Setting, String> policyOf(Node entry, boolean isTopic) {
    Map<Setting, String> values = new EnumMap<>(Setting.class);
    out.each(
        entry.all("deadLetterStrategy", "sharedDeadLetterStrategy"),
        it -> deadLetters(it, sharedQueueOf(it), values));
    out.each(
        entry.all("deadLetterStrategy", "individualDeadLetterStrategy"),
        it -> deadLetters(it, templateOf(it, isTopic), values));
    out.each(
        entry.all("deadLetterStrategy", "discarding"),
        it -> {
          values.put(Setting.EXPIRY_QUEUE, "none");
          out.left(it, "Expired messages are discarded, but dead letters are kept.");
        });
    out.each(
        entry.all("slowConsumerStrategy", "abortSlowAckConsumerStrategy"),
        it -> ackTimeout(it, values));
    out.child(
        entry,
        "allConsumersExclusiveByDefault",
        it -> {
          if (it.flag() && !isTopic) {
            values.put(Setting.EXCLUSIVE, "true");
          }
        });
    out.child(entry, "subscriptionRecoveryPolicy", it -> retention(it, isTopic, values));
    out.child(
        entry,
        "alwaysRetroactive",
        it -> {
          if (it.flag() && !Collections.disjoint(values.keySet(), FOR_TOPICS_ONLY)) {
            values.put(Setting.RETROACTIVE, "true");
          }
        });
    out.child(entry, "gcInactiveDestinations", it -> idleness(entry, it, isTopic, values));
    return values;
  }

  /** Classic finds a consumer slow at one check, and aborts it some checks later. */
  private void ackTimeout(Node strategy, Map<Setting, String> values) {
    long untilSlow = strategy.number("maxTimeSinceLastAck", 30_000);
    long period = Math.max(1, strategy.number("checkPeriod", 30_000));
    long slowMillis = strategy.number("maxSlowDuration", 30_000);
    long slowCount = strategy.number("maxSlowCount", -1);
    double checks =
        Math.min(
            slowMillis > 0 ? Math.ceil((double) slowMillis / period) : Double.POSITIVE_INFINITY,
            slowCount > 0 ? (double) slowCount : Double.POSITIVE_INFINITY);
    if (untilSlow >= 0 && Double.isFinite(checks)) {
      values.put(Setting.ACK_TIMEOUT, duration((long) (untilSlow + checks * period)));
      out.note(
          Level.ASSUMED,
          strategy,
          "ackTimeout is the longest that Classic waits for a consumer's next acknowledgement. Spillway times each message, so a consumer must not hold one for longer.");
    }
  }

  private void retention(Node policy, boolean isTopic, Map<Setting, String> values) {
    Map<Setting, String> limits = new EnumMap<>(Setting.class);
    out.child(policy, "noSubscriptionRecoveryPolicy", Node::take);
    out.child(
        policy,
        "lastImageSubscriptionRecoveryPolicy",
        it -> limits.put(Setting.RETAIN_MESSAGES, "1"));
    out.child(
        policy,
        "fixedCountSubscriptionRecoveryPolicy",
        it -> limits.put(Setting.RETAIN_MESSAGES, "" + it.number("maximumSize", 100)));
    out.child(
        policy,
        "fixedSizedSubscriptionRecoveryPolicy",
        it -> {
          long bytes = it.get("maximumSize").map(Node::bytes).orElse(64L << 10);
          limits.put(Setting.RETAIN_BYTES, Units.formatSize(bytes));
          it.get("useSharedBuffer").ifPresent(Node::flag);
        });
    out.child(
        policy,
        "timedSubscriptionRecoveryPolicy",
        it -> limits.put(Setting.RETAIN_TIME, duration(it.number("recoverDuration", 60_000))));
    if (isTopic) {
      values.putAll(limits);
    }
  }

  private static String sharedQueueOf(Node strategy) {
    if (!strategy.all("deadLetterQueue", "topic").isEmpty()) {
      throw new IllegalArgumentException("Dead letters cannot go to a topic.");
    }
    return Wildcards.literal(
        strategy.all("deadLetterQueue", "queue").stream()
            .map(ClassicRouting::nameOf)
            .findFirst()
            .orElseGet(() -> strategy.text("deadLetterQueue", SHARED_DLQ))
            .replaceFirst("^queue://", ""));
  }

  private static String templateOf(Node strategy, boolean isTopic) {
    String forQueues =
        strategy.text("queuePrefix", "ActiveMQ.DLQ.Queue.")
            + "{queue}"
            + strategy.text("queueSuffix", "");
    String forTopics =
        strategy.text("topicPrefix", "ActiveMQ.DLQ.Topic.")
            + "{queue}"
            + strategy.text("topicSuffix", "");
    return isTopic ? forTopics : forQueues;
  }

  private void deadLetters(Node strategy, String queue, Map<Setting, String> values) {
    Conversion.check(Setting.DEAD_LETTER_QUEUE.key(), queue);
    values.put(Setting.DEAD_LETTER_QUEUE, queue);
    boolean keepsExpired = strategy.flag("processExpired", true);
    values.put(Setting.EXPIRY_QUEUE, keepsExpired ? queue : "none");
    out.child(
        strategy,
        "processNonPersistent",
        it -> {
          if (!it.flag() || keepsExpired) {
            out.left(
                it, "A non-persistent message is kept if it fails, and discarded if it expires.");
          }
        });
  }

  /** One setting deletes both queues and subscriptions, so Classic must have deleted both. */
  private void idleness(Node entry, Node gc, boolean isTopic, Map<Setting, String> values) {
    long millis =
        entry.number("inactiveTimeoutBeforeGC", entry.number("inactiveTimoutBeforeGC", 60_000));
    if (!gc.flag() || !sweeps || isTopic) {
      out.note(Level.NOT_NEEDED, gc, "It deletes no queue, and an unused topic takes no room.");
    } else if (offlineMillis >= 0) {
      long longer = Math.max(1000, Math.max(millis, offlineMillis));
      values.put(Setting.DELETE_WHEN_IDLE, duration(longer));
    } else {
      out.left(
          gc,
          "deleteWhenIdle=%s would also delete offline durable subscriptions, with their messages. Set it for patterns that match none."
              .formatted(duration(millis)));
    }
  }

  private Map<Setting, String> redeliveryOf(Node policy) {
    Map<Setting, String> values = new EnumMap<>(Setting.class);
    long redeliveries = policy.number("maximumRedeliveries", 6);
    values.put(Setting.MAX_DELIVERIES, redeliveries < 0 ? "unlimited" : "" + (redeliveries + 1));
    long first = policy.number("initialRedeliveryDelay", 1000);
    long later = policy.number("redeliveryDelay", 1000);
    long longest = policy.number("maximumRedeliveryDelay", -1);
    String multiplier = policy.text("backOffMultiplier", "5");
    if (policy.flag("useExponentialBackOff", false)) {
      values.put(Setting.REDELIVERY_DELAY, duration(first > 0 ? first : later));
      values.put(Setting.REDELIVERY_MULTIPLIER, multiplier);
      values.put(Setting.MAX_REDELIVERY_DELAY, longest < 0 ? NO_MAX_DELAY : duration(longest));
    } else {
      values.put(Setting.REDELIVERY_DELAY, duration(later));
      if (first != later) {
        out.left(policy, "The first redelivery waits for redeliveryDelay too, as the others do.");
      }
    }
    return values;
  }
}
