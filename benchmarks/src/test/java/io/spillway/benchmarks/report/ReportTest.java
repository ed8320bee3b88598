package io.spillway.benchmarks.report;

import static io.spillway.benchmarks.provider.Provider.ARTEMIS;
import static io.spillway.benchmarks.provider.Provider.CLASSIC;
import static io.spillway.benchmarks.provider.Provider.DISK;
import static io.spillway.benchmarks.provider.Provider.SPILLWAY;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.benchmarks.load.Measure;
import io.spillway.benchmarks.provider.Provider;
import java.io.StringReader;
import java.util.List;
import java.util.Map;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.xml.sax.InputSource;

class ReportTest {
  private final Results results = new Results(List.of(SPILLWAY, CLASSIC, ARTEMIS, DISK));

  @Test
  void theLeadIsOfMediansAndOverTheBetterPeer() {
    add(Measure.RATE, SPILLWAY, 9000, 1000, 6000);
    add(Measure.RATE, CLASSIC, 1000);
    add(Measure.RATE, ARTEMIS, 2000, 4000);
    add(Measure.RATE, DISK, 8000);

    assertThat(Table.of(results, ""))
        .contains(
            "| 6,000 (1,000 to 9,000) | 1,000 | 3,000 (2,000 to 4,000) | 8,000 | 2.00x | 75% |");
    assertThat(results.slowestPeerRate("w")).isEqualTo(1000);
  }

  @Test
  void aLongerTimeShowsAsALoss() {
    add(Measure.P99, SPILLWAY, 400);
    add(Measure.P99, CLASSIC, 200);
    add(Measure.P99, ARTEMIS, 800);

    assertThat(Table.of(results, "")).contains("| 400 | 200 | 800 |  | 0.50x |  |");
  }

  @Test
  void aPeerThatFailedARoundHasNoFigureAndGivesNoLead() {
    add(Measure.RATE, SPILLWAY, 6000);
    add(Measure.RATE, CLASSIC, 1000);
    add(Measure.RATE, ARTEMIS, 2000);
    results.addFailure("w", ARTEMIS, "It hung");

    assertThat(Table.of(results, ""))
        .contains("| 6,000 | 1,000 | failed |  |  |  |", "- `w`, artemis: It hung");
  }

  @Test
  void barsAreInProportionAndStartFromZero() throws Exception {
    add(Measure.RATE, SPILLWAY, 6000);
    add(Measure.RATE, CLASSIC, 1500);

    String ratio = "//*[local-name()='rect'][2]/@width div //*[local-name()='rect'][3]/@width";
    var chart = new InputSource(new StringReader(Chart.of(results)));
    assertThat(XPathFactory.newInstance().newXPath().evaluate(ratio, chart)).isEqualTo("4");
  }

  private void add(Measure measure, Provider provider, double... rounds) {
    for (double figure : rounds) {
      results.add("w", provider, Map.of(measure, figure));
    }
  }
}
