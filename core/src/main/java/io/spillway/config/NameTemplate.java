package io.spillway.config;

import org.jspecify.annotations.Nullable;

/** A destination's name in a setting, in which {@code {queue}} may stand for another's name. */
public record NameTemplate(String text) {
  private static final String PLACEHOLDER = "{queue}";

  /**
   * Checks the braces in a setting's value.
   *
   * @throws IllegalArgumentException unless there are none, or just one {@code {queue}}
   */
  static NameTemplate parse(String text) {
    var template = new NameTemplate(text);
    if (template.expand("").matches("(?s).*[{}].*")) {
      throw new IllegalArgumentException("A name may have one {queue}, and no other braces.");
    }
    return template;
  }

  /** Tells whether it is an ordinary name, with no placeholder. */
  public boolean isFixed() {
    return !text.contains(PLACEHOLDER);
  }

  /** Returns the name with the placeholder, if there is one, replaced. */
  public String expand(String source) {
    int at = text.indexOf(PLACEHOLDER);
    return at < 0
        ? text
        : text.substring(0, at) + source + text.substring(at + PLACEHOLDER.length());
  }

  /** Returns the text from which {@link #expand} makes a name; null if there is none. */
  @Nullable String sourceOf(String name) {
    int at = text.indexOf(PLACEHOLDER);
    int length = name.length() - text.length() + PLACEHOLDER.length();
    if (at < 0 || length <= 0) {
      return null;
    }
    String source = name.substring(at, at + length);
    return expand(source).equals(name) ? source : null;
  }

  /** Tells whether the placeholder, if there is one, shares its word with nothing else. */
  boolean replacesWholeWords() {
    return isFixed() || ("." + text + ".").contains("." + PLACEHOLDER + ".");
  }
}
