package io.spillway.config;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the client options of ActiveMQ Classic and Artemis into Spillway's settings. */
final class ActiveMqOptions {
  /** Classic puts these before an option of the factory, and of each member of a failover list. */
  private static final Pattern PREFIX = Pattern.compile("^(jms|nested)\\.");

  /** The longest duration that a setting takes. */
  static final String FOREVER = "3650d";

  private static final int MAX_PREFETCH = 65_536;

  private static final Set<String> ARTEMIS_ATTEMPTS =
      Set.of("reconnectAttempts", "initialConnectAttempts");

  /**
   * An ActiveMQ option that maps to a setting.
   *
   * @param value gives the setting's value, or null if the option's value asks for nothing
   */
  record Alias(Setting setting, Function<String, @Nullable String> value) {}

  private static final Map<String, Alias> TABLE = new LinkedHashMap<>();
  static final Map<String, Alias> ALIASES = Collections.unmodifiableMap(TABLE);

  static {
    add(Setting.PERSISTENT, "broker.persistent");
    add(Setting.DELETE_ALL_MESSAGES_ON_STARTUP, "broker.deleteAllMessagesOnStartup");
    add(Setting.WAIT_FOR_START, millis -> isMinusOne(millis) ? "0" : millis, "waitForStart");
    add(Setting.POPULATE_USER_ID, "broker.populateJMSXUserID");
    add(Setting.JMX, "broker.useJmx");
    add(Setting.CLOSE_AT_EXIT, "broker.useShutdownHook");
    add(Setting.DATA_DIR, "broker.dataDirectory broker.dataDirectoryFile");
    add(Setting.ACK_SYNC, flag -> isTrue(flag) ? "always" : null, "blockOnAcknowledge");
    add(Setting.ACK_SYNC, flag -> isTrue(flag) ? null : "always", "sendAcksAsync");
    add(Setting.ALWAYS_SYNC_SEND, "blockOnNonDurableSend");
    add(Setting.SEND_TIMEOUT, millis -> number(millis) > 0 ? millis : null, "jms.sendTimeout");
    add(Setting.EXCLUSIVE, flag -> isTrue(flag) ? "true" : null, "exclusiveConsumer");
    add(Setting.TRUSTED_PACKAGES, "deserializationAllowList deserializationWhiteList");
  }

  // The options of a remote client.
  static {
    add(
        Setting.PREFETCH,
        count -> Long.toString(Math.min(number(count), MAX_PREFETCH)),
        "prefetchPolicy.all prefetchPolicy.queuePrefetch");
    add(Setting.PREFETCH, bytes -> number(bytes) == 0 ? "0" : null, "consumerWindowSize");
    add(
        Setting.CONNECT_TIMEOUT,
        millis -> number(millis) > 0 ? millis : null,
        "connectionTimeout connectResponseTimeout connect-timeout-millis");
    add(
        Setting.MAX_RECONNECT_ATTEMPTS,
        ActiveMqOptions::attempts,
        "maxReconnectAttempts reconnectAttempts");
    // To Classic, -1 means "as maxReconnectAttempts". To Artemis it means "for ever".
    add(
        Setting.STARTUP_MAX_RECONNECT_ATTEMPTS,
        count -> isMinusOne(count) ? null : count,
        "startupMaxReconnectAttempts");
    add(
        Setting.STARTUP_MAX_RECONNECT_ATTEMPTS,
        ActiveMqOptions::attempts,
        "initialConnectAttempts");
    add(
        Setting.RECONNECT_MULTIPLIER,
        "backOffMultiplier reconnectDelayExponent retryIntervalMultiplier");
    add(Setting.RECONNECT_MULTIPLIER, flag -> isTrue(flag) ? null : "1", "useExponentialBackOff");
    add(
        Setting.INITIAL_RECONNECT_DELAY,
        ActiveMqOptions::atLeastOne,
        "initialReconnectDelay reconnectDelay retryInterval");
    add(Setting.MAX_RECONNECT_DELAY, ActiveMqOptions::atLeastOne, "maxRetryInterval");
    add(
        Setting.FAILOVER_TIMEOUT,
        millis -> number(millis) > 0 ? millis : FOREVER,
        "timeout callFailoverTimeout");
    add(Setting.USE_TLS, "sslEnabled");
    add(Setting.VERIFY_HOST_NAME, "verifyHost socket.verifyHostName");
    add(Setting.KEY_STORE, "keyStorePath");
    add(Setting.TRUST_STORE, "trustStorePath");
  }

