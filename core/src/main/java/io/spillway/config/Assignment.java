package io.spillway.config;

import java.util.function.IntPredicate;
import java.util.regex.Pattern;

/**
 * One checked {@code key=value}: the value as it was written, and as its type reads it.
 *
 * @param implied whether it is a default of ActiveMQ's, which any given value overrides
 */
record Assignment(SettingKey key, String text, Object value, boolean implied) {
  /** How Artemis writes a password that its codec is to decode. */
  private static final Pattern MASKED = Pattern.compile("ENC\\(.+\\)");

  /** As a user's password, the variable's name would let in anyone who can guess it. */
  private static final Pattern VARIABLE = Pattern.compile("\\$[A-Z_]++|\\$\\{.+}|%[A-Z_]++%");

  static Assignment parse(String keyText, String valueText) {
    SettingKey key = SettingKey.parse(trim(keyText));
    Setting setting = key.setting();
    String text = setting.isSecret() ? valueText : trim(valueText);
    Object value;
    try {
      refuseMisreadText(setting, text);
      value = setting.type().parse(text);
    } catch (IllegalArgumentException e) {
      throw invalid("Setting", key.text(), e);
    }
    if (value == null) {
      throw new IllegalArgumentException(
          "Setting %s cannot be %s: expected %s."
              .formatted(
                  Printable.quote(key.text()),
                  setting.isSecret() ? "what was given" : Secrets.quoteValue(text),
                  setting.expected()
                      + (Units.mayMeanThousands(text) ? ", with no dot for thousands" : "")));
    }
    return new Assignment(key, text, value, false);
  }

  /** Adds the name of a setting or option to the reason why its value was refused. */
  static IllegalArgumentException invalid(String kind, String key, IllegalArgumentException cause) {
    return new IllegalArgumentException(
        kind + " " + Printable.quote(key) + " is invalid. " + cause.getMessage(), cause);
  }

  static Assignment implied(Setting setting, String text) {
    Assignment given = parse(setting.key(), text);
    return new Assignment(given.key, text, given.value, true);
  }

  private static void refuseMisreadText(Setting setting, String text) {
    if (setting.isSecret()) {
      if (MASKED.matcher(text).matches()) {
        throw new IllegalArgumentException("It is masked with ENC(). Give the password itself.");
      }
      if (text.startsWith("${file:") && text.endsWith("}")) {
        throw new IllegalArgumentException(
            "Only a server reads a password from ${file:PATH}. Give the password itself.");
      }
      if (setting.isNamed() && VARIABLE.matcher(text).matches()) {
        throw new IllegalArgumentException(
            "It is a variable that nothing has expanded. Give the password itself, or its hash.");
      }
      return;
    }
    if (setting == Setting.FORWARD_SELECTOR) {
      WrittenText.checkSelector(text);
      return;
    }
    WrittenText.check(text);
    if (setting.isPath()) {
      WrittenText.checkPath(text);
    }
    if (Secrets.holdsPassword(text)) {
      throw new IllegalArgumentException(
          "Its value holds a password's key too. Separate settings with '&', or with line breaks.");
    }
  }

  /** Also removes no-break spaces, which come with text from a web page and would change a path. */
  static String trim(String text) {
    return trim(text, letter -> Character.isWhitespace(letter) || Character.isSpaceChar(letter));
  }

  static String trim(String text, IntPredicate isSpace) {
    int from = 0;
    int to = text.length();
    while (from < to && isSpace.test(text.charAt(from))) {
      from++;
    }
    while (from < to && isSpace.test(text.charAt(to - 1))) {
      to--;
    }
    return text.substring(from, to);
  }

  Setting setting() {
    return key.setting();
  }

  @Override
  public String toString() {
    return key.text() + "=" + (setting().isSecret() ? "***" : text);
  }
}
