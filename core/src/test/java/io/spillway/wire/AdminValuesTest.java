package io.spillway.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.Counters;
import io.spillway.admin.Overview;
import io.spillway.admin.Traffic;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** Admin answers between sides that may not both know every part of them. */
class AdminValuesTest {
  private static Overview overview(Counters counters, long jobs) {
    return new Overview(
        "",
        1,
        2,
        3,
        4,
        5,
        6,
        new Traffic(7, 8, 9, 10),
        counters,
        11,
        12,
        13,
        14,
        15,
        16,
        17,
        0,
        0,
        jobs);
  }

  private static Object roundTrip(Overview overview, int edition) {
    var out = new FrameWriter(Op.REPLY, 0);
    new AdminValues(edition).write(out, overview);
    byte[] head = Arrays.copyOfRange(out.head(), Protocol.LENGTHS_BYTES, out.headLength());
    return new AdminValues(edition).read(new Frame(head), Overview.class);
  }

  @Test
  void laterPartsTravelOnlyIfBothSidesKnowThem() {
    Overview whole = overview(new Counters(1, 2, 3, 4, 5), 18);

    assertThat(roundTrip(whole, 2)).isEqualTo(whole);
    assertThat(roundTrip(whole, 1)).isEqualTo(overview(whole.counters(), 0));
    assertThat(roundTrip(whole, 0)).isEqualTo(overview(new Counters(0, 0, 0, 0, 0), 0));
  }
}
