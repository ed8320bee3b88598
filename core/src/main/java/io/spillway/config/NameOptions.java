package io.spillway.config;

import static io.spillway.config.ActiveMqRule.ignored;
import static io.spillway.config.ActiveMqRule.refused;
import static io.spillway.config.ActiveMqRule.refusedUnless;

import io.spillway.message.Address;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * The options that ActiveMQ's users append to a destination's name, as in {@code
 * orders?consumer.prefetchSize=1}. If they were left in the name, it would silently mean another
 * queue.
 */
public final class NameOptions {
  /** The options that are passed on to the broker, in the one spelling that it reads. */
  public static final String PRIORITY = "consumer-priority";

  public static final String LAST_VALUE_KEY = "last-value-key";
  public static final String RETROACTIVE = "consumer.retroactive";

  private static final String LAST_VALUE = "last-value";
  private static final String DEFAULT_LAST_VALUE_KEY = "_AMQ_LVQ_NAME";
  private static final Set<String> PRIORITIES = Set.of("consumer.priority", PRIORITY);
  private static final Set<String> EXCLUSIVE = Set.of("consumer.exclusive", "exclusive");
  private static final String ROUTING_TYPE = "routing-type";

  static final List<ActiveMqRule> RULES =
      List.of(
          ignored(
              "Spillway decides buffering and dispatch by itself.",
              """
              consumer.prefetchSize consumer.dispatchAsync producer.windowSize
              producer.dispatchAsync group-buckets group-rebalance group-rebalance-pause-dispatch
              """),
          ignored(
              "An empty queue stays, unless the broker has deleteWhenIdle for it.",
              "auto-delete auto-delete-delay"),
          refusedUnless(
              "-1|0",
              "A queue delivers as soon as it has one consumer.",
              "consumers-before-dispatch delay-before-dispatch"),
          refusedUnless(
              "-1|0",
              "Give the broker maxMessages and whenFull=dropOldest for the topic.",
              "consumer.maximumPendingMessageLimit"),
          refusedUnless("true", "Use a temporary queue, or non-persistent messages.", "durable"),
          refusedUnless("0", "A queue keeps its messages.", "auto-delete-message-count"),
          refused("Give the selector to createConsumer.", "consumer.selector filter-string"),
          refusedUnless(
              "false",
              "Use createConsumer's noLocal, or a QueueBrowser.",
              "consumer.noLocal consumer.browser"),
          refusedUnless("-1", "Use exclusive=true for one consumer at a time.", "max-consumers"),
          refusedUnless("-1", "Use the settings maxMessages and whenFull=dropOldest.", "ring-size"),
          refusedUnless(
              "false|",
              "Spillway has no such queues.",
              "non-destructive purge-on-no-consumers group-first-key"),
          refusedUnless("true", "A queue cannot be disabled.", "enabled"));

  private static final List<String> KNOWN =
      Stream.of(
              EXCLUSIVE.stream(),
              PRIORITIES.stream(),
              Stream.of(ROUTING_TYPE, LAST_VALUE, LAST_VALUE_KEY, RETROACTIVE),
              RULES.stream().flatMap(rule -> rule.keys().stream()))
          .flatMap(keys -> keys)
          .toList();

  private NameOptions() {}

  /**
   * Returns the name with no options but those that the broker reads. A name in which no known
   * option follows the {@code ?} is an ordinary one.
   *
   * @throws IllegalArgumentException for an option that cannot be honoured
   */
  public static String resolve(String name, boolean isQueue) {
    return resolve(name, isQueue, false);
  }

  /** As {@link #resolve(String, boolean)}, and keeps the options that only a consumer has. */
  public static String resolveForConsumer(String name, boolean isQueue) {
    return resolve(name, isQueue, true);
  }

  private static String resolve(String name, boolean isQueue, boolean forConsumer) {
    int mark = name.indexOf('?');
    if (mark <= 0) {
      return name;
    }
    Map<String, String> options = optionsIn(name.substring(mark + 1));
    if (!name.contains("=")
        || options.keySet().stream().noneMatch(NameOptions::looksLikeAnOption)) {
      return name;
    }
    boolean exclusive = false;
    int priority = 0;
    String lastValueKey = lastValueKeyIn(options);
    boolean retroactive = asksForRetained(options.getOrDefault(RETROACTIVE, "false"));
    options.keySet().removeAll(Set.of(LAST_VALUE, LAST_VALUE_KEY, RETROACTIVE));
    for (Map.Entry<String, String> option : options.entrySet()) {
      if (option.getKey().equals(ROUTING_TYPE)) {
        checkRoutingType(option.getValue(), isQueue);
      } else if (PRIORITIES.contains(option.getKey())) {
        priority = priorityOf(option.getKey(), option.getValue());
      } else {
        exclusive |= asksForExclusive(option.getKey(), option.getValue());
      }
    }
    var kept = new StringJoiner("&", "?", "").setEmptyValue("");
    if (exclusive && isQueue) {
      kept.add("exclusive=true");
    }
    if (priority != 0 && forConsumer) {
      kept.add(PRIORITY + "=" + priority);
    }
    if (retroactive && forConsumer && mayLeadToTopic(name, isQueue)) {
      kept.add(RETROACTIVE + "=true");
    }
    if (!lastValueKey.isEmpty()) {
      kept.add(LAST_VALUE_KEY + "=" + lastValueKey);
    }
    return name.substring(0, mark) + kept;
  }

