package io.spillway.config;

import java.util.List;
import java.util.regex.Pattern;

/**
 * Finds what a writer did not mean as part of a value: quotes, a comment, a variable that nothing
 * expanded, or the traces of a backslash that {@link java.util.Properties} has taken for an escape.
 */
public final class WrittenText {
  /** A form of text that is probably a mistake, and what to tell its writer. */
  record Mistake(Pattern form, String cause) {
    Mistake(String form, String cause) {
      this(Pattern.compile(form, Pattern.DOTALL), cause);
    }
  }

  private static final String QUOTE = "[\"'`\\u2018-\\u201E\\u00AB\\u00BB]";
  private static final Pattern QUOTED = Pattern.compile("^" + QUOTE + ".*" + QUOTE + "[,;]?$");
  private static final String BACKSLASHES =
      " In a properties file, write each backslash twice, or use /.";

  private static final Mistake VARIABLE =
      new Mistake("\\$\\{[^}$]*+}", "Its value has a ${...} variable that nothing has expanded.");

  private static final List<Mistake> MISTAKES =
      List.of(
          new Mistake(QUOTED.pattern(), "Its value is in quotes. Leave them out."),
          new Mistake(
              "\\p{Cntrl}",
              "Its value has a tab, a line break or another control character." + BACKSLASHES),
          // "worker #1" is a name, and a '#' after a comma is a wildcard.
          new Mistake(
              "[^,\\s]\\s++#(?!\\d)|(^|\\s)(#|;|!|//)\\s++[^,\\s]",
              "Its value seems to end in a comment. Put that on a line of its own."),
          VARIABLE,
          new Mistake(
              "^[^\\s=?,]++\\s++=\\s",
              "Its value seems to hold the next line too, as after a backslash." + BACKSLASHES));

  private static final List<Mistake> MISTAKES_IN_SELECTORS =
      List.of(
          new Mistake("^(\"[^\"]*\"|'[^']*')$", "Its value is in quotes. Leave them out."),
          VARIABLE);

  private static final List<Mistake> MISTAKES_IN_PATHS =
      List.of(
          new Mistake(
              "^[A-Za-z]:[^\\\\/]",
              "Its path has lost the backslash after the drive." + BACKSLASHES),
          new Mistake(
              "^(\\$[A-Z_]++|%\\w++%|~[^\\\\/]++)([\\\\/]|$)",
              "Its path starts with a variable that nothing has expanded. Write it out, or use ~/."));

  private WrittenText() {}

  static boolean isQuoted(String text) {
    return QUOTED.matcher(text).matches();
  }

  /**
   * Checks a value that is not a password.
   *
   * @throws IllegalArgumentException with the cause, and without the value
   */
  public static void check(String value) {
    refuse(MISTAKES, value);
  }

  /** A selector has its own syntax, in which {@code a = b} is no second setting. */
  static void checkSelector(String selector) {
    refuse(MISTAKES_IN_SELECTORS, selector);
  }

  static void checkPath(String path) {
    refuse(MISTAKES_IN_PATHS, path);
  }

  private static void refuse(List<Mistake> mistakes, String value) {
    for (Mistake mistake : mistakes) {
      if (mistake.form().matcher(value).find()) {
        throw new IllegalArgumentException(mistake.cause());
      }
    }
  }
}
