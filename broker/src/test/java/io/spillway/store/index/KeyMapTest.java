package io.spillway.store.index;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyMapTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 3, 40, 2000})
  void itAgreesWithAHashMap(int sequences) {
    var random = new SplittableRandom(sequences);
    var map = new KeyMap<Integer>();
    Map<Long, Integer> expected = new HashMap<>();

    for (int step = 0; step < 30_000; step++) {
      long key = MessageKey.of(9 - random.nextInt(3), random.nextInt(sequences));
      assertThat(map.get(key)).isEqualTo(expected.get(key));
      if (random.nextBoolean()) {
        map.put(key, step);
        expected.put(key, step);
      } else {
        assertThat(map.remove(key)).isEqualTo(expected.remove(key));
      }
      assertThat(map.size()).isEqualTo(expected.size());
    }
  }
}
