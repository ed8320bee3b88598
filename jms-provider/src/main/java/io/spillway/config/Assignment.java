package io.spillway.config;

/** One checked {@code key=value}: the value as it was written, and as its type reads it. */
record Assignment(SettingKey key, String text, Object value) {
  static Assignment parse(String keyText, String valueText) {
    SettingKey key = SettingKey.parse(trim(keyText));
    Setting setting = key.setting();
    String text = setting.isSecret() ? valueText : trim(valueText);
    Object value = setting.type().parse(text);
    if (value == null) {
      throw new IllegalArgumentException(
          "Setting %s cannot be %s: expected %s."
              .formatted(
                  Printable.quote(key.text()),
                  setting.isSecret() ? "what was given" : Printable.quote(text),
                  setting.expected()));
    }
    return new Assignment(key, text, value);
  }

  /** No-break spaces go too. They come with text from a web page, and would change a path. */
  private static String trim(String text) {
    int from = 0;
    int to = text.length();
    while (from < to && isSpace(text.charAt(from))) {
      from++;
    }
    while (from < to && isSpace(text.charAt(to - 1))) {
      to--;
    }
    return text.substring(from, to);
  }

  private static boolean isSpace(char letter) {
    return Character.isWhitespace(letter) || Character.isSpaceChar(letter);
  }

  Setting setting() {
    return key.setting();
  }

  @Override
  public String toString() {
    return key.text() + "=" + (setting().isSecret() ? "***" : text);
  }
}
