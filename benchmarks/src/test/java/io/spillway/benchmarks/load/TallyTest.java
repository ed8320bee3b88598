package io.spillway.benchmarks.load;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class TallyTest {
  @Test
  void eachMessageMayComeInAnyOrderOnceForEachSubscription() {
    assertThatCode(tallyOfFour(2, 3, 0, 1, 2, 0, 1, 2, 3)::verify).doesNotThrowAnyException();
  }

  @Test
  void aLostMessageIsNoticed() {
    assertThatThrownBy(tallyOfFour(1, 1, 2, 3)::verify)
        .hasMessageContaining("4 deliveries were due, and 3 came");
  }

  @Test
  void doubledMessagesDoNotHideLostOnesWithTheSameSum() {
    assertThatThrownBy(tallyOfFour(1, 1, 1, 2, 2)::verify).hasMessageContaining("lost or doubled");
  }

  private static Tally tallyOfFour(int copies, long... received) {
    var tally = new Tally(copies);
    tally.sent(4, LongStream.range(0, 4).map(Tally::mark).sum());
    LongStream.of(received).forEach(number -> tally.received(1, Tally.mark(number)));
    return tally;
  }
}
