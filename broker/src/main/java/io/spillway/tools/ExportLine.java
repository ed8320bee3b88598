package io.spillway.tools;

import io.spillway.config.Printable;
import io.spillway.message.Text;
import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.StringTokenizer;
import org.jspecify.annotations.Nullable;

/** One line of an export: its type, then {@code key=value} fields with URL-encoded values. */
record ExportLine(String type, Map<String, String> fields) {
  static final String HEADER = "spillway-export";
  static final String DUPLICATE_IDS = "duplicate-ids";
  static final String JOBS = "jobs";
  static final String BODY = "body";
  static final String VERSION = "3";

  /** An export with no body lines is given this version, so that more releases can import it. */
  static final String VERSION_WITHOUT_BODIES = "2";

  /** Version 1 also has no pauses and no jobs. */
  static final Set<String> READABLE_VERSIONS = Set.of("1", VERSION_WITHOUT_BODIES, VERSION);

  private static final char UNDECODABLE = 0xFFFD;

  static ExportLine of(String type) {
    return new ExportLine(type, new LinkedHashMap<>());
  }

  /** Reads a line that is not blank, or throws {@link IllegalArgumentException}. */
  static ExportLine parse(String text) {
    var words = new StringTokenizer(text);
    ExportLine line = of(words.nextToken());
    while (words.hasMoreTokens()) {
      String field = words.nextToken();
      int equals = field.indexOf('=');
      if (equals < 1
          || line.fields.put(field.substring(0, equals), field.substring(equals + 1)) != null) {
        throw new IllegalArgumentException(
            Printable.quote(field) + " is not key=value, or repeats a key");
      }
    }
    return line;
  }

  /** Adds a field, unless its value is null. */
  ExportLine with(String key, @Nullable Object value) {
    return value == null
        ? this
        : withRaw(key, URLEncoder.encode(asBytes(value.toString()), StandardCharsets.ISO_8859_1));
  }

  ExportLine withFlagIfSet(String key, boolean set) {
    return set ? with(key, true) : this;
  }

  /** Returns a character for each byte. The store's own encoding keeps even a lone surrogate. */
  private static String asBytes(String text) {
    return new String(Text.encode(text), StandardCharsets.ISO_8859_1);
  }

  ExportLine withRaw(String key, String value) {
    fields.put(key, value);
    return this;
  }

  /** Removes a field and returns it as written. */
  String takeRaw(String key) {
    String value = fields.remove(key);
    if (value == null) {
      throw new IllegalArgumentException(Printable.quote(type) + " needs the field " + key);
    }
    return value;
  }

  String take(String key) {
    String raw = takeRaw(key);
    // Non-ASCII letters typed into the file mean the same as their escaped bytes.
    byte[] bytes =
        URLDecoder.decode(asBytes(raw), StandardCharsets.ISO_8859_1)
            .getBytes(StandardCharsets.ISO_8859_1);
    String text = Text.decode(bytes, 0, bytes.length);
    if (raw.indexOf(UNDECODABLE) >= 0 || !Arrays.equals(bytes, Text.encode(text))) {
      throw new IllegalArgumentException("the field " + key + " is not UTF-8");
    }
    return text;
  }

  @Nullable String takeIfPresent(String key) {
    return fields.containsKey(key) ? take(key) : null;
  }

  long takeNumber(String key, long max) {
    String text = takeRaw(key);
    if (!text.matches("\\d{1,19}") || Long.compareUnsigned(Long.parseUnsignedLong(text), max) > 0) {
      throw new IllegalArgumentException(
          key + " must be a number from 0 to " + max + ", not " + Printable.quote(text));
    }
    return Long.parseLong(text);
  }

  boolean takeFlagIfPresent(String key) {
    return fields.containsKey(key) && takeFlag(key);
  }

  boolean takeFlag(String key) {
    String text = takeRaw(key);
    if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
      throw new IllegalArgumentException(
          key + " must be true or false, not " + Printable.quote(text));
    }
    return Boolean.parseBoolean(text);
  }

  void writeTo(Appendable out) throws IOException {
    out.append(type);
    for (Map.Entry<String, String> field : fields.entrySet()) {
      out.append(' ').append(field.getKey()).append('=').append(field.getValue());
    }
    out.append('\n');
  }
}
