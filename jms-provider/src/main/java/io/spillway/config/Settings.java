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

  /** What {@link #byKey} holds the translation of. */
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
      String bare = PeerOptions.bare(key.strip());
      if (!PeerOptions.isOption(bare)) {
        SettingKey.parse(bare);
      }
      return true;
    } catch (IllegalArgumentException e) {
      return false;
    }
  }

  /**
   * These settings with one added or replaced. An option of ActiveMQ Classic or Artemis becomes the
   * settings that it stands for.
   *
   * @throws IllegalArgumentException if the key is unknown, or the value does not suit it
   */
  public Settings with(String key, String value) {
    String bare = PeerOptions.bare(key.strip());
    RedeliveryPolicy newPolicy = policy.with(bare, value);
    List<Assignment> assignments =
        PeerOptions.isOption(bare)
            ? PeerOptions.translate(bare, value, newPolicy)
            : List.of(Assignment.parse(bare, value));
    Map<String, Assignment> copy = new LinkedHashMap<>(byKey);
    assignments.forEach(assignment -> copy.put(assignment.key().text(), assignment));
    return new Settings(copy, newPolicy);
  }

  /** These settings with one taken away, if it is there. */
  public Settings without(String key) {
    Map<String, Assignment> copy = new LinkedHashMap<>(byKey);
    String bare = PeerOptions.bare(key.strip());
    PeerOptions.Alias alias = PeerOptions.ALIASES.get(bare);
    if (alias != null) {
      copy.remove(alias.setting().key());
    } else if (PeerRule.find(PeerRules.ALL, bare) == null) {
      copy.remove(SettingKey.parse(bare).text());
    }
    return new Settings(copy, policy);
  }

  /** Those of these settings whose scope passes a test. */
  public Settings only(Predicate<Setting.Scope> wanted) {
    Map<String, Assignment> copy = new LinkedHashMap<>(byKey);
    copy.values().removeIf(given -> !wanted.test(given.setting().scope()));
    return new Settings(copy, policy);
  }

  /** These settings, with the others added or replacing them. */
  public Settings with(Settings others) {
    Map<String, Assignment> copy = new LinkedHashMap<>(byKey);
    RedeliveryPolicy both = policy.with(others.policy);
    copy.putAll(others.byKey);
    if (!others.policy.parts().isEmpty() && !policy.parts().isEmpty()) {
      both.assignments().forEach(assignment -> copy.put(assignment.key().text(), assignment));
    }
    return new Settings(copy, both);
  }

  /** The keys in their standard spelling and the values as written, passwords included. */
  public Map<String, String> asMap() {
    Map<String, String> map = new LinkedHashMap<>();
    for (Assignment assignment : byKey.values()) {
      map.put(assignment.key().text(), assignment.text());
    }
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
        given(Setting.TRUSTED_PACKAGES) instanceof String[] names ? List.of(names) : List.of(),
        Boolean.TRUE.equals(given(Setting.TRUST_ALL_PACKAGES)),
        (boolean) valueOf(Setting.ALWAYS_SYNC_SEND),
        ClientRedelivery.of(this));
  }

  Collection<Assignment> assignments() {
    return byKey.values();
  }

  /** The value under the setting's plain key, if there is one. */
  @Nullable Object given(Setting setting) {
    Assignment assignment = byKey.get(setting.key());
    return assignment == null ? null : assignment.value();
  }

  /** The value of a setting whose default is a constant. */
  Object valueOf(Setting setting) {
    Object value = given(setting);
    return value != null ? value : setting.constantDefault();
  }

  /** The value under any key, in its standard spelling, if there is one. */
  @Nullable Object given(SettingKey key) {
    Assignment assignment = byKey.get(key.text());
    return assignment == null ? null : assignment.value();
  }

  private @Nullable String textOf(Setting setting) {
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
    for (Assignment assignment : byKey.values()) {
      query.add(assignment.toString());
    }
    return query.toString();
  }
}
