package io.spillway.server.convert;

import io.spillway.config.Printable;
import io.spillway.config.Units;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Replaces {@code ${name}} and {@code ${name:default}}, as both brokers do. For one thread. */
final class Placeholders {
  static final int MAX_REPLACEMENTS = 100;
  static final int MAX_LENGTH = 1 << 20;

  /** One that holds no other, so that nested ones resolve from the inside. */
  private static final Pattern INNERMOST = Pattern.compile("\\$\\{([^{}:]*+)(?::([^{}]*+))?}");

  private final Map<String, String> values;
  private final Map<Node, String> defaultsUsed = new LinkedHashMap<>();

  Placeholders(Map<String, String> values) {
    this.values = values;
  }

  /** Throws {@link IllegalArgumentException} if a placeholder has no value. */
  String resolve(String written, Node where) {
    String text = written;
    int count = 0;
    for (Matcher next = INNERMOST.matcher(text); next.find(); next = INNERMOST.matcher(text)) {
      if (++count > MAX_REPLACEMENTS || text.length() > MAX_LENGTH) {
        throw new IllegalArgumentException(
            "Its placeholders refer to themselves, or need over %s replacements or %s."
                .formatted(MAX_REPLACEMENTS, Units.formatSize(MAX_LENGTH)));
      }
      String value = valueOf(next.group(1).strip(), next.group(2), where);
      text = text.substring(0, next.start()) + value + text.substring(next.end());
    }
    return text;
  }

  private String valueOf(String name, @Nullable String byDefault, Node where) {
    String value = values.get(name);
    if (value != null) {
      return value;
    }
    if (byDefault == null) {
      throw new IllegalArgumentException(
          "The placeholder %s has no value. Give it with -D or --properties."
              .formatted(Printable.quote(name)));
    }
    defaultsUsed.put(where, name);
    return byDefault;
  }

  /** Returns the nodes that were read with a placeholder's default, and that placeholder. */
  Map<Node, String> defaultsUsed() {
    return defaultsUsed;
  }
}
