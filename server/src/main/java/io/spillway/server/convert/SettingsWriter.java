package io.spillway.server.convert;

import io.spillway.config.PropertiesReader;
import io.spillway.server.convert.Conversion.Level;
import io.spillway.server.convert.Conversion.Note;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Writes a conversion as a settings file, with its notes as comments. The text is ASCII, so that no
 * terminal or redirection changes it, and nothing from the XML can start a line of its own.
 */
final class SettingsWriter {
  private SettingsWriter() {}

  static String write(String heading, Conversion conversion) {
    var text = new StringBuilder(comment(heading)).append('\n');
    conversion.settings().forEach((key, value) -> text.append(line(key, value)).append('\n'));
    section(text, "Left, and could change a result:", conversion.notes(Level.LEFT));
    section(text, "Assumed:", conversion.notes(Level.ASSUMED));
    section(text, "Not needed:", conversion.notes(Level.NOT_NEEDED));
    return text.toString();
  }

  private static void section(StringBuilder text, String title, List<Note> notes) {
    if (!notes.isEmpty()) {
      text.append('\n').append(comment(title));
      for (Note note : notes) {
        text.append(
            comment("  Line %s, %s: %s".formatted(note.line(), note.subject(), note.reason())));
      }
    }
  }

  private static String comment(String text) {
    return "# " + escape(text, "[^ -~]") + "\n";
  }

  /** Escapes all punctuation only where the server would misread the plainer form. */
  private static String line(String key, String value) {
    String start = escape(key, "[^!-~]|[\\\\:=]") + " = ";
    String plain = (start + escape(value.replace("\\", "\\\\"), "[^ -~]")).stripTrailing();
    return readsAs(plain, value) ? plain : start + escape(value, "[^\\w.]");
  }

  private static boolean readsAs(String line, String value) {
    try {
      return PropertiesReader.read(line).get(0).value().equals(value);
    } catch (IllegalArgumentException refused) {
      return false;
    }
  }

  private static String escape(String text, String characters) {
    return Pattern.compile(characters)
        .matcher(text)
        .replaceAll(
            found ->
                found
                    .group()
                    .chars()
                    .mapToObj(unit -> "\\\\u" + HexFormat.of().toHexDigits((char) unit))
                    .collect(Collectors.joining()));
  }
}
