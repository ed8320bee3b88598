package io.spillway.config;

import static io.spillway.config.PeerRule.ignored;
import static io.spillway.config.PeerRule.refused;
import static io.spillway.config.PeerRule.refusedUnless;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The options that ActiveMQ's users append to a destination's name, as in {@code
 * orders?consumer.prefetchSize=1}. Left in place, they would name another queue without a word.
 */
public final class NameOptions {
  private static final Set<String> EXCLUSIVE = Set.of("consumer.exclusive", "exclusive");

  static final List<PeerRule> RULES =
      List.of(
          ignored(
              "Spillway decides buffering and dispatch by itself.",
              """
              consumer.prefetchSize consumer.maximumPendingMessageLimit consumer.dispatchAsync
              producer.windowSize producer.dispatchAsync consumers-before-dispatch
              delay-before-dispatch group-buckets group-rebalance group-rebalance-pause-dispatch
              """),
          ignored("Consumers have no priorities.", "consumer.priority consumer-priority"),
          ignored(
              "A queue is durable and is never deleted by itself.",
              "routing-type durable auto-delete auto-delete-delay auto-delete-message-count"),
          refused("Give the selector to createConsumer.", "consumer.selector filter-string"),
          refusedUnless(
              "false",
              "Use createConsumer's noLocal, or a QueueBrowser.",
              "consumer.noLocal consumer.browser"),
          refusedUnless("false", "Use a durable subscription.", "consumer.retroactive"),
          refusedUnless("-1", "Use exclusive=true for one consumer at a time.", "max-consumers"),
          refusedUnless("-1", "Use the settings maxMessages and whenFull=dropOldest.", "ring-size"),
          refusedUnless(
              "false|",
              "Spillway has no such queues.",
              "last-value last-value-key non-destructive purge-on-no-consumers group-first-key"),
          refusedUnless("true", "A queue cannot be disabled.", "enabled"));

  private NameOptions() {}

  /**
   * Returns the name with no option but {@code ?exclusive=true}, which the broker reads. A name in
   * which no known option follows the {@code ?} is an ordinary one.
   *
   * @throws IllegalArgumentException for an option that cannot be honoured
   */
  public static String resolve(String name, boolean isQueue) {
    int mark = name.indexOf('?');
    if (mark <= 0) {
      return name;
    }
    Map<String, String> options = new LinkedHashMap<>();
    for (String option : name.substring(mark + 1).split("&", -1)) {
      String[] pair = option.split("=", 2);
      options.put(pair[0].strip(), pair.length == 2 ? pair[1].strip() : "");
    }
    options.remove("");
    if (!name.contains("=")
        || options.keySet().stream().noneMatch(NameOptions::looksLikeAnOption)) {
      return name;
    }
    boolean exclusive = false;
    for (Map.Entry<String, String> option : options.entrySet()) {
      exclusive |= asksForExclusive(option.getKey(), option.getValue());
    }
    return name.substring(0, mark) + (exclusive && isQueue ? "?exclusive=true" : "");
  }

  private static boolean looksLikeAnOption(String key) {
    return key.startsWith("consumer.")
        || EXCLUSIVE.contains(key)
        || PeerRule.find(RULES, key) != null;
  }

  private static boolean asksForExclusive(String key, String value) {
    if (EXCLUSIVE.contains(key)) {
      return (boolean) Assignment.parse(Setting.EXCLUSIVE.key(), value).value();
    }
    PeerRule rule = PeerRule.find(RULES, key);
    if (rule == null) {
      throw new IllegalArgumentException(
          "Option " + Printable.quote(key) + " is unknown. Check its spelling.");
    }
    rule.apply(key, value);
    return false;
  }
}
