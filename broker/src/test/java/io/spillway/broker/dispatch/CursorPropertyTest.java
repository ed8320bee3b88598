package io.spillway.broker.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cursor against a plain set of the keys that have been looked at. */
class CursorPropertyTest {
  @ParameterizedTest
  @ValueSource(ints = {100, 100_000})
  void itNeverSkipsAKeyThatItHasNotSeenAndSeldomRepeatsOne(int keys) {
    for (int seed = 0; seed < 20; seed++) {
      var random = new Random(seed);
      var cursor = new Cursor(null);
      var seen = new BitSet();
      for (int step = 0; step < 2000; step++) {
        int at = (int) cursor.at(0);
        if (random.nextInt(3) == 0) {
          int to = Math.min(keys, at + 1 + random.nextInt(keys / 10));
          seen.set(at, to);
          cursor.advance(to);
        } else {
          int from = random.nextInt(keys);
          int to = from + 1 + random.nextInt(3);
          seen.clear(from, to);
          cursor.revisit(from, to);
        }
        assertThat(cursor.at(0)).isLessThanOrEqualTo(seen.nextClearBit(0));
        if (keys == 100) {
          // So few keys never make more ranges than it remembers.
          assertThat(cursor.at(0)).isEqualTo(seen.nextClearBit(0));
        }
      }
    }
  }
}
