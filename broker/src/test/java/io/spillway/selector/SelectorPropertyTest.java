package io.spillway.selector;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SelectorPropertyTest {
  private static EncodedMessage message(Map<String, Object> properties) {
    return new MessageBuilder(Address.queue("q")).properties(properties).build();
  }

  private static List<String> draw(Random random, int most, List<String> choices) {
    return Stream.generate(() -> choices.get(random.nextInt(choices.size())))
        .limit(random.nextInt(most + 1))
        .toList();
  }

  @Test
  void randomSelectorsAreTrueFalseOrUnknownAsTheSpecificationSays() {
    RandomSelectors random = new RandomSelectors(1);
    for (int i = 0; i < 5000; i++) {
      RandomSelectors.Sample sample = random.condition(i % 4);
      Selector selector = Selector.compile(sample.text());
      Selector opposite = Selector.compile("NOT (" + sample.text() + ")");
      for (int j = 0; j < 10; j++) {
        Map<String, Object> properties = random.properties();
        EncodedMessage message = message(properties);
        Object expected = sample.on(properties);
        assertThat(List.of(selector.matches(message, 1), opposite.matches(message, 1)))
            .as("%s on %s", selector, properties)
            .isEqualTo(List.of(Boolean.TRUE.equals(expected), Boolean.FALSE.equals(expected)));
      }
    }
  }

  @Test
  void anEqualityNeverExcludesAMatch() {
    RandomSelectors random = new RandomSelectors(2);
    List<EncodedMessage> messages =
        Stream.generate(() -> message(random.properties())).limit(400).toList();
    int checked = 0;
    for (int i = 0; i < 10_000; i++) {
      Selector selector = Selector.compile(random.condition(i % 3).text());
      Equality equality = selector.equality().orElse(null);
      for (int j = 0; equality != null && j < messages.size(); j++) {
        EncodedMessage message = messages.get(j);
        if (selector.matches(message, 1)) {
          assertThat(equality.valueHashes())
              .as("%s on %s", selector, message.properties())
              .contains(equality.identifier().hashOf(message).orElseThrow());
          checked++;
        }
      }
    }
    assertThat(checked).isGreaterThan(10_000);
  }

  @Test
  void likeAgreesWithARegularExpression() {
    Map<String, String> regexOf =
        Map.of(
            "a", "a", "😀", "😀", ".", "\\.", "_", ".", "%", ".*", "!%", "%", "!_", "_", "!!", "!");
    List<String> parts = List.of("a", "a", "😀", ".", "_", "_", "%", "%", "%", "!%", "!_", "!!");
    List<String> characters = List.of("a", "a", "a", "😀", ".", "_", "%", "!", "\n");
    Random random = new Random(3);
    for (int i = 0; i < 30_000; i++) {
      List<String> pattern = draw(random, 5, parts);
      String value = String.join("", draw(random, 6, characters));
      String regex = pattern.stream().map(regexOf::get).collect(Collectors.joining("", "(?s)", ""));
      Selector like = Selector.compile("v LIKE '" + String.join("", pattern) + "' ESCAPE '!'");
      assertThat(like.matches(message(Map.of("v", value)), 1))
          .as("%s on %s", like, value)
          .isEqualTo(value.matches(regex));
    }
  }

  @Test
  @Tag("slow")
  void garbageIsRefusedAsASyntaxErrorOrElseEvaluates() {
    List<String> pieces =
        List.of(
            ("a|b| | | |(|)|'|'x'|,|=|<|>|+|-|*|/|0|1|9999999999|0x|0b|.|e|p|L|f|_| AND | OR |NOT "
                    + "| IN | LIKE | ESCAPE | IS | NULL | BETWEEN |TRUE|\0|\ud83d|😀|\\")
                .split("\\|"));
    EncodedMessage message = message(Map.of("a", 0, "b", "x"));
    Random random = new Random(4);
    int compiled = 0;
    for (int i = 0; i < 50_000; i++) {
      String text = String.join("", draw(random, 7, pieces));
      try {
        Selector.compile(text).matches(message, 1);
        compiled++;
      } catch (SelectorSyntaxException e) {
        assertThat(e.position()).as(text).isBetween(1, text.length() + 1);
      }
    }
    assertThat(compiled).isBetween(1000, 25_000);
  }
}
