package io.spillway.config;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the {@code key=value&key=value} parts of one broker URL, from left to right. After a
 * password, errors do not show unrecognised text, since that may be the rest of the password.
 */
final class UrlQuery {
  /** Artemis also takes a semicolon between options. One that no key follows is part of a value. */
  private static final Pattern SEPARATOR = Pattern.compile("&|;(?=\\s*+(?:[\\w.*>#-]++\\s*+=|$))");

  /** What looks like another option within a value, after a separator that is none. */
  private static final Pattern INNER_OPTION = Pattern.compile("[,?\\s]([\\w.-]++)\\s*+=");

  private static final Pattern INNER_URL = Pattern.compile(",\\s*+(tcp|ssl)://");
  private static final Pattern LONE_PERCENT = Pattern.compile("%(?!\\p{XDigit}{2})");
  private static final String BROKER = "broker.";

  private boolean afterPassword;

  UrlQuery(String wholeUrl) {
    // In user:pass?word@host, the query itself is part of a password.
    afterPassword = wholeUrl.contains("?") && wholeUrl.lastIndexOf('@') > wholeUrl.indexOf('?');
  }

  /** Reads the options after the first question mark of a part of the URL, if it has one. */
  Settings read(String part) {
    Settings settings = Settings.none();
    String query = part.contains("?") ? part.substring(part.indexOf('?') + 1) : "";
    for (String option : SEPARATOR.split(query, -1)) {
      for (String each : splitAtCommas(option.strip())) {
        settings = each.isEmpty() ? settings : with(settings, each);
      }
    }
    return settings;
  }

  /** Many samples for Classic have {@code broker.persistent=false,useShutdownHook=false}. */
  private static String[] splitAtCommas(String option) {
    if (!option.startsWith(BROKER)) {
      return new String[] {option};
    }
    String[] options = option.split(",\\s*+(?=[\\w.]++=)", -1);
    for (int i = 1; i < options.length; i++) {
      String key = options[i].substring(0, options[i].indexOf('='));
      options[i] = Settings.isKey(BROKER + key) ? BROKER + options[i] : options[i];
    }
    return options;
  }

  private Settings with(Settings settings, String option) {
    int equals = option.indexOf('=');
    String rawKey = equals < 0 ? option : option.substring(0, equals).strip();
    // As in users.ann:password, which may end in '='.
    if (equals < 0 || (rawKey.startsWith("users.") && rawKey.matches("(?s).*[:\\s].*"))) {
      throw new IllegalArgumentException(
          nameOf(rawKey)
              + " in the broker URL has no value: expected key=value. Write '&' within a value as %26.");
    }
    String key = decode(rawKey, rawKey);
    if (afterPassword && !Settings.isKey(key)) {
      throw new IllegalArgumentException(
          nameOf(key)
              + " in the broker URL is unknown. Check its spelling, and within a password write '&'"
              + " as %26 and ';' as %3B."
              + Spelling.nearest(ActiveMqOptions.withoutPrefix(key), Spelling.knownKeys())
                  .map(known -> " The nearest known one is '" + known + "'.")
                  .orElse(""));
    }
    String value = option.substring(equals + 1).strip();
    Settings more = settings.with(key, decode(value, key));
    refuseInnerOption(key, value);
    afterPassword |= Secrets.isPasswordKey(key) || Secrets.holdsPassword(value);
    return more;
  }

  private static void refuseInnerOption(String key, String value) {
    if (INNER_URL.matcher(value).find() && !key.equals("priorityURIs")) {
      throw new IllegalArgumentException(
          "The value of %s in the broker URL holds another URL. Write a list as failover:(URL,URL)."
              .formatted(Secrets.quoteKey(key)));
    }
    Matcher inner = INNER_OPTION.matcher(value);
    while (inner.find()) {
      if (Settings.isKey(inner.group(1))) {
        throw new IllegalArgumentException(
            "The value of %s in the broker URL holds another option. Separate options with '&', or write '=' as %%3D."
                .formatted(Secrets.quoteKey(key)));
      }
    }
  }

  private String nameOf(String key) {
    if (afterPassword) {
      return "An option after a password";
    }
    return "Option " + Secrets.quoteKey(key.startsWith("users.") ? "users.NAME" : key);
  }

  /** Decodes {@code %XX}. A {@code +}, or a {@code %} without two hex digits, stays as it is. */
  private String decode(String text, String key) {
    if (text.indexOf('%') < 0) {
      return text;
    }
    String strict = LONE_PERCENT.matcher(text).replaceAll("%25").replace("+", "%2B");
    String decoded = URLDecoder.decode(strict, StandardCharsets.UTF_8);
    if (decoded.indexOf('\uFFFD') >= 0) {
      throw new IllegalArgumentException(
          nameOf(key) + " in the broker URL has a %XX that is not UTF-8. Write '%' itself as %25.");
    }
    return decoded;
  }
}
