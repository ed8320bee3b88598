package io.spillway.config;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the client options of ActiveMQ Classic and Artemis into Spillway's settings. */
final class PeerOptions {
  /** Classic puts these before an option of the factory, and of each member of a failover list. */
  private static final Pattern PREFIX = Pattern.compile("^(jms|nested)\\.");

  /** The longest duration that a setting takes. */
  private static final String FOREVER = "3650d";

  private static final int MAX_PREFETCH = 65_536;

  /**
   * A peer's option that a setting stands for.
   *
   * @param value gives the setting's value, or null if the option's value asks for nothing
   */
  record Alias(Setting setting, Function<String, @Nullable String> value) {}

  static final Map<String, Alias> ALIASES = aliases();

  private PeerOptions() {}

  private static Map<String, Alias> aliases() {
    Map<String, Alias> all = new LinkedHashMap<>();
    add(all, Setting.PERSISTENT, same -> same, "broker.persistent");
    add(all, Setting.JMX, same -> same, "broker.useJmx");
    add(all, Setting.CLOSE_AT_EXIT, same -> same, "broker.useShutdownHook");
    add(all, Setting.DATA_DIR, same -> same, "broker.dataDirectory broker.dataDirectoryFile");
    add(all, Setting.ACK_SYNC, flag -> isTrue(flag) ? "always" : null, "blockOnAcknowledge");
    add(all, Setting.ACK_SYNC, flag -> isTrue(flag) ? null : "always", "sendAcksAsync");
    add(all, Setting.ALWAYS_SYNC_SEND, same -> same, "blockOnNonDurableSend");
    add(all, Setting.SEND_TIMEOUT, millis -> number(millis) > 0 ? millis : null, "jms.sendTimeout");
    add(all, Setting.EXCLUSIVE, flag -> isTrue(flag) ? "true" : null, "exclusiveConsumer");
    add(
        all,
        Setting.TRUSTED_PACKAGES,
        same -> same,
        "deserializationAllowList deserializationWhiteList");
    add(
        all,
        Setting.PREFETCH,
        count -> Long.toString(Math.min(number(count), MAX_PREFETCH)),
        "prefetchPolicy.all prefetchPolicy.queuePrefetch");
    add(all, Setting.PREFETCH, bytes -> number(bytes) == 0 ? "0" : null, "consumerWindowSize");
    add(
        all,
        Setting.CONNECT_TIMEOUT,
        millis -> number(millis) > 0 ? millis : null,
        "connectionTimeout connectResponseTimeout connect-timeout-millis");
    add(
        all,
        Setting.MAX_RECONNECT_ATTEMPTS,
        count -> count.strip().equals("-1") ? "unlimited" : count,
        "maxReconnectAttempts reconnectAttempts");
    add(
        all,
        Setting.INITIAL_RECONNECT_DELAY,
        PeerOptions::aboveZero,
        "initialReconnectDelay retryInterval");
    add(all, Setting.MAX_RECONNECT_DELAY, PeerOptions::aboveZero, "maxRetryInterval");
    add(
        all,
        Setting.FAILOVER_TIMEOUT,
        millis -> number(millis) > 0 ? millis : FOREVER,
        "timeout callFailoverTimeout");
    // A list's members share their settings, and one's false must not undo another's true.
    add(all, Setting.USE_TLS, flag -> isTrue(flag) ? "true" : null, "sslEnabled");
    add(all, Setting.VERIFY_HOST_NAME, same -> same, "verifyHost socket.verifyHostName");
    add(all, Setting.KEY_STORE, same -> same, "keyStorePath");
    add(all, Setting.TRUST_STORE, same -> same, "trustStorePath");
    return Collections.unmodifiableMap(all);
  }

  private static void add(
      Map<String, Alias> all,
      Setting setting,
      Function<String, @Nullable String> value,
      String keys) {
    for (String key : keys.split(" ", -1)) {
      all.put(key, new Alias(setting, value));
    }
  }

  private static String aboveZero(String millis) {
    return millis.strip().equals("0") ? "1" : millis;
  }

  static boolean isTrue(String text) {
    if (new ValueType.Flag().parse(text.strip()) instanceof Boolean flag) {
      return flag;
    }
    throw new IllegalArgumentException(
        "Expected true or false, not " + Printable.quote(text) + ".");
  }

  static long number(String text) {
    try {
      return Long.parseLong(text.strip());
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(
          "Expected a whole number, not " + Printable.quote(text) + ".", e);
    }
  }

  /** The key without Classic's prefix, unless that is part of its meaning. */
  static String bare(String key) {
    return ALIASES.containsKey(key) ? key : PREFIX.matcher(key).replaceFirst("");
  }

  /** Whether a bare key is a peer's option that needs {@link #translate}. */
  static boolean isOption(String key) {
    return ALIASES.containsKey(key)
        || RedeliveryPolicy.KEYS.contains(key)
        || PeerRule.find(PeerRules.ALL, key) != null;
  }

  /**
   * The settings that an option stands for, which are none if it is ignored.
   *
   * @param policy the parts of a redelivery policy so far, this option included
   * @throws IllegalArgumentException if its value is bad, or it is not safe to ignore
   */
  static List<Assignment> translate(String key, String value, RedeliveryPolicy policy) {
    Alias alias = ALIASES.get(key);
    if (alias == null && !RedeliveryPolicy.KEYS.contains(key)) {
      requireNonNull(PeerRule.find(PeerRules.ALL, key)).apply(key, value);
      return List.of();
    }
    try {
      if (alias == null) {
        return policy.assignments();
      }
      String ours = alias.value().apply(value);
      if (ours == null) {
        PeerRule.logOnce(
            key, "With that value, the setting " + alias.setting().key() + " stays as it is.");
        return List.of();
      }
      return List.of(Assignment.parse(alias.setting().key(), ours));
    } catch (IllegalArgumentException e) {
      throw alias != null && key.equals(alias.setting().key())
          ? e
          : new IllegalArgumentException(
              "Option " + Printable.quote(key) + " is invalid. " + e.getMessage(), e);
    }
  }

  /** The option that an unknown key is a slip of the pen away from, if there is one. */
  static Optional<String> nearMiss(String key) {
    return Stream.of(
            ALIASES.keySet().stream(),
            RedeliveryPolicy.KEYS.stream(),
            PeerRules.ALL.stream().flatMap(rule -> rule.keys().stream()))
        .flatMap(keys -> keys)
        .filter(known -> known.length() >= 10 && Math.abs(known.length() - key.length()) <= 2)
        .filter(known -> SettingKey.editDistance(key, known) <= 2)
        .min(Comparator.comparingInt(known -> SettingKey.editDistance(key, known)));
  }
}