  private static Map<String, String> optionsIn(String query) {
    Map<String, String> options = new LinkedHashMap<>();
    for (String option : query.split("&", -1)) {
      String[] pair = option.split("=", 2);
      options.put(pair[0].strip(), pair.length == 2 ? pair[1].strip() : "");
    }
    options.remove("");
    return options;
  }

  /** A queue keeps all its messages anyway, so only a topic's consumer can be retroactive. */
  private static boolean mayLeadToTopic(String name, boolean isQueue) {
    return !isQueue || name.contains(Address.Kind.TOPIC.scheme());
  }

  private static boolean asksForRetained(String value) {
    if (!value.matches("(?i)true|false")) {
      throw new IllegalArgumentException("Option '" + RETROACTIVE + "' must be true or false.");
    }
    return Boolean.parseBoolean(value);
  }

  private static int priorityOf(String key, String value) {
    try {
      return Integer.parseInt(value);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(
          "Option '%s' must be a whole number from %s to %s."
              .formatted(key, Integer.MIN_VALUE, Integer.MAX_VALUE),
          e);
    }
  }

  /** Returns what the options expect of the setting {@code lastValueKey}; empty if nothing. */
  private static String lastValueKeyIn(Map<String, String> options) {
    String key = options.getOrDefault(LAST_VALUE_KEY, "");
    String flag = options.getOrDefault(LAST_VALUE, "");
    if (!flag.matches("(?i)true|false|")) {
      throw new IllegalArgumentException("Option 'last-value' must be true or false.");
    }
    if (key.contains("?")) {
      throw new IllegalArgumentException("Option 'last-value-key' must be a property's name.");
    }
    if (!key.isEmpty() || flag.isEmpty()) {
      return key;
    }
    return Boolean.parseBoolean(flag) ? DEFAULT_LAST_VALUE_KEY : "none";
  }

  /** A misspelt option counts, so that it is refused. */
  private static boolean looksLikeAnOption(String key) {
    return key.startsWith("consumer.")
        || key.startsWith("producer.")
        || KNOWN.stream().anyMatch(known -> Spelling.isNear(key, known));
  }

  private static void checkRoutingType(String type, boolean isQueue) {
    if (!type.equalsIgnoreCase(isQueue ? "ANYCAST" : "MULTICAST")) {
      throw new IllegalArgumentException(
          "Option 'routing-type' cannot be honoured. Use a queue for ANYCAST, and a topic for MULTICAST.");
    }
  }

  private static boolean asksForExclusive(String key, String value) {
    if (EXCLUSIVE.contains(key)) {
      return (boolean) Assignment.parse(Setting.EXCLUSIVE.key(), value).value();
    }
    ActiveMqRule rule = ActiveMqRule.find(RULES, key);
    if (rule == null) {
      throw new IllegalArgumentException(
          "Option " + Printable.quote(key) + " is unknown. Check its spelling.");
    }
    rule.apply(key, value);
    return false;
  }

  /**
   * Returns the queue that a client would reach by a name which an operator has given as a target.
   *
   * @throws IllegalArgumentException if messages put there would be out of that client's reach
   */
  public static String targetQueue(String name) {
    refuseScheme(name);
    if (Address.named(name, true).isTemporary()) {
      throw new IllegalArgumentException("That is a temporary queue's name. Give an ordinary one.");
    }
    return resolve(name, true).replaceFirst("(?<=.)\\?(exclusive=true|last-value-key=)[^?]*$", "");
  }

  /** In ActiveMQ Classic a scheme gives the kind of destination, and is no part of its name. */
  static void refuseScheme(String name) {
    Address.Kind kind = Address.Kind.ofScheme(name);
    if (kind != null) {
      throw new IllegalArgumentException("Give the name without '" + kind.scheme() + "'.");
    }
  }
}
