package io.spillway.manual;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** A Markdown file of the repository. */
record Page(Path file, String text) {
  static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

  private static final Pattern CODE_BLOCK = Pattern.compile("(?ms)^```(\\w*)\n(.*?)^```$");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)$");

  /** Takes a path that is absolute, or relative to the root of the repository. */
  static Page read(String path) {
    Path file = ROOT.resolve(path);
    try {
      return new Page(file, Files.readString(file).replace("\r\n", "\n"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the contents of the code blocks that are marked with a language. */
  List<String> blocks(String language) {
    return CODE_BLOCK
        .matcher(text)
        .results()
        .filter(block -> block.group(1).equals(language))
        .map(block -> block.group(2))
        .toList();
  }

  /** Returns the part from a second-level heading up to the next one. */
  Page section(String heading) {
    int start = text.indexOf("\n## " + heading + "\n");
    if (start < 0) {
      throw new AssertionError(this + " has no section '" + heading + "'.");
    }
    int end = text.indexOf("\n## ", start + 1);
    return new Page(file, text.substring(start, end < 0 ? text.length() : end));
  }

  /** Returns the text without its code blocks. */
  String prose() {
    return CODE_BLOCK.matcher(text).replaceAll("");
  }

  /** Returns the anchors that GitHub makes of the headings. */
  List<String> anchors() {
    return HEADING
        .matcher(prose())
        .results()
        .map(heading -> heading.group(1).toLowerCase(Locale.ROOT))
        .map(heading -> heading.replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  @Override
  public String toString() {
    return ROOT.relativize(file).toString();
  }
}
