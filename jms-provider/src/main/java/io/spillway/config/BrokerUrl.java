package io.spillway.config;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Locale;

/**
 * A URL of the form {@code vm://NAME?key=value&key=value}. It is read more leniently than {@link
 * java.net.URI} would, so that a file path or a destination pattern can be written as it is.
 */
public record BrokerUrl(String scheme, String name, Settings settings) {
  /** The longest URL, in characters. */
  static final int MAX_LENGTH = 65_536;

  /** The longest broker name. It is the default name of the data directory. */
  static final int MAX_NAME_LENGTH = 100;

  private static final String EMBEDDED = "vm";
  private static final String PREFIX = "vm://";

  /**
   * Reads a URL and checks each of its settings.
   *
   * @throws IllegalArgumentException with a message that holds no password
   */
  public static BrokerUrl parse(String text) {
    if (text.length() > MAX_LENGTH) {
      throw new IllegalArgumentException(
          "The broker URL has %d characters, and the limit is %d."
              .formatted(text.length(), MAX_LENGTH));
    }
    String url = text.strip();
    int question = url.indexOf('?');
    String name = nameIn(url, question < 0 ? url.length() : question);
    Settings settings = question < 0 ? Settings.none() : parseQuery(url.substring(question + 1));
    return new BrokerUrl(EMBEDDED, name, settings);
  }

  private static String nameIn(String url, int end) {
    if (!url.regionMatches(true, 0, PREFIX, 0, PREFIX.length())) {
      throw wrongScheme(url);
    }
    String name = url.substring(PREFIX.length(), end).strip();
    if (name.endsWith("/")) {
      name = name.substring(0, name.length() - 1);
    }
    if (!isName(name)) {
      throw new IllegalArgumentException(
          ("Broker URL %s has no valid broker name: expected 1 to %d letters, digits, '-', '_' or"
                  + " '.', not starting with '.'. Settings, the user and password too, follow a '?'.")
              .formatted(withoutSecrets(url), MAX_NAME_LENGTH));
    }
    return name;
  }

  private static boolean isName(String name) {
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      if (!Character.isLetterOrDigit(c) && "-_.".indexOf(c) < 0) {
        return false;
      }
    }
    return !name.isEmpty() && name.length() <= MAX_NAME_LENGTH && !name.startsWith(".");
  }

  private static IllegalArgumentException wrongScheme(String url) {
    String scheme = url.substring(0, Math.max(0, url.indexOf(':')));
    String problem =
        switch (scheme.toLowerCase(Locale.ROOT)) {
          case "tcp", "ssl", "failover", "(tcp", "(ssl" ->
              "needs a network transport, and this build has only the embedded one";
          default -> "is malformed";
        };
    return new IllegalArgumentException(
        "Broker URL %s %s: expected vm://NAME or vm://NAME?key=value&key=value."
            .formatted(withoutSecrets(url), problem));
  }

  /** Stops where a password might start: at {@code user:password@}, or at a misplaced {@code =}. */
  private static String withoutSecrets(String url) {
    int end = url.indexOf('=') < 0 ? url.length() : url.indexOf('=') + 1;
    if (url.indexOf('@') >= 0) {
      end = Math.min(end, url.indexOf(':') + 1);
    }
    return Printable.quote(end < url.length() ? url.substring(0, end) + "..." : url);
  }

  private static Settings parseQuery(String query) {
    Settings settings = Settings.none();
    boolean afterPassword = false;
    for (String option : query.split("&", -1)) {
      if (option.isBlank()) {
        continue;
      }
      SettingKey key = keyOf(option, afterPassword);
      String value = option.substring(option.indexOf('=') + 1).strip();
      settings = settings.with(key.text(), decode(value, key.text()));
      afterPassword = key.setting().isSecret();
    }
    return settings;
  }

  private static SettingKey keyOf(String option, boolean afterPassword) {
    int equals = option.indexOf('=');
    if (equals >= 0) {
      String key = option.substring(0, equals).strip();
      return SettingKey.parse(decode(key, key));
    }
    // What follows a password may be the rest of it, and so may what follows a ':' or a space.
    throw new IllegalArgumentException(
        "%s in the broker URL has no value: expected key=value. Write '&' within a value as %%26."
            .formatted(
                afterPassword
                    ? "The option after a password"
                    : "Option " + Printable.quote(option.strip().split("[: ]", 2)[0])));
  }

  /** Decodes {@code %XX}. A {@code +}, or a {@code %} without two hex digits, stays as it is. */
  private static String decode(String text, String key) {
    if (text.indexOf('%') < 0) {
      return text;
    }
    StringBuilder strict = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '+' || (c == '%' && !isHexPair(text, i + 1))) {
        strict.append('%').append(HexFormat.of().toHexDigits((byte) c));
      } else {
        strict.append(c);
      }
    }
    String decoded = URLDecoder.decode(strict.toString(), StandardCharsets.UTF_8);
    if (decoded.indexOf('\uFFFD') >= 0) {
      throw new IllegalArgumentException(
          "Setting %s in the broker URL has a %%XX that is not UTF-8. Write '%%' itself as %%25."
              .formatted(Printable.quote(key)));
    }
    return decoded;
  }

  private static boolean isHexPair(String text, int at) {
    return at + 1 < text.length()
        && HexFormat.isHexDigit(text.charAt(at))
        && HexFormat.isHexDigit(text.charAt(at + 1));
  }

  /** For people to read: passwords are hidden, and nothing is percent-encoded. */
  @Override
  public String toString() {
    String query = settings.toString();
    return scheme + "://" + name + (query.isEmpty() ? "" : "?" + query);
  }
}