  private ActiveMqOptions() {}

  private static void add(Setting setting, String keys) {
    add(setting, same -> same, keys);
  }

  private static void add(Setting setting, Function<String, @Nullable String> value, String keys) {
    for (String key : keys.split(" ", -1)) {
      TABLE.put(key, new Alias(setting, value));
    }
  }

  static boolean isMinusOne(String text) {
    return text.strip().equals("-1");
  }

  private static String attempts(String count) {
    return isMinusOne(count) ? "unlimited" : count;
  }

  private static String atLeastOne(String millis) {
    return millis.strip().equals("0") ? "1" : millis;
  }

  static boolean isTrue(String text) {
    if (ValueType.FLAG.parse(text.strip()) instanceof Boolean flag) {
      return flag;
    }
    throw new IllegalArgumentException(
        "Expected true or false, not " + Secrets.quoteValue(text) + ".");
  }

  @SuppressWarnings("UnusedException")
  static long number(String text) {
    try {
      return Long.parseLong(text.strip());
    } catch (NumberFormatException e) {
      // Not its cause, whose message has the whole text.
      throw new IllegalArgumentException(
          "Expected a whole number, not " + Secrets.quoteValue(text) + ".");
    }
  }

  /** The key without Classic's prefix, unless that is part of its meaning. */
  static String withoutPrefix(String key) {
    return ALIASES.containsKey(key) ? key : PREFIX.matcher(key).replaceFirst("");
  }

  /** Whether a key without its prefix is an ActiveMQ option. */
  static boolean isOption(String key) {
    return ALIASES.containsKey(key)
        || RedeliveryPolicy.KEYS.contains(key)
        || ActiveMqRule.find(ActiveMqRules.ALL, key) != null;
  }

  /**
   * The settings that an alias or a rule's option stands for, which are none if it is ignored.
   *
   * @throws IllegalArgumentException if its value is bad, or it is not safe to ignore
   */
  static List<Assignment> translate(String key, String value) {
    Alias alias = ALIASES.get(key);
    if (alias == null) {
      ActiveMqRule rule = requireNonNull(ActiveMqRule.find(ActiveMqRules.ALL, key));
      // A prefix such as socket.* must not hide a misspelling of an option that matters.
      Optional<String> meant =
          rule.keys().contains(key) ? Optional.empty() : Spelling.nearest(key, keysThatMatter());
      if (meant.isPresent()) {
        throw SettingKey.unknown(key, meant.get());
      }
      rule.apply(key, value);
      return List.of();
    }
    try {
      String ours = alias.value().apply(value);
      if (ours == null) {
        ActiveMqRule.logOnce(
            key, "With that value, the setting " + alias.setting().key() + " stays as it is.");
        return List.of();
      }
      return withArtemisDefaults(key, Assignment.parse(alias.setting().key(), ours));
    } catch (IllegalArgumentException e) {
      throw key.equals(alias.setting().key()) ? e : Assignment.invalid("Option", key, e);
    }
  }

  /** A number of attempts only defines how long an outage may last if the pauses match too. */
  private static List<Assignment> withArtemisDefaults(String key, Assignment given) {
    List<Assignment> all = new ArrayList<>(List.of(given));
    if (ARTEMIS_ATTEMPTS.contains(key)
        && given.value() instanceof Long count
        && count > 1
        && count < Long.MAX_VALUE) {
      all.add(Assignment.implied(Setting.INITIAL_RECONNECT_DELAY, "2s"));
      all.add(Assignment.implied(Setting.RECONNECT_MULTIPLIER, "1"));
      all.add(Assignment.implied(Setting.MAX_RECONNECT_DELAY, "2s"));
    }
    return all;
  }

  /** The options that are honoured or refused, as against those that are always ignored. */
  static Stream<String> keysThatMatter() {
    return Stream.of(
            ALIASES.keySet().stream(),
            RedeliveryPolicy.KEYS.stream(),
            ActiveMqRules.ALL.stream()
                .filter(rule -> !rule.ignoresEveryValue())
                .flatMap(rule -> rule.keys().stream()))
        .flatMap(keys -> keys);
  }

  /** The option that an unknown key is a misspelling of, if there is one. */
  static Optional<String> nearMiss(String key) {
    Stream<String> ofRules = ActiveMqRules.ALL.stream().flatMap(rule -> rule.keys().stream());
    return Spelling.nearest(
        key, Stream.concat(keysThatMatter(), ofRules).filter(known -> known.length() >= 10));
  }
}
