package io.spillway.benchmarks.report;

import io.spillway.benchmarks.load.Measure;
import io.spillway.benchmarks.provider.Provider;
import java.io.StringWriter;
import java.util.List;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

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

  private final XMLStreamWriter svg;

  private Chart(XMLStreamWriter svg) {
    this.svg = svg;
  }

  public static String of(Results results) {
    var text = new StringWriter();
    try {
      new Chart(XMLOutputFactory.newFactory().createXMLStreamWriter(text))
          .draw(
              results.rows().stream()
                  .filter(row -> row.measure().better() != Measure.Better.NEITHER)
                  .toList());
    } catch (XMLStreamException e) {
      throw new IllegalStateException("The chart cannot be drawn.", e);
    }
    return text.toString();
  }

  private void draw(List<Row> rows) throws XMLStreamException {
    int height = 2 * MARGIN + rows.stream().mapToInt(Chart::heightOf).sum();
    open("svg", "width", WIDTH, "height", height, "font-family", "sans-serif", "font-size", 12);
    svg.writeDefaultNamespace("http://www.w3.org/2000/svg");
    rectangle(0, 0, WIDTH, height, "white");
    int top = MARGIN;
    for (Row row : rows) {
      drawGroup(row, top);
      top += heightOf(row);
    }
    close();
    svg.close();
  }

  private static int heightOf(Row row) {
    return Math.max(2, row.samples().size() + row.failed().size()) * LINE + GAP;
  }

  private void drawGroup(Row row, int top) throws XMLStreamException {
    String better = row.measure().better() == Measure.Better.HIGHER ? "higher" : "lower";
    text(MARGIN, top, "font-weight", "bold", row.workload());
    text(MARGIN, top + LINE, "fill", "#555", row.measure().label() + " (" + better + " is better)");
    double longest = row.samples().values().stream().mapToDouble(Sample::median).max().orElse(0);
    int y = top;
    for (Provider provider : Provider.values()) {
      Sample sample = row.samples().get(provider);
      if (sample != null || row.failed().contains(provider)) {
        long width =
            sample == null || longest == 0
                ? 0
                : Math.round(LONGEST_BAR * sample.median() / longest);
        text(NAMES_END, y, "text-anchor", "end", provider.title());
        rectangle(BARS_START, y, width, BAR_HEIGHT, colourOf(provider));
        String figure = sample == null ? "failed" : Sample.format(sample.median());
        text(BARS_START + width + 6, y, "fill", "#222", figure);
        y += LINE;
      }
    }
  }

  private static String colourOf(Provider provider) {
    return switch (provider) {
      case SPILLWAY -> "#0072b2";
      case CLASSIC -> "#e69f00";
      case ARTEMIS -> "#cc79a7";
      case ARTEMIS_NIO -> "#009e73";
      case DISK -> "#bbbbbb";
    };
  }

  private void rectangle(int x, int y, long width, int height, String colour)
      throws XMLStreamException {
    open("rect", "x", x, "y", y, "width", width, "height", height, "fill", colour);
    close();
  }

  private void text(long x, int top, String attribute, String value, String words)
      throws XMLStreamException {
    open("text", "x", x, "y", top + BAR_HEIGHT - 2, attribute, value);
    svg.writeCharacters(words);
    close();
  }

  /** Starts an element, given each attribute's name and then its value. */
  private void open(String element, Object... attributes) throws XMLStreamException {
    svg.writeStartElement(element);
    for (int i = 0; i < attributes.length; i += 2) {
      svg.writeAttribute(attributes[i].toString(), attributes[i + 1].toString());
    }
  }

  private void close() throws XMLStreamException {
    svg.writeEndElement();
    svg.writeCharacters("\n");
  }
}
