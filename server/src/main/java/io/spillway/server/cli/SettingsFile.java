package io.spillway.server.cli;

import io.spillway.config.Settings;
import io.spillway.config.Units;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The server's {@code .properties} file, in UTF-8. A change leaves every other line as it was. */
final class SettingsFile {
  private static final int MAX_BYTES = 4 << 20;
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  /** The place after a line end that no backslash carries on to the next line. */
  private static final Pattern ENTRY_END = Pattern.compile("(?<=\n)(?<!\\\\\n)(?<!\\\\\r\n)");

  private final Path path;

  SettingsFile(Path path) {
    this.path = path;
  }

  Settings settings() throws IOException {
    try {
      Settings settings = Settings.none();
      for (Map.Entry<String, String> entry : entriesIn(read()).entrySet()) {
        settings = settings.with(entry.getKey(), entry.getValue());
      }
      return settings;
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(path + ": " + e.getMessage(), e);
    }
  }

  private String read() throws IOException {
    if (Files.size(path) > MAX_BYTES) {
      throw new IllegalArgumentException(
          "A file of settings may have at most " + Units.formatSize(MAX_BYTES) + ".");
    }
    try {
      String text = Files.readString(path);
      return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
    } catch (CharacterCodingException e) {
      throw new IllegalArgumentException("The file is not UTF-8. Save it as that.", e);
    }
  }

  private static Map<String, String> entriesIn(String text) throws IOException {
    var properties = new Properties();
    properties.load(new StringReader(text));
    Map<String, String> entries = new TreeMap<>();
    properties
        .stringPropertyNames()
        .forEach(key -> entries.put(key, properties.getProperty(key).strip()));
    return entries;
  }

  /**
   * Takes out the entries with some keys and adds others, all at once. It creates the file if need
   * be.
   */
  void replace(Set<String> removed, Map<String, String> added) throws IOException {
    String before = Files.exists(path) ? read() : "";
    String lineEnd = before.contains("\r\n") ? "\r\n" : "\n";
    var after = new StringBuilder();
    for (String entry : ENTRY_END.split(before, -1)) {
      if (Collections.disjoint(entriesIn(entry).keySet(), removed)) {
        after.append(entry.isEmpty() || entry.endsWith("\n") ? entry : entry + lineEnd);
      }
    }
    for (Map.Entry<String, String> entry : added.entrySet()) {
      after.append(lineFor(entry.getKey(), entry.getValue())).append(lineEnd);
    }
    // A new temporary file can be read by its owner alone, which suits password hashes.
    Path target = Files.exists(path) ? path.toRealPath() : path.toAbsolutePath();
    Path draft = Files.createTempFile(target.getParent(), "spillway", ".tmp");
    if (Files.exists(target)) {
      Files.copy(
          target, draft, StandardCopyOption.REPLACE_EXISTING, StandardCopyOption.COPY_ATTRIBUTES);
    }
    Files.writeString(draft, after, StandardOpenOption.TRUNCATE_EXISTING, StandardOpenOption.SYNC);
    Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
  }

  private static String lineFor(String key, String value) throws IOException {
    var one = new Properties();
    one.setProperty(key, value);
    var text = new StringWriter();
    one.store(text, null);
    return text.toString().lines().skip(1).findFirst().orElseThrow(); // The first is a date.
  }
}
