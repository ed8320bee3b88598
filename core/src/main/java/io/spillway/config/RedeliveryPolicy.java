package io.spillway.config;

import static io.spillway.config.ActiveMqOptions.FOREVER;
import static io.spillway.config.ActiveMqOptions.isMinusOne;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The parts of ActiveMQ Classic's {@code redeliveryPolicy} that have been given. They come in any
 * order, and one changes what another means, so they are kept as written and translated together.
 */
record RedeliveryPolicy(Map<String, String> parts) {
  static final RedeliveryPolicy NONE = new RedeliveryPolicy(Map.of());

  private static final String LIMIT = "redeliveryPolicy.maximumRedeliveries";
  private static final String FIRST_DELAY = "redeliveryPolicy.initialRedeliveryDelay";
  private static final String LATER_DELAY = "redeliveryPolicy.redeliveryDelay";
  private static final String MAX_DELAY = "redeliveryPolicy.maximumRedeliveryDelay";
  private static final String BACK_OFF = "redeliveryPolicy.useExponentialBackOff";
  private static final String MULTIPLIER = "redeliveryPolicy.backOffMultiplier";
  private static final String NON_BLOCKING = "nonBlockingRedelivery";

  static final List<String> KEYS =
      List.of(LIMIT, FIRST_DELAY, LATER_DELAY, MAX_DELAY, BACK_OFF, MULTIPLIER, NON_BLOCKING);

  private static final Duration CLASSIC_DELAY = Duration.ofSeconds(1);
  private static final double CLASSIC_MULTIPLIER = 5;

  RedeliveryPolicy {
    parts = Collections.unmodifiableMap(new TreeMap<>(parts));
  }

  /** Adds one of the {@link #KEYS}, and checks its value. */
  RedeliveryPolicy with(String key, String value) {
    try {
      read(key, value);
    } catch (IllegalArgumentException e) {
      throw Assignment.invalid("Option", key, e);
    }
    return with(new RedeliveryPolicy(Map.of(key, value.strip())));
  }

  RedeliveryPolicy with(RedeliveryPolicy others) {
    Map<String, String> all = new TreeMap<>(parts);
    all.putAll(others.parts);
    return new RedeliveryPolicy(all);
  }

  RedeliveryPolicy without(String key) {
    Map<String, String> rest = new TreeMap<>(parts);
    rest.remove(key);
    return new RedeliveryPolicy(rest);
  }

  /** Returns the policy that the parts describe. Anything not given is left to the destination. */
  ClientRedelivery translate() {
    Duration first = (Duration) part(FIRST_DELAY);
    Duration later = (Duration) part(LATER_DELAY);
    Duration delay = later != null ? later : first;
    Double multiplier = null;
    if (Boolean.TRUE.equals(part(BACK_OFF))) {
      // A zero delay cannot be multiplied, so Classic then starts from the later delay.
      delay =
          Objects.requireNonNullElse(Duration.ZERO.equals(first) ? later : first, CLASSIC_DELAY);
      multiplier = Objects.requireNonNullElse((Double) part(MULTIPLIER), CLASSIC_MULTIPLIER);
    } else if (parts.containsKey(BACK_OFF)) {
      multiplier = 1.0;
    }
    return new ClientRedelivery(
        (Integer) part(LIMIT), delay, multiplier, (Duration) part(MAX_DELAY));
  }

  void checkConsistent() {
    Duration delay = translate().delay();
    if (Boolean.FALSE.equals(part(NON_BLOCKING)) && delay != null && !delay.isZero()) {
      throw new IllegalArgumentException(
          "Option 'nonBlockingRedelivery' cannot be false beside a redelivery delay: later messages"
              + " pass one that waits. Remove it, and keep order with JMSXGroupID or an exclusive consumer.");
    }
  }

  private @Nullable Object part(String key) {
    String text = parts.get(key);
    return text == null ? null : read(key, text);
  }

  private static Object read(String key, String text) {
    return switch (key) {
      case LIMIT -> deliveries(ActiveMqOptions.number(text));
      case FIRST_DELAY, LATER_DELAY -> as(Setting.REDELIVERY_DELAY, text);
      case MAX_DELAY -> as(Setting.MAX_REDELIVERY_DELAY, isMinusOne(text) ? FOREVER : text);
      case MULTIPLIER -> as(Setting.REDELIVERY_MULTIPLIER, text);
      default -> ActiveMqOptions.isTrue(text);
    };
  }

  private static int deliveries(long redeliveries) {
    if (redeliveries < -1) {
      throw new IllegalArgumentException("Expected a count, or -1 for no limit.");
    }
    return redeliveries == -1 || redeliveries >= Integer.MAX_VALUE
        ? Integer.MAX_VALUE
        : (int) redeliveries + 1;
  }

  private static Object as(Setting setting, String text) {
    return Assignment.parse(setting.key(), text).value();
  }
}
