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

  private record Cell(String text, boolean figure) {
    int width() {
      return text.codePointCount(0, text.length());
    }
  }

  /** A size or a time, which lines up on the right as a number does. */
  record Figure(String text) {}

  Table row(Object... values) {
    rows.add(Stream.of(values).map(Table::cell).toList());
    return this;
  }

  private static Cell cell(Object value) {
    if (value instanceof Double rate) {
      return new Cell(String.format(Locale.ROOT, "%,.1f", rate), true);
    }
    if (value instanceof Number number) {
      return new Cell(String.format(Locale.ROOT, "%,d", number.longValue()), true);
    }
    return value instanceof Figure figure
        ? new Cell(figure.text(), true)
        : new Cell(Printable.escape(value.toString()), false);
  }

  static Figure size(long bytes) {
    int power = Math.min(4, (63 - Long.numberOfLeadingZeros(Math.max(1, bytes))) / 10);
    return new Figure(
        power == 0
            ? bytes + "B"
            : String.format(
                Locale.ROOT, "%.1f%cB", bytes / Math.pow(1024, power), " KMGT".charAt(power)));
  }

  static Figure time(long millis) {
    Duration time = Duration.ofMillis(millis);
    if (time.toHours() > 0) {
      return new Figure(
          time.toDays() > 0
              ? time.toDays() + "d" + time.toHoursPart() + "h"
              : time.toHours() + "h" + time.toMinutesPart() + "m");
    }
    return new Figure(
        (time.toMinutes() > 0 ? time.toMinutes() + "m" : "") + time.toSecondsPart() + "s");
  }

  /** Prints a table whose first row is its headings. */
  void print(PrintWriter out) {
    print(out, true);
  }

  /** Prints rows of a label and a value. */
  void printAsList(PrintWriter out) {
    print(out, false);
  }

  private void print(PrintWriter out, boolean figuresRight) {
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
        line.append(figuresRight && last.get(i).figure() ? gap + text : text + gap).append("  ");
      }
      out.println(line.toString().stripTrailing());
    }
  }
}
