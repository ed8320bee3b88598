package io.spillway.benchmarks.report;

import io.spillway.benchmarks.load.Measure;
import io.spillway.benchmarks.provider.Provider;

/** The results as SVG: a group of bars for each row of the table, each group on its own scale. */
public final class Chart {
  private static final int WIDTH = 860;
  private static final int MARGIN = 16;
  private static final int NAMES_END = 400;
  private static final int BARS_START = NAMES_END + 8;
  private static final int LONGEST_BAR = 360;
  private static final int LINE = 17;
  private static final int BAR_HEIGHT = 12;
  private static final int GAP = 14;

  private final StringBuilder shapes = new StringBuilder();

  private Chart() {}

  public static String of(Results results) {
    var chart = new Chart();
    int top = MARGIN;
    for (Row row : results.rows()) {
      if (row.measure().better() != Measure.Better.NEITHER) {
        chart.drawGroup(row, top);
        top += Math.max(2, row.samples().size() + row.failed().size()) * LINE + GAP;
      }
    }
    return """
        <svg xmlns="http://www.w3.org/2000/svg" width="%s" height="%s" font-family="sans-serif" font-size="12">
        <rect width="100%%" height="100%%" fill="white"/>
        %s</svg>
        """
        .formatted(WIDTH, top + MARGIN, chart.shapes);
  }

  private void drawGroup(Row row, int top) {
    String better = row.measure().better() == Measure.Better.HIGHER ? "higher" : "lower";
    text(MARGIN, top, "font-weight", "bold", row.workload());
    text(MARGIN, top + LINE, "fill", "#555", row.measure().label() + " (" + better + " is better)");
    double longest = row.samples().values().stream().mapToDouble(Sample::median).max().orElse(0);
    int y = top;
    for (Provider provider : Provider.values()) {
      Sample sample = row.samples().get(provider);
      if (sample != null || row.failed().contains(provider)) {
        double share = sample == null || longest == 0 ? 0 : sample.median() / longest;
        long width = Math.round(LONGEST_BAR * share);
        text(NAMES_END, y, "text-anchor", "end", provider.title());
        bar(y, width, colourOf(provider));
        String figure = sample == null ? "failed" : Sample.format(sample.median());
        text(BARS_START + width + 6, y, "fill", "#222", figure);
        y += LINE;
      }
    }
  }

  private static String colourOf(Provider provider) {
    return switch (provider) {
      case SPILLWAY, SPILLWAY_CLUSTER -> "#0072b2";
      case CLASSIC -> "#e69f00";
      case CLASSIC_STORE_FIRST -> "#f0e442";
      case ARTEMIS, ARTEMIS_PAIR -> "#cc79a7";
      case ARTEMIS_NIO -> "#009e73";
      case RABBITMQ -> "#d55e00";
      case DISK -> "#bbbbbb";
    };
  }

  private void bar(int top, long width, String colour) {
    shapes.append(
        "<rect x='%s' y='%s' width='%s' height='%s' fill='%s'/>\n"
            .formatted(BARS_START, top, width, BAR_HEIGHT, colour));
  }

  /** The words are the benchmark's own names and figures, so they need no escaping. */
  private void text(long x, int top, String attribute, String value, String words) {
    shapes.append(
        "<text x='%s' y='%s' %s='%s'>%s</text>\n"
            .formatted(x, top + BAR_HEIGHT - 2, attribute, value, words));
  }
}
