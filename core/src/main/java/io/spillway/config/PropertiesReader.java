package io.spillway.config;

import io.spillway.config.WrittenText.Mistake;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the text of a {@code .properties} file strictly. {@link java.util.Properties} gives every
 * line some meaning, often not the writer's: it drops the backslashes of a Windows path, and joins
 * the next line to it. This reader refuses such a line instead. Its errors give the line's number
 * and the cause, and never show a value, which may be a password.
 */
public final class PropertiesReader {
  /**
   * One key and its value, with escapes resolved and the spaces around each removed.
   *
   * @param line the number of its first line, from 1
   * @param lastLine the number of its last line, which is greater if it is continued
   */
  public record Entry(int line, int lastLine, String key, String value) {
    @Override
    public String toString() {
      return "Line " + line + ": " + Printable.quote(key);
    }
  }

  private static final String BACKSLASH_REMEDY =
      " Write each backslash twice (\\\\), or use / in a path.";

  private static final String SINGLE_BACKSLASH =
      "It has a single backslash, which would be lost." + BACKSLASH_REMEDY;

  /** A backslash before a letter is no escape here: see {@code C:\temp}. */
  private static final Pattern ESCAPE_IN_A_KEY = Pattern.compile("\\\\[\\\\:=#! ]");

  /**
   * What {@link java.util.Properties#store} escapes, and other characters only where this reader
   * would refuse them bare. Anywhere else the backslash may be part of a password.
   */
  private static final Pattern ESCAPE_IN_A_VALUE =
      Pattern.compile(
          "\\\\([\\\\:=#!]|\\$(?=\\{))|^\\\\[ ;\"'`\\u2018-\\u201E\\u00AB]|(?<=[ \\t])\\\\;");

  private static final List<Mistake> IN_ANY_LINE =
      List.of(
          new Mistake("\\x00", "It has NUL bytes, as a file in UTF-16 does. Save it as UTF-8."),
          new Mistake(
              "[\\x0B\\x85\\u2028\\u2029]",
              "It has a line break other than LF or CR, which would hide the text after it."));

  private static final List<Mistake> AT_THE_START =
      List.of(
          new Mistake("^\\[", "This file has no [sections]. Remove the line."),
          new Mistake("^(;|//|/\\*|<!--|(?i:rem) )", "A comment must start with '#'."),
          new Mistake(
              "^(?i:export|set)[ \\t]+[^=: \\t]",
              "This is not a shell script. Remove the 'export' or 'set' before the key."),
          new Mistake("^[=:]", "It has no key. Expected KEY = VALUE."));

  /** These see the text from the end of the key, separator included. */
  private static final List<Mistake> AFTER_THE_KEY =
      List.of(
          new Mistake("^$", "It has no '='. Expected KEY = VALUE, or a comment after '#'."),
          new Mistake(
              "^[ \\t]++(?![=:])(?![^ \\t=:]+(://[^ \\t]*)?$)",
              "Its first word is not followed by '='. Expected KEY = VALUE, with a backslash"
                  + " before any space in the key, or a comment after '#'."),
          new Mistake(
              "^:[^ \\t=/?][^=/?]*=",
              "Its key could end at the ':' or at the '='. Write a colon in a key as \\:."),
          new Mistake(
              "^[ \\t]*+([=:]=|=>[ \\t]+[^, \\t])",
              "Its key is followed by '==', ':=' or '=>'. Use one '=', with a space after it."));

