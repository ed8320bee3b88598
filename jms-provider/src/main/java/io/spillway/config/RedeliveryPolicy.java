package io.spillway.config;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The parts of ActiveMQ Classic's {@code redeliveryPolicy} that have been given. They come in any
 * order, and one changes what another means, so each is translated with all that came before it.
 */
record RedeliveryPolicy(Map<String, String> parts) {
  static final RedeliveryPolicy NONE = new RedeliveryPolicy(Map.of());

  private static final String LIMIT = "redeliveryPolicy.maximumRedeliveries";
  private static final String FIRST_DELAY = "redeliveryPolicy.initialRedeliveryDelay";
  private static final String LATER_DELAY = "redeliveryPolicy.redeliveryDelay";
  private static final String MAX_DELAY = "redeliveryPolicy.maximumRedeliveryDelay";
  private static final String BACK_OFF = "redeliveryPolicy.useExponentialBackOff";
  private static final String MULTIPLIER = "redeliveryPolicy.backOffMultiplier";

  static final List<String> KEYS =
      List.of(LIMIT, FIRST_DELAY, LATER_DELAY, MAX_DELAY, BACK_OFF, MULTIPLIER);

  private static final String CLASSIC_DELAY = "1000";
  private static final String CLASSIC_MULTIPLIER = "5";

  RedeliveryPolicy with(String key, String value) {
    return KEYS.contains(key) ? with(new RedeliveryPolicy(Map.of(key, value))) : this;
  }

  RedeliveryPolicy with(RedeliveryPolicy others) {
    Map<String, String> all = new HashMap<>(parts);
    all.putAll(others.parts);
    return new RedeliveryPolicy(Map.copyOf(all));
  }

  /** The settings that the parts stand for. Those that no part speaks of keep their defaults. */
  List<Assignment> assignments() {
    Map<Setting, String> values = new EnumMap<>(Setting.class);
    String limit = parts.get(LIMIT);
    if (limit != null) {
      long redeliveries = PeerOptions.number(limit);
      values.put(
          Setting.MAX_DELIVERIES,
          redeliveries == -1 || redeliveries >= Integer.MAX_VALUE
              ? "unlimited"
              : Long.toString(redeliveries + 1));
    }
    boolean backOff = PeerOptions.isTrue(parts.getOrDefault(BACK_OFF, "false"));
    String first = parts.get(FIRST_DELAY);
    String later = parts.get(LATER_DELAY);
    if (backOff) {
      // Nothing grows from no delay, so Classic then starts from the later one.
      boolean growsFromFirst = first == null || PeerOptions.number(first) > 0;
      values.put(
          Setting.REDELIVERY_DELAY,
          Objects.requireNonNullElse(growsFromFirst ? first : later, CLASSIC_DELAY));
    } else if (later != null || first != null) {
      values.put(Setting.REDELIVERY_DELAY, later != null ? later : requireNonNull(first));
    }
    if (parts.containsKey(BACK_OFF)) {
      values.put(
          Setting.REDELIVERY_MULTIPLIER,
          backOff ? parts.getOrDefault(MULTIPLIER, CLASSIC_MULTIPLIER) : "1");
    }
    String max = parts.get(MAX_DELAY);
    if (max != null) {
      values.put(Setting.MAX_REDELIVERY_DELAY, PeerOptions.number(max) == -1 ? "3650d" : max);
    }
    return values.entrySet().stream()
        .map(value -> Assignment.parse(value.getKey().key(), value.getValue()))
        .toList();
  }
}
