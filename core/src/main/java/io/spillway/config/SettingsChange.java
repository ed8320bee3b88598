package io.spillway.config;

import static java.util.stream.Collectors.toMap;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The part of new settings that a running server can take up, and the rest.
 *
 * @param inForce the new settings, but with the old value of each key that needs a restart
 * @param changed a line for each key that differs and can change at once
 * @param needsRestart a line for each other key that differs
 */
public record SettingsChange(Settings inForce, List<String> changed, List<String> needsRestart) {
  private static final Set<Setting> LIVE =
      EnumSet.of(
          Setting.USERS,
          Setting.OLD_PASSWORDS,
          Setting.MAY_SEND,
          Setting.MAY_CONSUME,
          Setting.MAY_VIEW,
          Setting.MAY_MANAGE,
          Setting.ROLES,
          Setting.ROLE_MAY_SEND,
          Setting.ROLE_MAY_CONSUME,
          Setting.ROLE_MAY_VIEW,
          Setting.ROLE_MAY_MANAGE,
          Setting.ALLOW_ANONYMOUS,
          Setting.JAAS_DOMAIN,
          Setting.JAAS_CONFIG,
          Setting.JAAS_TIMEOUT,
          Setting.JAAS_CACHE_TIME,
          Setting.QUEUES,
          Setting.TOPICS,
          Setting.AUTO_CREATE,
          Setting.HIGH_WATERMARK,
          Setting.LOW_WATERMARK,
          Setting.MAX_MESSAGES,
          Setting.MAX_BYTES,
          Setting.WHEN_FULL,
          Setting.MAX_DELIVERIES,
          Setting.REDELIVERY_DELAY,
          Setting.REDELIVERY_MULTIPLIER,
          Setting.MAX_REDELIVERY_DELAY,
          Setting.DEAD_LETTER_QUEUE,
          Setting.EXPIRY_QUEUE,
          Setting.EXCLUSIVE,
          Setting.ACK_TIMEOUT,
          Setting.LAST_VALUE_KEY,
          Setting.LOG_LEVEL,
          Setting.LIBRARY_LOG_LEVEL,
          Setting.LOG_FORMAT);

  /** These change at once on a port that speaks TLS both before and after. */
  private static final Set<Setting> STORES =
      EnumSet.of(
          Setting.KEY_STORE,
          Setting.KEY_STORE_PASSWORD,
          Setting.TRUST_STORE,
          Setting.TRUST_STORE_PASSWORD,
          Setting.OTHER_KEY_STORE,
          Setting.OTHER_KEY_STORE_PASSWORD,
          Setting.OTHER_TRUST_STORE,
          Setting.OTHER_TRUST_STORE_PASSWORD);

  /** Tells whether a reload applies a setting. */
  public static boolean isReloadable(Setting setting) {
    return LIVE.contains(setting) || STORES.contains(setting);
  }

  /** Throws {@link IllegalArgumentException} if the change would open up the broker by omission. */
  public static SettingsChange between(Settings running, Settings wanted) {
    checkStaysClosed(running, wanted);
    Predicate<Assignment> isLive = each -> isLive(each.key(), running, wanted);
    Map<String, Assignment> before = byKey(running);
    Map<String, Assignment> after = byKey(wanted);
    Set<String> keys = new TreeSet<>(before.keySet());
    keys.addAll(after.keySet());
    List<String> changed = new ArrayList<>();
    List<String> needsRestart = new ArrayList<>();
    for (String key : keys) {
      Assignment old = before.get(key);
      Assignment next = after.get(key);
      if (!isSame(old, next)) {
        Assignment either = Objects.requireNonNullElse(next, old);
        (isLive.test(either) ? changed : needsRestart).add(describe(either.key(), old, next));
      }
    }
    Settings inForce = running.where(isLive.negate()).with(wanted.where(isLive));
    return new SettingsChange(inForce, List.copyOf(changed), List.copyOf(needsRestart));
  }

  /** A file that is empty, or is still being written, must not let everybody do everything. */
  private static void checkStaysClosed(Settings running, Settings wanted) {
    if (!allowsAnonymous(running)
        && allowsAnonymous(wanted)
        && wanted.given(Setting.ALLOW_ANONYMOUS) == null) {
      throw new IllegalArgumentException(
          "The new settings have no users, so anybody could connect. If that is meant, add allowAnonymous=true.");
    }
    if (Rights.areGivenIn(running) && !Rights.areGivenIn(wanted)) {
      throw new IllegalArgumentException(
          "The new settings give no rights, so everybody would have them all. If that is meant, give rights.*.send, .consume and .manage the value >.");
    }
  }

  private static boolean allowsAnonymous(Settings settings) {
    return settings.broker("any").allowAnonymous();
  }

  private static boolean isLive(SettingKey key, Settings running, Settings wanted) {
    if (!STORES.contains(key.setting())) {
      return LIVE.contains(key.setting());
    }
    String port = key.text().substring(0, key.text().lastIndexOf('.') + 1);
    String keyStore = port + Setting.KEY_STORE.key();
    return running.given(keyStore) != null && wanted.given(keyStore) != null;
  }

  private static Map<String, Assignment> byKey(Settings settings) {
    return settings.assignments().stream().collect(toMap(it -> it.key().text(), it -> it));
  }

  /** Another spelling of a value, such as 1024KB for 1MB, is no change. */
  private static boolean isSame(@Nullable Assignment old, @Nullable Assignment next) {
    return old != null
        && next != null
        && (old.text().equals(next.text()) || Objects.deepEquals(old.value(), next.value()));
  }

  private static String describe(
      SettingKey key, @Nullable Assignment old, @Nullable Assignment next) {
    String name = Printable.escape(key.text()) + ": ";
    if (key.setting().isSecret()) {
      return name + (old == null ? "added" : next == null ? "removed" : "changed");
    }
    return name + show(next) + " (was " + show(old) + ")";
  }

  private static String show(@Nullable Assignment given) {
    return given == null ? "unset" : Printable.quote(given.text());
  }
}