  private static final List<Mistake> IN_A_VALUE =
      List.of(
          new Mistake("^[A-Za-z]:\\\\[^\\\\]", SINGLE_BACKSLASH),
          // A '#' alone, or after a comma, is a wildcard in a list of patterns.
          new Mistake(
              "[^, \\t][ \\t]+#|(^|[ \\t])(#|!|;|//)[ \\t]+[^, \\t]|[ \\t];\\p{L}",
              "Its value seems to end in a comment. Put that on a line of its own, or put a"
                  + " backslash before a '#', '!' or ';' that is part of the value."),
          new Mistake(
              "^[\"'`\\u2018-\\u201E\\u00AB].*[\"'`\\u2018-\\u201E\\u00BB][,;]?$",
              "Its value is in quotes. Leave them out, or put a backslash before the first if they"
                  + " are part of the value."),
          // The server reads a password from the file that ${file:PATH} names.
          new Mistake(
              "(?<!\\\\)(?!^\\$\\{file\\\\?:[^${}]*+}$)\\$\\{[^}]*+}",
              "Its value has a ${...} variable, and none are expanded. Give the value itself, or"
                  + " write \\$ for a dollar sign."),
          new Mistake(
              "[^&?;, \\t][;,]?[ \\t]++[\\w.*>#-]++[ \\t]*+=",
              "It seems to hold two settings. Put each on a line of its own, or write \\= for an"
                  + " equals sign that is part of the value."));

