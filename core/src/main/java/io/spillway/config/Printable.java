package io.spillway.config;

import java.util.HexFormat;

/** Makes a user's text safe to show in an error or a log line. */
public final class Printable {
  /** The most characters that are shown of one text. */
  static final int MAX_SHOWN = 200;

  private Printable() {}

  /** The text in single quotes, on one line, with invisible characters escaped, cut if long. */
  public static String quote(String text) {
    int end = Math.min(text.length(), MAX_SHOWN);
    if (end < text.length() && Character.isSurrogatePair(text.charAt(end - 1), text.charAt(end))) {
      end++;
    }
    String rest = end < text.length() ? "...' (" + text.length() + " characters)" : "'";
    return "'" + escape(text.substring(0, end)) + rest;
  }

  /** Returns the whole of a text, with what is invisible or could act on a terminal spelt out. */
  public static String escape(String text) {
    StringBuilder out = new StringBuilder();
    text.codePoints().forEach(codePoint -> append(out, codePoint));
    return out.toString();
  }

  private static void append(StringBuilder out, int codePoint) {
    switch (codePoint) {
      case '\n' -> out.append("\\n");
      case '\r' -> out.append("\\r");
      case '\t' -> out.append("\\t");
      default -> {
        if (isInvisible(codePoint)) {
          for (char unit : Character.toChars(codePoint)) {
            out.append("\\u").append(HexFormat.of().toHexDigits(unit));
          }
        } else {
          out.appendCodePoint(codePoint);
        }
      }
    }
  }

  private static boolean isInvisible(int codePoint) {
    return switch (Character.getType(codePoint)) {
      case Character.CONTROL, Character.FORMAT, Character.SURROGATE -> true;
      case Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR -> true;
      case Character.SPACE_SEPARATOR -> codePoint != ' ';
      default -> false;
    };
  }
}
