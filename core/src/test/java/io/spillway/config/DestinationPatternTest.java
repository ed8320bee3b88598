package io.spillway.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DestinationPatternTest {
  @ParameterizedTest
  @CsvSource({
    "a.*,a.b,true", "a.*,a,false", "a.*,a.b.c,false", "a.>,a,true", "a.>,a.b.c,true",
    "a.>,ab,false", "a.#,a,true", "a.#.z,a.z,true", "a.#.z,a.z.b.z,true", "a.#.z,a.z.b,false",
    "a*,ab,false", "a*,a*,true", "a.b,A.b,false"
  })
  void wildcardsStandForWholeWords(String pattern, String name, boolean matches) {
    assertThat(DestinationPattern.of(pattern).matches(name)).isEqualTo(matches);
  }

  @ParameterizedTest
  @CsvSource({
    "*,true",
    "a.>,true",
    "#.a,true",
    "a.*.b,true",
    "a*.b#,false",
    "a..b,false",
    "'',false"
  })
  void onlyAWholeWordMakesANameAWildcard(String name, boolean wildcard) {
    assertThat(DestinationPattern.isWildcard(name)).isEqualTo(wildcard);
  }

  @Test
  void manyWildcardsDoNotMakeMatchingExponential() {
    assertThat(DestinationPattern.of("#.a.".repeat(1000) + "b").matches("a.".repeat(2000) + "c"))
        .isFalse();
  }

  @Test
  void matchingAgreesWithItsRecursiveDefinition() {
    Random random = new Random(1);
    for (int i = 0; i < 20_000; i++) {
      List<String> pattern = words(random, "a", "b", "ab", "", "*", "#", ">");
      List<String> name = words(random, "a", "b", "ab", "");
      assertThat(DestinationPattern.of(String.join(".", pattern)).matches(String.join(".", name)))
          .as("%s against %s", pattern, name)
          .isEqualTo(matches(pattern, name));
    }
  }

  private static List<String> words(Random random, String... choices) {
    return Stream.generate(() -> choices[random.nextInt(choices.length)])
        .limit(random.nextInt(1, 6))
        .toList();
  }

  private static boolean matches(List<String> pattern, List<String> name) {
    if (pattern.isEmpty()) {
      return name.isEmpty();
    }
    String word = pattern.get(0);
    if (word.equals("#") || word.equals(">")) {
      return matches(rest(pattern), name) || (!name.isEmpty() && matches(pattern, rest(name)));
    }
    return !name.isEmpty()
        && (word.equals("*") || word.equals(name.get(0)))
        && matches(rest(pattern), rest(name));
  }

  private static List<String> rest(List<String> words) {
    return words.subList(1, words.size());
  }
}
