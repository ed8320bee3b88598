package io.spillway.config;

import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A key that is known to name a setting.
 *
 * @param text the key in its standard spelling
 * @param qualifier the user of {@code users.NAME} or of a right, the name of a role, rule, manager
 *     or port, or the pattern of {@code destination.PATTERN.KEY}; empty for a plain key
 */
record SettingKey(String text, Setting setting, String qualifier) {
  static final String FORWARD = "forward.";
  static final String IO_MANAGER = "ioManager.";
  static final String LISTENER = "listener.";
  static final String ROLES = "roles.";
  static final String OLD_PASSWORDS = "oldPasswords.";
  private static final String USERS = "users.";
  private static final String RIGHTS = "rights.";
  private static final String DESTINATION = "destination.";

  /** How much of an unknown key is compared with the known ones. */
  private static final int MAX_COMPARED = 64;

  static SettingKey parse(String key) {
    SettingKey parsed = parseAnyQualifier(key);
    if (WrittenText.isQuoted(parsed.qualifier)) {
      throw new IllegalArgumentException(
          "Setting %s has quotes in its key. Leave them out.".formatted(Printable.quote(key)));
    }
    return parsed;
  }

  private static SettingKey parseAnyQualifier(String key) {
    if (key.startsWith(USERS) && key.length() > USERS.length()) {
      return new SettingKey(key, Setting.USERS, key.substring(USERS.length()));
    }
    if (key.startsWith(OLD_PASSWORDS) && key.length() > OLD_PASSWORDS.length()) {
      return new SettingKey(key, Setting.OLD_PASSWORDS, key.substring(OLD_PASSWORDS.length()));
    }
    if (key.startsWith(RIGHTS)) {
      return parseNamed(RIGHTS, key);
    }
    if (key.startsWith(ROLES)) {
      return parseNamed(ROLES, key);
    }
    if (key.startsWith(FORWARD)) {
      return parseNamed(FORWARD, key);
    }
    if (key.startsWith(IO_MANAGER)) {
      return parseNamed(IO_MANAGER, key);
    }
    if (key.startsWith(LISTENER)) {
      return parseNamed(LISTENER, key);
    }
    if (key.startsWith(DESTINATION)) {
      return parseForPattern(key);
    }
    Setting setting = find(key);
    if (setting == null) {
      throw unknown(key, ActiveMqOptions.nearMiss(key).orElseGet(() -> nearestToPlain(key)));
    }
    return new SettingKey(setting.key(), setting, "");
  }

  private static SettingKey parseNamed(String prefix, String key) {
    int lastDot = key.lastIndexOf('.');
    String general = prefix + "NAME" + key.substring(lastDot);
    Setting setting = find(general);
    if (setting == null || lastDot <= prefix.length()) {
      throw unknown(key, nearest(general, false).key());
    }
    return new SettingKey(key, setting, key.substring(prefix.length(), lastDot));
  }

  private static SettingKey parseForPattern(String key) {
    int lastDot = key.lastIndexOf('.');
    String last = key.substring(lastDot + 1);
    if (lastDot <= DESTINATION.length()) {
      throw unknown(key, DESTINATION + "PATTERN." + nearest(last, true).key());
    }
    Setting setting = find(last);
    if (setting == null) {
      throw unknown(key, key.substring(0, lastDot + 1) + nearest(last, true).key());
    }
    if (setting.scope() != Setting.Scope.DESTINATION) {
      throw new IllegalArgumentException(
          "Setting %s cannot be given for a destination. Use the plain key '%s'."
              .formatted(Printable.quote(key), setting.key()));
    }
    String pattern = key.substring(DESTINATION.length(), lastDot);
    try {
      return new SettingKey(key, setting, DestinationPattern.ofSetting(pattern).toString());
    } catch (IllegalArgumentException e) {
      throw Assignment.invalid("Setting", key, e);
    }
  }

  private static @Nullable Setting find(String key) {
    String standard =
        switch (key) {
          case "clientID" -> Setting.CLIENT_ID.key();
          case "userName" -> Setting.USER.key();
          default -> key;
        };
    return Stream.of(Setting.values())
        .filter(row -> row.key().equals(standard))
        .findAny()
        .orElse(null);
  }

  static IllegalArgumentException unknown(String key, String nearest) {
    return new IllegalArgumentException(
        "Unknown setting %s. The nearest known one is %s."
            .formatted(
                Secrets.quoteKey(key),
                key.startsWith(DESTINATION)
                    ? Secrets.quoteKey(nearest)
                    : Printable.quote(nearest)));
  }

  /** Allows for a prefix, as in {@code spillway.persistent} or {@code user.alice}. */
  private static String nearestToPlain(String key) {
    String last = key.substring(key.lastIndexOf('.') + 1);
    if (find(last) != null) {
      return last;
    }
    if (key.startsWith("user.")) {
      return Setting.USERS.key();
    }
    if (key.startsWith("cluster.")) {
      return nearest(key, false).key();
    }
    return key.equalsIgnoreCase("username") ? Setting.USER.key() : nearest(last, false).key();
  }

  private static Setting nearest(String key, boolean forDestination) {
    String wanted = key.substring(0, Math.min(key.length(), MAX_COMPARED)).toLowerCase(Locale.ROOT);
    Setting nearest = Setting.HIGH_WATERMARK;
    double least = Double.MAX_VALUE;
    for (Setting setting : Setting.values()) {
      String known = setting.key().toLowerCase(Locale.ROOT);
      // Relative to the length, or short keys would be near everything.
      double distance =
          (double) Spelling.editDistance(wanted, known) / Math.max(wanted.length(), known.length());
      if (distance < least && (!forDestination || setting.scope() == Setting.Scope.DESTINATION)) {
        nearest = setting;
        least = distance;
      }
    }
    return nearest;
  }
}
