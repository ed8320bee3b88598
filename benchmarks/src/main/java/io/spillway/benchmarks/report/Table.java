package io.spillway.benchmarks.report;

import io.spillway.benchmarks.load.Measure;
import io.spillway.benchmarks.provider.Provider;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.Collectors;

/** The results as Markdown. */
public final class Table {
  private Table() {}

  public static String of(Results results, String conditions) {
    List<String> headings = new ArrayList<>(List.of("Workload", "Measure"));
    results.providers().forEach(provider -> headings.add(provider.title()));
    headings.addAll(List.of("Lead", "Of the disk"));

    var text = new StringBuilder(conditions);
    text.append("\n\nEach figure is the median of the rounds, with their range in brackets.")
        .append(" Lead is Spillway against the better peer; below 1 it loses.\n\n")
        .append(line(headings))
        .append("|---|---|")
        .append("--:|".repeat(headings.size() - 2))
        .append('\n');
    for (Row row : results.rows()) {
      List<String> cells =
          new ArrayList<>(List.of("`" + row.workload() + "`", row.measure().label()));
      results.providers().forEach(provider -> cells.add(cell(row, provider)));
      cells.add(scaled(row.lead(), 1, "%.2fx"));
      cells.add(scaled(row.shareOfDisk(), 100, "%.0f%%"));
      text.append(line(cells));
    }
    if (!results.failures().isEmpty()) {
      text.append("\nTrials that failed:\n\n");
    }
    for (Results.Failure failure : results.failures()) {
      text.append(
          "- `%s`, %s: %s\n".formatted(failure.workload(), failure.provider(), failure.reason()));
    }
    return text.toString();
  }

  /** Returns the figures of one trial, for a line of progress. */
  public static String inOneLine(Map<Measure, Double> figures) {
    return figures.entrySet().stream()
        .map(figure -> figure.getKey().label() + " " + Sample.format(figure.getValue()))
        .collect(Collectors.joining("; "));
  }

  private static String cell(Row row, Provider provider) {
    Sample sample = row.samples().get(provider);
    if (sample == null) {
      return row.failed().contains(provider) ? "failed" : "";
    }
    String median = Sample.format(sample.median());
    String range = Sample.format(sample.lowest()) + " to " + Sample.format(sample.highest());
    return sample.lowest() < sample.highest() ? median + " (" + range + ")" : median;
  }

  private static String scaled(OptionalDouble ratio, int factor, String format) {
    return ratio.isEmpty() ? "" : String.format(Locale.ROOT, format, ratio.getAsDouble() * factor);
  }

  private static String line(List<String> cells) {
    return "| " + String.join(" | ", cells) + " |\n";
  }
}
