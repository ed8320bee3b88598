package io.spillway.server.convert;

import io.spillway.config.DestinationPattern;
import io.spillway.config.Setting;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Turns each pattern's whole policy into the fewest keys. Spillway decides each key by itself, so a
 * narrow pattern must say where it returns to a default that a wider one changed.
 */
final class Policies {
  /** Each pattern is compared with all others. */
  static final int MAX_PATTERNS = 1000;

  private record Policy(Node node, DestinationPattern pattern, Map<Setting, String> values) {}

  private final Conversion out;
  private final Map<Setting, String> defaults;
  private final Map<DestinationPattern, Policy> policies = new LinkedHashMap<>();

  /** Takes the old broker's defaults, where they are not Spillway's. */
  Policies(Conversion out, Map<Setting, String> defaults) {
    this.out = out;
    this.defaults = defaults;
  }

  /** Adds all that holds for a pattern. A setting that is absent has the old broker's default. */
  void add(Node node, DestinationPattern pattern, Map<Setting, String> values) {
    if (policies.size() == MAX_PATTERNS) {
      throw new IllegalArgumentException("Only " + MAX_PATTERNS + " patterns are converted.");
    }
    values.forEach((setting, value) -> Conversion.check(keyOf(pattern, setting), value));
    Policy earlier = policies.putIfAbsent(pattern, new Policy(node, pattern, values));
    if (earlier != null && !earlier.values.equals(values)) {
      throw new IllegalArgumentException(
          "Line %s has the same pattern, and its settings were used."
              .formatted(earlier.node.line()));
    }
  }

  void write() {
    Policy forAll = policies.remove(Wildcards.ALL);
    Map<Setting, String> forAllValues = forAll == null ? Map.of() : forAll.values;
    Set<Setting> used = new TreeSet<>(defaults.keySet());
    used.addAll(forAllValues.keySet());
    policies.values().forEach(policy -> used.addAll(policy.values.keySet()));
    for (Setting setting : used) {
      if (!valueIn(forAllValues, setting).equals(setting.defaultText())) {
        out.set(setting, valueIn(forAllValues, setting));
      }
    }
    policies.values().forEach(policy -> write(policy, used));
  }

  private void write(Policy policy, Set<Setting> used) {
    List<Policy> rivals =
        policies.values().stream()
            .filter(it -> !policy.pattern.covers(it.pattern.toString()))
            .filter(it -> it.pattern.overlaps(policy.pattern))
            .toList();
    for (Setting setting : used) {
      String value = valueIn(policy.values, setting);
      if (!value.equals(out.valueOf(setting))
          || rivals.stream().anyMatch(it -> !valueIn(it.values, setting).equals(value))) {
        out.set(keyOf(policy.pattern, setting), value);
      }
    }
    rivals.stream()
        .filter(it -> !it.pattern.covers(policy.pattern.toString()))
        .filter(it -> it.node.line() <= policy.node.line() && !it.values.equals(policy.values))
        .findFirst()
        .ifPresent(
            it ->
                out.left(
                    policy.node,
                    "For names that match both this and line %s, Spillway may choose the other's settings."
                        .formatted(it.node.line())));
  }

  private String valueIn(Map<Setting, String> values, Setting setting) {
    return values.getOrDefault(setting, defaults.getOrDefault(setting, setting.defaultText()));
  }

  private static String keyOf(DestinationPattern pattern, Setting setting) {
    return "destination." + pattern + "." + setting.key();
  }
}
