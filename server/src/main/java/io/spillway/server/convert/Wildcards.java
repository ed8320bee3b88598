package io.spillway.server.convert;

import io.spillway.config.DestinationPattern;
import io.spillway.config.Printable;
import io.spillway.config.Setting;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How a broker writes patterns of destinations. */
record Wildcards(String delimiter, String anyWords, String oneWord, boolean classic) {
  static final Wildcards CLASSIC = new Wildcards(".", ">", "*", true);
  static final Wildcards ARTEMIS = new Wildcards(".", "#", "*", false);
  static final DestinationPattern ALL = DestinationPattern.of(">");

  /** Throws {@link IllegalArgumentException} if no pattern of Spillway's matches the same names. */
  DestinationPattern translate(String pattern) {
    if (pattern.equals(anyWords)) {
      return ALL;
    }
    if (!delimiter.equals(".") && (pattern.contains(anyWords) || pattern.contains(oneWord))) {
      throw refusal(pattern, "Spillway separates words only by dots");
    }
    if (classic && pattern.matches("(?s)(.*\\.)?>\\..*")) {
      throw refusal(pattern, "it has words after a >");
    }
    return DestinationPattern.of(
        Stream.of(pattern.split("\\.", -1))
            .map(word -> translateWord(word, pattern))
            .collect(Collectors.joining(".")));
  }

  private String translateWord(String word, String pattern) {
    if (word.equals(anyWords) || word.equals(oneWord)) {
      return word.equals(anyWords) ? ">" : "*";
    }
    if (!classic && (word.contains(anyWords) || word.contains(oneWord))) {
      throw refusal(pattern, "a wildcard must be a whole word");
    }
    requirePlain(word, pattern);
    return word;
  }

  /** Returns the name of one destination, if a list in a setting can hold it. */
  static String literal(String name) {
    requirePlain(name, name);
    Conversion.check(Setting.QUEUES.key(), "q, " + name);
    return name;
  }

  private static void requirePlain(String part, String whole) {
    if (DestinationPattern.isWildcard(part) || part.matches("(?s).*([,{}]|://).*")) {
      throw refusal(whole, "it would be read as a wildcard, a list or a template");
    }
  }

  private static IllegalArgumentException refusal(String text, String why) {
    return new IllegalArgumentException(
        Printable.quote(text) + " cannot be written in a setting, since " + why + ".");
  }
}
