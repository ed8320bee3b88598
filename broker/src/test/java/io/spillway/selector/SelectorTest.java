package io.spillway.selector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SelectorTest {
  private static final EncodedMessage MESSAGE =
      new MessageBuilder(Address.queue("q"))
          .persistent(true)
          .priority(7)
          .timestamp(100)
          .expiration(300)
          .deliveryTime(200)
          .messageId("ID:1")
          .correlationId("c-42")
          .type("it's")
          .properties(
              Map.of(
                  "i",
                  29,
                  "b",
                  (byte) 3,
                  "least",
                  Long.MIN_VALUE,
                  "f",
                  0.1f,
                  "d",
                  7000.0,
                  "s",
                  "a_😀%",
                  "two",
                  "2",
                  "yes",
                  true,
                  "$größe",
                  (short) 1,
                  "nan",
                  Double.NaN))
          .build();

  private static boolean matches(String selector) {
    return Selector.compile(selector).matches(MESSAGE, 1);
  }

  private static EncodedMessage withId(Object id) {
    return new MessageBuilder(Address.queue("q")).properties(Map.of("id", id)).build();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "JMSDeliveryMode = 'PERSISTENT' AND JMSPriority = 7 AND JMSMessageID = 'ID:1'",
        "JMSCorrelationID = 'c-42' AND JMSType = 'it''s'",
        "i % 2 = 1 AND -i % 10 = -9 AND 1 + i % 4 * 3 = 4 AND d % 0.75 = 0.25",
        "\"i\" = /* a comment */ 29 AND \"no such-name\" IS NULL",
        "JMSDestination LIKE 'queue://%' AND JMSReplyTo IS NULL",
        "AMQPriority = 7 AND AMQDurable = 'DURABLE' AND AMQTimestamp = 100 AND AMQSize > 52",
        "convert_string_expressions:two > 1 AND i = '29' AND yes = 'true' AND NOT (s > 1)",
        "hyphenated_props:convert_string_expressions:i-b IS NULL AND i - b = 26 AND two = 2",
        "JMSTimestamp = 100 AND JMSDeliveryTime = 200 AND JMSExpiration = 300",
        "i = 035 AND i = 0x1D AND i = 0b1_1101 AND i = 29L AND i = 2_9 AND i = +29",
        "d = 7E3 AND d = 7000. AND d = .7e+4 AND d = 7000d AND d = 7e3F AND 0x1.8p1 = b",
        "least = -9223372036854775808 AND least = 0x8000000000000000L",
        "0xFFFFFFFF = -1 AND 0xFFFFFFFFL = 4294967295 AND 0xE+1 = 15 AND 09.5 = 9.5",
        "f = 0.1f AND f <> 0.1 AND 16777217 = 16777216f AND 0.0 = -0.0",
        "2147483647 + 1 < 0 AND 2147483647L + 1 > 0 AND b * 100 = 300",
        "i / 2 = 14 AND i / 2.0 = 14.5 AND 2 + 3 * 4 - 6 / 2 - 1 = 10 AND - -i = 29",
        "d / 0 > 1e308 AND nan <> nan",
        "i between 29 and 30 aNd i Not Between 30 And 29",
        "s LIKE 'a___' AND s LIKE 'a!__!%' ESCAPE '!' AND s NOT LIKE 'a.*' AND s LIKE '%%'",
        "two IN ('1', '2') AND two NOT IN ('')",
        "missing IS NULL AND I IS NULL AND $größe IS NOT NULL",
        "yes OR yes AND FALSE",
        "missing OR yes",
        "NOT i = 1",
        "(i > 1) = yes",
        "\tyes\f=\r\nTRUE "
      })
  void theseAreTrue(String selector) {
    assertThat(matches(selector)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "two > 1",
        "two = 2",
        "two <> 2",
        "yes = 'true'",
        "two <= two",
        "nan = nan",
        "nan >= 0",
        "i IN ('29')",
        "i NOT IN ('29')",
        "i LIKE '29'",
        "i NOT LIKE 'x'",
        "two BETWEEN 1 AND 3",
        "two NOT BETWEEN 5 AND 6",
        "missing AND FALSE",
        "i BETWEEN missing AND 1",
        "NOT yes AND FALSE"
      })
  void theseAreFalse(String selector) {
    assertThat(matches(selector)).isFalse();
    assertThat(matches("NOT (" + selector + ")")).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "missing",
        "missing = missing",
        "missing + 1 > 0",
        "missing NOT IN ('a')",
        "missing LIKE '%'",
        "missing AND yes",
        "missing OR FALSE",
        "missing = 'a' OR missing = 'b'",
        "i / 0 = 1",
        "two + 1 = 3",
        "i"
      })
  void theseAreUnknown(String selector) {
    assertThat(matches(selector)).isFalse();
    assertThat(matches("NOT (" + selector + ")")).isFalse();
  }

  @Test
  void aBlankSelectorMatchesEverything() {
    assertThat(matches("")).isTrue();
    assertThat(matches(" \n")).isTrue();
  }

  @Test
  void theDeliveryCountComesFromTheCaller() {
    Selector again = Selector.compile("JMSRedelivered AND JMSXDeliveryCount = 2");

    assertThat(again.matches(MESSAGE, 1)).isFalse();
    assertThat(again.matches(MESSAGE, 2)).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
      a = ;                       4; the end
      = a 'b';                    1; expected an identifier
      a = 'b;                     5; closing quote
      a = "b";                    5; single quotes
      a != 1;                     3; <>
      a == 1;                     4; expected an identifier
      a /* b;                     3; no end
      a = NULL;                   5; IS NULL
      TRUE = 0;                   8; but this is a number
      escape = 0;                 1; expected an identifier
      a > 'b';                    5; expected a number
      a BETWEEN 'a' AND 'b';     11; expected a number
      a IN (1, 2);                7; a string
      a IN ();                    7; a string
      a LIKE 7;                   8; a string
      a LIKE 'x' ESCAPE 'ab';    19; one character
      a LIKE 'x!' ESCAPE '!';     8; ends with
      a + 1 IS NULL;              1; identifier
      a + 1;                      1; expected a condition
      a AND 'b';                  7; expected a condition
      a NOT NULL;                 7; BETWEEN, IN or LIKE
      a < b < c;                  7; the end
      (a;                         3; or ')'
      a = 08;                     5; Java's syntax
      a = 1_;                     5; Java's syntax
      a = 1e999;                  5; range
      a = 9223372036854775808;    5; range
      """)
  void aMalformedSelectorIsRefusedWithItsPosition(String selector, int position, String problem) {
    assertThatExceptionOfType(SelectorSyntaxException.class)
        .isThrownBy(() -> Selector.compile(selector))
        .withMessageContainingAll("position " + position + " ", problem)
        .returns(position, SelectorSyntaxException::position);
  }

  @ParameterizedTest
  @ValueSource(strings = {"(", "NOT ", "-", " "})
  void aSelectorPastALimitIsRefused(String piece) {
    String selector = piece.repeat(piece.isBlank() ? Selector.MAX_LENGTH : 100_000) + "a";

    assertThatExceptionOfType(SelectorSyntaxException.class)
        .isThrownBy(() -> Selector.compile(selector))
        .withMessageContaining("limit")
        .satisfies(e -> assertThat(e.getMessage()).hasSizeLessThan(500));
  }

  @Test
  void theDeepestSelectorFitsASmallStack() throws Exception {
    String selector =
        "FALSE OR yes AND (".repeat(Selector.MAX_DEPTH) + "yes" + ")".repeat(Selector.MAX_DEPTH);
    FutureTask<Boolean> task = new FutureTask<>(() -> matches(selector));

    new Thread(null, task, "small-stack", 256 * 1024).start();

    assertThat(task.get()).isTrue();
  }

  @Test
  void chainsOfThousandsOfTermsWork() {
    String ors = chain("JMSCorrelationID='c-%d'", " OR ");

    assertThat(matches(ors)).isTrue();
    assertThat(Selector.compile(ors).equality().orElseThrow().valueHashes()).hasSize(20_000);
    assertThat(matches(chain("(i <> -%d)", " AND "))).isTrue();
    assertThat(matches("JMSCorrelationID IN (" + chain("'c-%d'", ",") + ")")).isTrue();
    assertThat(matches(chain("%d", "+") + " = 199990000")).isTrue();
  }

  private static String chain(String term, String operator) {
    return IntStream.range(0, 20_000)
        .mapToObj(term::formatted)
        .collect(Collectors.joining(operator));
  }

  @Test
  void likeDoesNotBacktrackExponentially() {
    Selector selector = Selector.compile("id LIKE '" + "%a".repeat(400) + "%b'");

    assertThat(selector.matches(withId("a".repeat(100_000)), 1)).isFalse();
    assertThatExceptionOfType(SelectorSyntaxException.class)
        .isThrownBy(() -> Selector.compile("id LIKE '" + "_".repeat(1001) + "'"))
        .withMessageContaining("limit of 1000");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
      a = 'x';                                               a; 1
      'x' = a;                                               a; 1
      a = -5;                                                a; 1
      a IN ('x', 'y', 'x');                                  a; 2
      a = 5 OR (a = 5.0 OR a IN ('x'));                      a; 2
      b > 1 AND a = 'x';                                     a; 1
      (b = 1 AND a = 2) OR (a = 3 AND c = 4);                a; 2
      JMSPriority = 4 AND b = TRUE AND a = 1;                a; 1
      a = 1 AND JMSCorrelationID = 'x';       JMSCorrelationID; 1
      JMSXDeliveryCount = 1 AND JMSPriority = 4;   JMSPriority; 1
      """)
  void anEqualityIsFoundForTheIndex(String selector, String identifier, int hashes) {
    Equality equality = Selector.compile(selector).equality().orElseThrow();

    assertThat(equality.identifier()).isEqualTo(Identifier.of(identifier));
    assertThat(equality.valueHashes()).hasSize(hashes);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a <> 1",
        "a = b",
        "a = 1 OR b = 1",
        "a = 1 OR a > 5",
        "NOT a = 1",
        "a NOT IN ('x')",
        "JMSXDeliveryCount = 1",
        "JMSRedelivered = TRUE",
        "a = 1e18",
        ""
      })
  void noEqualityIsClaimedWhereAnIndexCouldMissAMatch(String selector) {
    assertThat(Selector.compile(selector).equality()).isEmpty();
  }

  @Test
  void aNumberHasOneHashWhateverItsTypeAndLargeNeighboursDoNotShareOne() {
    Identifier id = Identifier.of("id");

    assertThat(new Object[] {(byte) 5, (short) 5, 5L, 5f, 5.0})
        .allSatisfy(five -> assertThat(id.hashOf(withId(five))).isEqualTo(id.hashOf(withId(5))));
    assertThat(LongStream.range(0, 1000).mapToObj(n -> id.hashOf(withId((1L << 60) + n))))
        .doesNotHaveDuplicates();
    assertThat(id.hashOf(MESSAGE)).isEmpty();
  }
}
