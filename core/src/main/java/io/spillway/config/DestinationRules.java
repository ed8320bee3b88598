package io.spillway.config;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Works out a destination's settings from the defaults, the plain keys and the patterns. */
final class DestinationRules {
  private static final int HIGH_PER_LOW_WATERMARK = 10;
  private static final long EXPIRY_QUEUE_BYTES = 256 * Units.MB;

  private record Rule(DestinationPattern pattern, Assignment assignment) {}

  /** The defaults under the plain keys. The low watermark is here only if it was given. */
  private final Map<Setting, Object> common = new EnumMap<>(Setting.class);

  /** The least specific first, so that a later rule overrides an earlier one. */
  private final List<Rule> rules = new ArrayList<>();

  private final FailureQueues deadLetterQueues;
  private final FailureQueues expiryQueues;
  private final QueueSettings withoutRules;

  DestinationRules(Settings given) {
    for (Setting setting : Setting.values()) {
      if (setting.scope() == Setting.Scope.DESTINATION && setting != Setting.LOW_WATERMARK) {
        common.put(setting, setting.constantDefault());
      }
    }
    for (Assignment assignment : given.assignments()) {
      if (assignment.setting().scope() != Setting.Scope.DESTINATION) {
        continue;
      }
      String pattern = assignment.key().qualifier();
      if (pattern.isEmpty()) {
        common.put(assignment.setting(), assignment.value());
      } else {
        rules.add(new Rule(DestinationPattern.of(pattern), assignment));
      }
    }
    rules.sort(Comparator.comparing(Rule::pattern, DestinationPattern::compareSpecificity));
    deadLetterQueues = queuesNamedBy(Setting.DEAD_LETTER_QUEUE);
    expiryQueues = queuesNamedBy(Setting.EXPIRY_QUEUE);
    withoutRules = toSettings(valuesFor("", false));
  }

  private FailureQueues queuesNamedBy(Setting setting) {
    Stream<Object> byPattern =
        rules.stream()
            .filter(rule -> rule.assignment.setting() == setting)
            .map(rule -> rule.assignment.value());
    List<NameTemplate> templates =
        Stream.concat(Stream.of(get(common, setting)), byPattern)
            .map(String.class::cast)
            .filter(text -> !text.isEmpty())
            .distinct()
            .map(NameTemplate::new)
            .toList();
    return new FailureQueues(templates, name -> (String) valueFor(setting, name));
  }

  FailureQueues deadLetterQueues() {
    return deadLetterQueues;
  }

  FailureQueues expiryQueues() {
    return expiryQueues;
  }

  boolean failsInto(DestinationPattern sources, String queue) {
    return failsInto(sources, queue, Setting.DEAD_LETTER_QUEUE, deadLetterQueues)
        || failsInto(sources, queue, Setting.EXPIRY_QUEUE, expiryQueues);
  }

  private boolean failsInto(
      DestinationPattern sources, String queue, Setting setting, FailureQueues kind) {
    String source = kind.sourceOf(queue);
    if (source != null) {
      return sources.matches(source);
    }
    return queue.equals(valueFor(setting, sources.toString()))
        || rules.stream()
            .filter(rule -> rule.assignment.setting() == setting)
            .anyMatch(
                rule -> queue.equals(rule.assignment.value()) && sources.overlaps(rule.pattern));
  }

  /** Tells whether a queue keeps only its newest messages, so that expiry frees the disk. */
  private boolean isCapped(String queue) {
    // Dead letters wait for an operator, and must not be pushed out by expired messages.
    return expiryQueues.contains(queue) && !deadLetterQueues.contains(queue);
  }

  private boolean isLimitedByPattern(String name) {
    return rules.stream()
        .filter(rule -> rule.pattern.covers(name))
        .map(rule -> rule.assignment.setting())
        .anyMatch(setting -> setting == Setting.MAX_BYTES || setting == Setting.MAX_MESSAGES);
  }

  QueueSettings forDestination(String name) {
    return isCapped(name) ? toSettings(valuesFor(name, true)) : forTopic(name);
  }

  QueueSettings forTopic(String name) {
    return rules.isEmpty() ? withoutRules : toSettings(valuesFor(name, false));
  }

  /** The value for a name of one setting whose default depends on nothing else. */
  Object valueFor(Setting setting, String name) {
    for (int i = rules.size() - 1; i >= 0; i--) {
      Rule rule = rules.get(i);
      if (rule.assignment.setting() == setting && rule.pattern.covers(name)) {
        return rule.assignment.value();
      }
    }
    return get(common, setting);
  }

  Retention retention(String topic) {
    return new Retention(
        (long) valueFor(Setting.RETAIN_MESSAGES, topic),
        (long) valueFor(Setting.RETAIN_BYTES, topic),
        (Duration) valueFor(Setting.RETAIN_TIME, topic),
        (boolean) valueFor(Setting.RETROACTIVE, topic));
  }

