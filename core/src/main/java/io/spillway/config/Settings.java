package io.spillway.config;

import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The settings that were given explicitly, each checked against the table. Immutable. */
public final class Settings {
  private static final Settings NONE = new Settings(Map.of(), RedeliveryPolicy.NONE);

  private final Map<String, Assignment> byKey;

  private final RedeliveryPolicy policy;

  private Settings(Map<String, Assignment> byKey, RedeliveryPolicy policy) {
    this.byKey = byKey;
    this.policy = policy;
  }

  public static Settings none() {
    return NONE;
  }

  /** Whether {@link #with} knows the key. */
  public static boolean isKey(String key) {
    try {
      String bare = ActiveMqOptions.withoutPrefix(Assignment.trim(key));
      if (!ActiveMqOptions.isOption(bare)) {
        SettingKey.parse(bare);
      }
      return true;
    } catch (IllegalArgumentException e) {
      return false;
    }
  }

  /** Whether the key is that of a password. */
  public static boolean isSecret(String key) {
    String bare = ActiveMqOptions.withoutPrefix(Assignment.trim(key));
    return isKey(key)
        && !ActiveMqOptions.isOption(bare)
        && SettingKey.parse(bare).setting().isSecret();
  }

  /**
   * These settings with one added or replaced. An option of ActiveMQ Classic or Artemis becomes the
   * settings that it stands for.
   *
   * @throws IllegalArgumentException if the key is unknown, or the value does not suit it
   */
  public Settings with(String key, String value) {
    String bare = ActiveMqOptions.withoutPrefix(Assignment.trim(key));
    if (RedeliveryPolicy.KEYS.contains(bare)) {
      return new Settings(byKey, policy.with(bare, value));
    }
    return with(
        ActiveMqOptions.isOption(bare)
            ? ActiveMqOptions.translate(bare, value)
            : List.of(Assignment.parse(bare, value)),
        policy);
  }

  /** These settings, with the others added or replacing them. */
  public Settings with(Settings others) {
    return with(others.byKey.values(), policy.with(others.policy));
  }

  private Settings with(Collection<Assignment> assignments, RedeliveryPolicy newPolicy) {
    Map<String, Assignment> copy = new LinkedHashMap<>(byKey);
    for (Assignment assignment : assignments) {
      copy.merge(
          assignment.key().text(), assignment, (old, added) -> added.implied() ? old : added);
    }
    return new Settings(copy, newPolicy);
  }

  /** These settings with one taken away, if it is there. */
  public Settings without(String key) {
    Map<String, Assignment> copy = new LinkedHashMap<>(byKey);
    String bare = ActiveMqOptions.withoutPrefix(key.strip());
    ActiveMqOptions.Alias alias = ActiveMqOptions.ALIASES.get(bare);
    if (alias != null) {
      copy.remove(alias.setting().key());
    } else if (!ActiveMqOptions.isOption(bare)) {
      copy.remove(SettingKey.parse(bare).text());
    }
    return new Settings(copy, policy.without(bare));
  }

  /** These settings without the keys that the others have. */
  public Settings without(Settings others) {
    Settings rest = this;
    for (String key : others.asMap().keySet()) {
      rest = rest.without(key);
    }
    return rest;
  }

  /** Those of these settings whose scope passes a test. A redelivery policy counts as CLIENT. */
  public Settings only(Predicate<Setting.Scope> wanted) {
    Settings kept = where(given -> wanted.test(given.setting().scope()));
    return wanted.test(Setting.Scope.CLIENT) ? new Settings(kept.byKey, policy) : kept;
  }

  /** Those that pass a test, with no redelivery policy. */
  Settings where(Predicate<Assignment> wanted) {
    Map<String, Assignment> copy = new LinkedHashMap<>(byKey);
    copy.values().removeIf(wanted.negate());
    return new Settings(copy, RedeliveryPolicy.NONE);
  }

  /** The keys in their standard spelling and the values as written, passwords included. */
  public Map<String, String> asMap() {
    Map<String, String> map = new LinkedHashMap<>();
    byKey.forEach((key, assignment) -> map.put(key, assignment.text()));
    map.putAll(policy.parts());
    return Collections.unmodifiableMap(map);
  }

  /**
   * What a broker of this name is to run with.
   *
   * @throws IllegalArgumentException if settings contradict each other, or do not fit the heap
   */
  public BrokerSettings broker(String brokerName) {
    return new BrokerSettings(brokerName, this, Runtime.getRuntime().maxMemory());
  }

  public ClientSettings client() {
    return new ClientSettings(
        textOf(Setting.CLIENT_ID),
        textOf(Setting.USER),
        textOf(Setting.PASSWORD),
        listOf(Setting.TRUSTED_PACKAGES),
        Boolean.TRUE.equals(given(Setting.TRUST_ALL_PACKAGES)),
        (boolean) valueOf(Setting.NESTED_MAP_AND_LIST_ENABLED),
        (boolean) valueOf(Setting.ALWAYS_SYNC_SEND),
        policy.translate());
  }

  void checkRedelivery() {
    policy.checkConsistent();
  }

  Collection<Assignment> assignments() {
    return byKey.values();
  }

  /** The value under the setting's plain key, if there is one. */
  @Nullable Object given(Setting setting) {
    return given(setting.key());
  }

  /** The value of a setting whose default is a constant. */
  Object valueOf(Setting setting) {
    Object value = given(setting);
    return value != null ? value : setting.constantDefault();
  }

  /** The value under any key, in its standard spelling, if there is one. */
  @Nullable Object given(String key) {
    Assignment assignment = byKey.get(key);
    return assignment == null ? null : assignment.value();
  }

  int intOf(Setting setting) {
    return Math.toIntExact((long) valueOf(setting));
  }

  List<String> listOf(Setting setting) {
    return given(setting) instanceof String[] names ? List.of(names) : List.of();
  }

  @Nullable String textOf(Setting setting) {
    return given(setting) instanceof String text && !text.isEmpty() ? text : null;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Settings that && asMap().equals(that.asMap());
  }

  @Override
  public int hashCode() {
    return asMap().hashCode();
  }

  /** In the form of a URL's query, with passwords hidden. */
  @Override
  public String toString() {
    StringJoiner query = new StringJoiner("&");
    byKey.values().forEach(assignment -> query.add(assignment.toString()));
    policy.parts().forEach((key, value) -> query.add(key + "=" + value));
    return query.toString();
  }
}
