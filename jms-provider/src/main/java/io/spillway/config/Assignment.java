package io.spillway.config;

/** One checked {@code key=value}: the value as it was written, and as its type reads it. */
record Assignment(SettingKey key, String text, Object value) {
  static Assignment parse(String keyText, String valueText) {
    SettingKey key = SettingKey.parse(keyText.strip());
    Setting setting = key.setting();
    String text = setting.isSecret() ? valueText : valueText.strip();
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

  Setting setting() {
    return key.setting();
  }

  @Override
  public String toString() {
    return key.text() + "=" + (setting().isSecret() ? "***" : text);
  }
}
