package io.spillway.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillway.config.Printable;
import io.spillway.config.PropertiesReader;
import io.spillway.config.PropertiesReader.Entry;
import io.spillway.config.Settings;
import io.spillway.config.Units;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The text of the server's {@code .properties} file, and what it says. Immutable. */
final class SettingsFile {
  private static final int MAX_BYTES = 4 << 20;
  private static final char UNDECODABLE = '\uFFFD';
  private static final Pattern LINE_END = Pattern.compile("\r\n|\r|\n");
  private static final Pattern AFTER_LINE_END = Pattern.compile("(?<=\n)|(?<=\r)(?!\n)");

  private final Path path;
  private final String text;
  private final List<Entry> entries;
  private final Settings settings;

  /** For each setting, in its standard spelling, the entry that gave it. */
  private final Map<String, Entry> origins = new LinkedHashMap<>();

  /** Throws {@link IllegalArgumentException} with the path and number of the first bad line. */
  SettingsFile(Path path, String text) {
    this.path = path;
    this.text = text;
    try {
      this.entries = PropertiesReader.read(text);
      this.settings = interpret();
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(path + ": " + e.getMessage(), e);
    }
  }

  static SettingsFile read(Path path) throws IOException {
    if (Files.isDirectory(path)) {
      throw new IllegalArgumentException(path + " is a directory, not a file of settings.");
    }
    byte[] bytes;
    try (InputStream in = Files.newInputStream(path)) {
      bytes = in.readNBytes(MAX_BYTES + 1);
    }
    if (bytes.length > MAX_BYTES) {
      throw new IllegalArgumentException(
          path + ": A file of settings may have at most " + Units.formatSize(MAX_BYTES) + ".");
    }
    String text = new String(bytes, UTF_8);
    int damage = text.indexOf(UNDECODABLE);
    if (damage >= 0) {
      throw new IllegalArgumentException(
          "%s: Line %d: It is not UTF-8. Save the file as that."
              .formatted(path, text.substring(0, damage + 1).lines().count()));
    }
    return new SettingsFile(path, text);
  }

  private Settings interpret() {
    Settings all = Settings.none();
    Map<String, String> given = new HashMap<>();
    for (Entry entry : entries) {
      try {
        Settings one = settingsOf(entry.key(), entry.value());
        all = all.with(one);
        one.asMap().forEach((key, value) -> record(entry, key, value, given));
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException("Line " + entry.line() + ": " + e.getMessage(), e);
      }
    }
    return all;
  }

  /** Returns what one line gives, with a stand-in for a secret that is in another file. */
  static Settings settingsOf(String key, String value) {
    SecretFile secret = SecretFile.namedBy(key, value);
    return Settings.none().with(key, secret == null ? value : secret.toString());
  }

  /** Two spellings of a key, such as ours and ActiveMQ's, must not give it two values. */
  private void record(Entry entry, String key, String value, Map<String, String> given) {
    Entry earlier = origins.put(key, entry);
    String earlierValue = given.put(key, value);
    if (earlier != null && !value.equals(earlierValue)) {
      throw new IllegalArgumentException(
          "%s already has another value, from %s on line %d. Remove one of the two."
              .formatted(Printable.quote(key), Printable.quote(earlier.key()), earlier.line()));
    }
  }

  /**
   * Returns the settings, with a stand-in for each secret that is in another file: whoever edits
   * this one may have no right to read those. {@link SettingsSources} reads them.
   */
  Settings settings() {
    return settings;
  }

  String text() {
    return text;
  }

  /** Returns the keys as they are spelt in the file, with their values, in a new map. */
  Map<String, String> entries() {
    Map<String, String> map = new LinkedHashMap<>();
    entries.forEach(entry -> map.put(entry.key(), entry.value()));
    return map;
  }

  /** Returns the entries, each with its place for errors. */
  List<GivenSetting> lines() {
    return given(entries, path.toString(), path.toString());
  }

  /** As {@link #lines}, for text that is not in a file. Its values are not yet checked. */
  static List<GivenSetting> linesOf(String variable, String origin, String text) {
    return given(PropertiesReader.read(text), origin, variable);
  }

  private static List<GivenSetting> given(List<Entry> entries, String origin, String source) {
    return entries.stream()
        .map(
            entry ->
                new GivenSetting(
                    entry.key(),
                    entry.value(),
                    origin + ": Line " + entry.line(),
                    "%s on line %d of %s".formatted(entry.key(), entry.line(), source)))
        .toList();
  }

  /** Returns a file with just these entries. The lines of those that stay the same are kept. */
  SettingsFile withEntries(Map<String, String> wanted) throws IOException {
    String[] lines = AFTER_LINE_END.split(text);
    Map<String, String> added = new LinkedHashMap<>(wanted);
    for (Entry entry : entries) {
      if (entry.value().equals(wanted.get(entry.key()))) {
        added.remove(entry.key());
      } else {
        Arrays.fill(lines, entry.line() - 1, entry.lastLine(), "");
      }
    }
    String lineEnd =
        LINE_END.matcher(text).results().map(MatchResult::group).findFirst().orElse("\n");
    var after = new StringBuilder(String.join("", lines));
    if (!after.isEmpty() && "\r\n".indexOf(after.charAt(after.length() - 1)) < 0) {
      after.append(lineEnd);
    }
    for (Map.Entry<String, String> entry : added.entrySet()) {
      after.append(lineFor(entry.getKey(), entry.getValue())).append(lineEnd);
    }
    return checked(after.toString(), wanted);
  }

  private SettingsFile checked(String newText, Map<String, String> wanted) {
    SettingsFile changed;
    try {
      changed = new SettingsFile(path, newText);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "Nothing was changed, as the server would refuse the result. " + e.getMessage(), e);
    }
    if (!changed.entries().equals(wanted)) {
      throw new IllegalArgumentException(
          "Nothing was changed, as " + path + " would not read back as meant. Edit it by hand.");
    }
    return changed;
  }

  private static String lineFor(String key, String value) throws IOException {
    var one = new Properties();
    one.setProperty(key, value);
    var text = new StringWriter();
    one.store(text, null);
    return text.toString().lines().skip(1).findFirst().orElseThrow(); // The first is a date.
  }
}