  boolean retainsAny(DestinationPattern topics) {
    return Stream.of(Setting.RETAIN_MESSAGES, Setting.RETAIN_BYTES, Setting.RETAIN_TIME)
        .anyMatch(setting -> isSetForAny(setting, topics));
  }

  /** Tells whether a setting may differ from its default for any name that matches a pattern. */
  boolean isSetForAny(Setting setting, DestinationPattern names) {
    Object unset = setting.constantDefault();
    for (int i = rules.size() - 1; i >= 0; i--) {
      Rule rule = rules.get(i);
      if (rule.assignment.setting() != setting) {
        continue;
      }
      if (!rule.assignment.value().equals(unset) && rule.pattern.overlaps(names)) {
        return true;
      }
      if (rule.pattern.covers(names.toString())) {
        return false;
      }
    }
    return !get(common, setting).equals(unset);
  }

  /** Refuses to promise subscribers the retained messages of topics that keep none. */
  void checkRetroactive(Assignment retroactive) {
    String pattern = retroactive.key().qualifier();
    if ((boolean) retroactive.value()
        && !retainsAny(DestinationPattern.of(pattern.isEmpty() ? ">" : pattern))) {
      throw new IllegalArgumentException(
          "Setting %s would do nothing. Give the topics retainMessages, retainBytes or retainTime."
              .formatted(Printable.quote(retroactive.key().text())));
    }
  }

  /** The value in force where a key applies, whether or not that very key was given. */
  Object valueAt(SettingKey key) {
    return get(valuesFor(key.qualifier(), isCapped(key.qualifier())), key.setting());
  }

  /** Refuses a low watermark that is not below the high one in force at the same place. */
  void checkLowWatermark(Assignment low) {
    Object high = get(valuesFor(low.key().qualifier(), false), Setting.HIGH_WATERMARK);
    if ((long) low.value() >= (long) high) {
      throw new IllegalArgumentException(
          "Setting %s cannot be %s: expected less than highWatermark=%s."
              .formatted(Printable.quote(low.key().text()), Printable.quote(low.text()), high));
    }
  }

  /** The values for a name or a pattern; for the empty name, those of the plain keys. */
  private Map<Setting, Object> valuesFor(String name, boolean capped) {
    Map<Setting, Object> values = new EnumMap<>(common);
    if (capped) {
      // Expiry has no sender that could wait for room.
      values.put(Setting.WHEN_FULL, WhenFull.DROP_OLDEST);
      if (!isLimitedByPattern(name)) {
        values.put(
            Setting.MAX_BYTES, Math.min(EXPIRY_QUEUE_BYTES, (long) get(common, Setting.MAX_BYTES)));
      }
    }
    for (Rule rule : rules) {
      if (!name.isEmpty() && rule.pattern.covers(name)) {
        values.put(rule.assignment.setting(), rule.assignment.value());
      }
    }
    // A pattern may lower the high watermark past a low one that was given elsewhere.
    long high = (long) get(values, Setting.HIGH_WATERMARK);
    if (!(values.get(Setting.LOW_WATERMARK) instanceof Long low && low < high)) {
      values.put(Setting.LOW_WATERMARK, high / HIGH_PER_LOW_WATERMARK);
    }
    return values;
  }

  private static QueueSettings toSettings(Map<Setting, Object> values) {
    Duration delay = (Duration) get(values, Setting.REDELIVERY_DELAY);
    Duration maxDelay = (Duration) get(values, Setting.MAX_REDELIVERY_DELAY);
    String expiryQueue = (String) get(values, Setting.EXPIRY_QUEUE);
    String lastValueKey = (String) get(values, Setting.LAST_VALUE_KEY);
    return new QueueSettings(
        Math.toIntExact((long) get(values, Setting.HIGH_WATERMARK)),
        Math.toIntExact((long) get(values, Setting.LOW_WATERMARK)),
        (long) get(values, Setting.MAX_MESSAGES),
        (long) get(values, Setting.MAX_BYTES),
        (WhenFull) get(values, Setting.WHEN_FULL),
        Math.toIntExact((long) get(values, Setting.MAX_DELIVERIES)),
        delay,
        (double) get(values, Setting.REDELIVERY_MULTIPLIER),
        maxDelay.compareTo(delay) < 0 ? delay : maxDelay,
        (String) get(values, Setting.DEAD_LETTER_QUEUE),
        (boolean) get(values, Setting.EXCLUSIVE),
        expiryQueue.isEmpty() ? null : expiryQueue,
        (Duration) get(values, Setting.ACK_TIMEOUT),
        lastValueKey.isEmpty() ? null : lastValueKey);
  }

  private static Object get(Map<Setting, Object> values, Setting setting) {
    return Objects.requireNonNull(values.get(setting));
  }
}
