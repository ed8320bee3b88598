package io.spillway.config;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Says whether options of ActiveMQ Classic or Artemis that have no setting are ignored or refused.
 *
 * @param harmless the values that are logged once and ignored; any other is refused
 * @param keys the options; one that ends in {@code .*} stands for all with that prefix
 */
record ActiveMqRule(Pattern harmless, String reason, List<String> keys) {
  private static final Logger LOG = LoggerFactory.getLogger(ActiveMqRule.class);

  /** Holds only keys from the rule tables, never a user's text, so its size is bounded. */
  private static final Set<String> LOGGED = ConcurrentHashMap.newKeySet();

  private static final String ANY = "(?s).*";

  static ActiveMqRule ignored(String reason, String keys) {
    return refusedUnless(ANY, reason, keys);
  }

  static ActiveMqRule refused(String reason, String keys) {
    return refusedUnless("", reason, keys);
  }

  static ActiveMqRule refusedUnless(String harmless, String reason, String keys) {
    return new ActiveMqRule(
        Pattern.compile(harmless, Pattern.CASE_INSENSITIVE),
        reason,
        List.of(keys.strip().split("\\s+")));
  }

  /** A rule that names the key comes before one that only has its prefix. */
  static @Nullable ActiveMqRule find(List<ActiveMqRule> rules, String key) {
    ActiveMqRule byPrefix = null;
    for (ActiveMqRule rule : rules) {
      String entry = rule.entryFor(key);
      if (key.equals(entry)) {
        return rule;
      }
      byPrefix = entry == null ? byPrefix : rule;
    }
    return byPrefix;
  }

  private @Nullable String entryFor(String key) {
    for (String entry : keys) {
      int prefix = entry.length() - 1;
      if (entry.endsWith(".*") ? key.regionMatches(0, entry, 0, prefix) : key.equals(entry)) {
        return entry;
      }
    }
    return null;
  }

  boolean ignoresEveryValue() {
    return harmless.pattern().equals(ANY);
  }

  /** Logs or refuses. The value is never shown, since it may be a password. */
  void apply(String key, String value) {
    if (!harmless.matcher(value.strip()).matches()) {
      throw new IllegalArgumentException(
          "Option %s cannot be honoured, and is not safe to ignore. %s"
              .formatted(Printable.quote(key), reason));
    }
    String entry = requireNonNull(entryFor(key));
    if (ignoresEveryValue()) {
      logOnce(entry, reason);
    } else if (LOGGED.add(entry)) {
      LOG.info("Option '{}' is ignored, since it asks for what Spillway does anyway.", entry);
    }
  }

  static void logOnce(String key, String reason) {
    if (LOGGED.add(key)) {
      LOG.warn("Option '{}' is ignored. {}", key, reason);
    }
  }
}