  /** Invisible or space-like characters, except the zero-width joiners that some scripts need. */
  private static final Pattern INVISIBLE =
      Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zs}&&[^ \\t\\u200C\\u200D]]");

  /** Also no-break spaces, and the byte order mark of a file that was appended to another. */
  private static final Pattern BLANK = Pattern.compile("[\\h\\f\\u200B\\uFEFF]");

  private static final Pattern LIKE_AN_ENTRY = Pattern.compile("[^ \\t=:]++[ \\t]*+(=|:[ \\t])");
  private static final Pattern KEY_OF_EQUATIONS =
      Pattern.compile("forward\\..+\\.selector|cluster\\.members");
  private static final Pattern UNICODE_ESCAPE = Pattern.compile("u\\p{XDigit}{4}");

  private final List<String> lines;
  private final Predicate<String> wanted;

  /** How many lines have been read, which is also the number of the current one. */
  private int lineNumber;

  private PropertiesReader(String text, Predicate<String> wanted) {
    this.lines = text.lines().toList();
    this.wanted = wanted;
  }

  /**
   * Returns the entries in the order of their lines. A key appears twice only with the same value.
   *
   * @throws IllegalArgumentException for the first line that is ambiguous
   */
  public static List<Entry> read(String text) {
    return read(text, key -> true);
  }

  /**
   * As {@link #read(String)}, for a file that is shared with other software. An entry whose key is
   * not wanted is left out, and its value is not checked.
   */
  public static List<Entry> read(String text, Predicate<String> wanted) {
    return new PropertiesReader(text, wanted).entries();
  }

  private List<Entry> entries() {
    List<Entry> entries = new ArrayList<>();
    Map<String, Entry> byKey = new HashMap<>();
    while (lineNumber < lines.size()) {
      String line = nextLine();
      if (isBlankOrComment(line)) {
        continue;
      }
      int first = lineNumber;
      refuse(AT_THE_START, line);
      String whole = withContinuations(line);
      int keyEnd = endOfKey(whole);
      String key = unescape(whole.substring(0, keyEnd), ESCAPE_IN_A_KEY);
      if (wanted.test(key)) {
        var entry = new Entry(first, lineNumber, key, value(key, whole.substring(keyEnd)));
        Entry earlier = byKey.putIfAbsent(key, entry);
        if (earlier != null && !earlier.value().equals(entry.value())) {
          throw refusal(
              "%s already has another value on line %d. Remove one of the two."
                  .formatted(Printable.quote(key), earlier.line()));
        }
        entries.add(entry);
      }
    }
    return entries;
  }

  private String nextLine() {
    String line = lines.get(lineNumber++);
    refuse(IN_ANY_LINE, line);
    return trim(line);
  }

  private static boolean isBlankOrComment(String line) {
    return line.isEmpty() || line.startsWith("#") || line.startsWith("!");
  }

  private String withContinuations(String first) {
    var whole = new StringBuilder();
    String line = first;
    while (endsInBackslash(line)) {
      line = line.substring(0, line.length() - 1);
      if (!isMeantToContinue(trim(line))) {
        throw refusal(
            "It ends in a backslash, which would join the next line to it."
                + BACKSLASH_REMEDY
                + " To continue a list, break it after a comma.");
      }
      whole.append(line);
      line = nextLine();
    }
    return whole.append(line).toString();
  }

  private static boolean endsInBackslash(String line) {
    int run = 0;
    while (run < line.length() && line.charAt(line.length() - 1 - run) == '\\') {
      run++;
    }
    return run % 2 == 1;
  }

  /** Tells a list or URL that is broken between its parts from a path that ends in a backslash. */
  private boolean isMeantToContinue(String before) {
    if (lineNumber == lines.size() || !lines.get(lineNumber - 1).endsWith("\\")) {
      return false;
    }
    String next = trim(lines.get(lineNumber));
    if (before.isEmpty() || isBlankOrComment(next)) {
      return false;
    }
    char last = before.charAt(before.length() - 1);
    if (",&?)".indexOf(next.charAt(0)) >= 0) {
      return true;
    }
    if (LIKE_AN_ENTRY.matcher(next).lookingAt()) {
      // A URL's option looks like an entry too. It continues this line only if it is indented.
      return "&?;".indexOf(last) >= 0 && isBlank(lines.get(lineNumber).charAt(0));
    }
    return ",&?;(=".indexOf(last) >= 0;
  }

  private static int endOfKey(String line) {
    int at = 0;
    while (at < line.length() && "=:".indexOf(line.charAt(at)) < 0 && !isBlank(line.charAt(at))) {
      at += line.charAt(at) == '\\' ? 2 : 1;
    }
    return Math.min(at, line.length());
  }

  private String value(String key, String afterKey) {
    refuse(AFTER_THE_KEY, BLANK.matcher(afterKey).replaceAll(" "));
    String rest = trim(afterKey);
    String value = rest.startsWith("=") || rest.startsWith(":") ? trim(rest.substring(1)) : rest;
    // A selector, or a list of members, looks like several settings, and has checks of its own.
    if (!KEY_OF_EQUATIONS.matcher(key).matches()) {
      refuse(IN_A_VALUE, value);
    }
    return unescape(value, ESCAPE_IN_A_VALUE);
  }

  private String unescape(String text, Pattern escapes) {
    Matcher invisible = INVISIBLE.matcher(text);
    if (invisible.find()) {
      throw refusal(
          "It has the invisible character U+%04X. Retype it."
              .formatted(invisible.group().codePointAt(0)));
    }
    Matcher escape = escapes.matcher(text).useTransparentBounds(true).useAnchoringBounds(false);
    var plain = new StringBuilder();
    int at = 0;
    while (at < text.length()) {
      char letter = text.charAt(at++);
      if (letter != '\\') {
        plain.append(letter);
      } else if (escape.region(at - 1, text.length()).lookingAt()) {
        plain.append(text.charAt(at++));
      } else if (UNICODE_ESCAPE.matcher(text).region(at, text.length()).lookingAt()) {
        plain.append((char) HexFormat.fromHexDigits(text, at + 1, at + 5));
        at += 5;
      } else {
        throw refusal(SINGLE_BACKSLASH);
      }
    }
    return plain.toString();
  }

  private static String trim(String text) {
    return Assignment.trim(text, letter -> isBlank((char) letter));
  }

  private static boolean isBlank(char letter) {
    return BLANK.matcher(String.valueOf(letter)).matches();
  }

  private void refuse(List<Mistake> mistakes, String text) {
    for (Mistake mistake : mistakes) {
      if (mistake.form().matcher(text).find()) {
        throw refusal(mistake.cause());
      }
    }
  }

  private IllegalArgumentException refusal(String cause) {
    return new IllegalArgumentException("Line " + lineNumber + ": " + cause);
  }
}
