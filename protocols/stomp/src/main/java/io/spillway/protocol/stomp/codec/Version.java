package io.spillway.protocol.stomp.codec;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A version of STOMP, and how it escapes the text of a header. */
public enum Version {
  V1_0("1.0"),
  V1_1("1.1"),
  V1_2("1.2");

  /** What an error lists for a client that accepts none of them. */
  public static final String ALL = "1.0,1.1,1.2";

  private static final char REPLACEMENT = 0xFFFD;

  private final String number;

  Version(String number) {
    this.number = number;
  }

  /** Returns the latest version in an {@code accept-version} header; null if it names none. */
  public static @Nullable Version negotiate(@Nullable String accepted) {
    if (accepted == null || accepted.isBlank()) {
      return V1_0;
    }
    List<String> numbers = Stream.of(accepted.split(",", -1)).map(String::strip).toList();
    return Stream.of(V1_2, V1_1, V1_0)
        .filter(version -> numbers.contains(version.number))
        .findFirst()
        .orElse(null);
  }

  public String number() {
    return number;
  }

  /** As in ActiveMQ Classic, a backslash that begins no escape stays as it is. */
  String unescape(String text) {
    if (this == V1_0 || text.indexOf('\\') < 0) {
      return text;
    }
    var plain = new StringBuilder(text.length());
    for (int at = 0; at < text.length(); at++) {
      char meant =
          text.charAt(at) == '\\' && at + 1 < text.length() ? meaningOf(text.charAt(at + 1)) : 0;
      plain.append(meant == 0 ? text.charAt(at) : meant);
      at += meant == 0 ? 0 : 1;
    }
    return plain.toString();
  }

  private char meaningOf(char escaped) {
    return switch (escaped) {
      case 'n' -> '\n';
      case 'c' -> ':';
      case '\\' -> '\\';
      case 'r' -> this == V1_2 ? '\r' : 0;
      default -> 0;
    };
  }

  /**
   * Appends a header's name or value. Whatever would end the name, the header or the frame is spelt
   * out, even where this version has no way to read it back.
   */
  void escape(String text, boolean isName, StringBuilder out) {
    int copied = 0;
    for (int at = 0; at < text.length(); at++) {
      String escape = escapeOf(text.charAt(at), isName);
      if (escape != null) {
        out.append(text, copied, at).append(escape);
        copied = at + 1;
      }
    }
    if (copied == 0) {
      out.append(text);
    } else {
      out.append(text, copied, text.length());
    }
  }

  private @Nullable String escapeOf(char plain, boolean isName) {
    return switch (plain) {
      case 0 -> String.valueOf(REPLACEMENT);
      case '\n' -> "\\n";
      case '\r' -> this == V1_1 ? null : "\\r";
      case ':' -> this == V1_0 && !isName ? null : "\\c";
      case '\\' -> this == V1_0 ? null : "\\\\";
      default -> null;
    };
  }
}
