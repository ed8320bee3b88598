package io.spillway.config;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** The {@code key=value&key=value} part of a broker URL. */
final class UrlQuery {
  private static final Pattern SEMICOLON = Pattern.compile(";(?=([\\w.-]++)=)");

  private UrlQuery() {}

  /** Reads the options after the first question mark of a URL, if it has one. */
  static Settings of(String url) {
    Settings settings = Settings.none();
    String query = url.contains("?") ? url.substring(url.indexOf('?') + 1) : "";
    boolean afterPassword = false;
    for (String option : optionsIn(query)) {
      if (option.isBlank()) {
        continue;
      }
      String key = keyOf(option, afterPassword);
      String value = option.substring(option.indexOf('=') + 1).strip();
      settings = settings.with(key, decode(value, key));
      afterPassword = key.startsWith("users.") || key.toLowerCase(Locale.ROOT).contains("password");
    }
    return settings;
  }

  /** Artemis also takes a semicolon between options. One that no key follows is part of a value. */
  private static List<String> optionsIn(String query) {
    return List.of(
        SEMICOLON
            .matcher(query)
            .replaceAll(found -> Settings.isKey(found.group(1)) ? "&" : ";")
            .split("&", -1));
  }

  private static String keyOf(String option, boolean afterPassword) {
    int equals = option.indexOf('=');
    if (equals >= 0) {
      String key = option.substring(0, equals).strip();
      return decode(key, key);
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
}
