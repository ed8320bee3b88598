package io.spillway.server.cli;

import io.spillway.config.Printable;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Rows in aligned columns. Every cell is made printable here, so none can act on a terminal. */
final class Table {
  /** A longer cell sticks out, so that one long name does not push every row off the screen. */
  private static final int MAX_WIDTH = 48;

  private final List<List<Cell>> rows = new ArrayList<>();

  private final boolean hasHeadings;

  /** A figure, such as a number, a size or a time, lines up on the right under a heading. */
  record Cell(String text, boolean figure) {
    int width() {
      return text.codePointCount(0, text.length());
    }
  }

  /** Without headings, each row is a label and a value. */
  Table(String... headings) {
    hasHeadings = headings.length > 0;
    if (hasHeadings) {
      row((Object[]) headings);
    }
  }

  Table row(Object... values) {
    rows.add(Stream.of(values).map(Table::cell).toList());
    return this;
  }

  Table rowIfSet(String label, String value) {
    return value.isEmpty() ? this : row(label, value);
  }

  private static Cell cell(Object value) {
    if (value instanceof Double rate) {
      return new Cell(String.format(Locale.ROOT, "%,.1f", rate), true);
    }
    if (value instanceof Number number) {
      return new Cell(String.format(Locale.ROOT, "%,d", number.longValue()), true);
    }
    return value instanceof Cell cell ? cell : new Cell(Printable.escape(value.toString()), false);
  }

  static Cell size(long bytes) {
    int power = Math.min(4, (63 - Long.numberOfLeadingZeros(Math.max(1, bytes))) / 10);
    double scaled = bytes / Math.pow(1024, power);
    String text = String.format(Locale.ROOT, "%.1f%cB", scaled, " KMGT".charAt(power));
    return new Cell(power == 0 ? bytes + "B" : text, true);
  }

  static Cell time(long millis) {
    Duration time = Duration.ofMillis(millis);
    if (time.toDays() > 0) {
      return new Cell(time.toDays() + "d" + time.toHoursPart() + "h", true);
    }
    if (time.toHours() > 0) {
      return new Cell(time.toHours() + "h" + time.toMinutesPart() + "m", true);
    }
    String minutes = time.toMinutes() > 0 ? time.toMinutes() + "m" : "";
    return new Cell(minutes + time.toSecondsPart() + "s", true);
  }

  void print(PrintWriter out) {
    int columns = rows.get(0).size();
    int[] widths = new int[columns];
    for (List<Cell> row : rows) {
      Arrays.setAll(widths, i -> Math.max(widths[i], Math.min(MAX_WIDTH, row.get(i).width())));
    }
    List<Cell> last = rows.get(rows.size() - 1);
    for (List<Cell> row : rows) {
      var line = new StringBuilder();
      for (int i = 0; i < columns; i++) {
        String text = row.get(i).text();
        String gap = " ".repeat(Math.max(0, widths[i] - row.get(i).width()));
        line.append(hasHeadings && last.get(i).figure() ? gap + text : text + gap).append("  ");
      }
      out.println(line.toString().stripTrailing());
    }
  }
}
