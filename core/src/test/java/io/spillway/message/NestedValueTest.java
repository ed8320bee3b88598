package io.spillway.message;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class NestedValueTest {
  private static final Address QUEUE = Address.queue("q");

  private static EncodedMessage holding(Object value) {
    Map<String, Object> entries = new LinkedHashMap<>();
    entries.put("v", value);
    entries.put("after", 7);
    return new MessageBuilder(QUEUE).properties(entries).body(Body.map(entries)).build();
  }

  /** Gives arrays a value, and keeps the order of a map's entries and the type of each number. */
  private static Object comparable(Object value) {
    if (value instanceof Map<?, ?> map) {
      return Map.of(
          "map",
          map.entrySet().stream()
              .map(e -> Arrays.asList(e.getKey(), comparable(e.getValue())))
              .toList());
    }
    if (value instanceof List<?> list) {
      return list.stream().map(NestedValueTest::comparable).toList();
    }
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
  }

  @Test
  void anyNestedValueSurvivesEncodingAmendingAndForwarding() {
    for (long seed = 0; seed < 1000; seed++) {
      Object value = new RandomMessages(new Random(seed)).nested(5);
      EncodedMessage sent = EncodedMessage.parse(holding(value).bytes());
      EncodedMessage amended =
          EncodedMessage.parse(sent.amend(Set.of(), Map.of("added", 1)).build().bytes());

      for (Object read : List.of(amended.property("v"), amended.mapBody().get("v"))) {
        assertThat(comparable(NestedValue.decoded(read)))
            .as("seed %s", seed)
            .isEqualTo(comparable(value));
        assertThat(read).isEqualTo(sent.property("v")).hasSameHashCodeAs(sent.property("v"));
      }
      assertThat(amended.property("after")).isEqualTo(7);
      assertThat(holding(sent.property("v")).bytes()).isEqualTo(sent.bytes());
    }
  }

  @Test
  void aDamagedMessageIsRefusedOrCanBeReadToTheEnd() {
    int refused = 0;
    int accepted = 0;
    for (long seed = 0; seed < 5000; seed++) {
      Random random = new Random(seed);
      byte[] bytes = holding(new RandomMessages(random).nested(3)).bytes();
      int at = random.nextInt(Layout.HEADER_SIZE, bytes.length);
      bytes[at] = (byte) (random.nextBoolean() ? random.nextInt(15) : random.nextInt());
      EncodedMessage message;
      try {
        message = EncodedMessage.parse(bytes);
      } catch (MalformedMessageException e) {
        refused++;
        continue;
      }
      accepted++;
      message.properties().values().forEach(NestedValue::decoded);
      message.mapBody().values().forEach(NestedValue::decoded);
      assertThat(message.mapBody().toString()).startsWith("{");
    }
    assertThat(List.of(refused, accepted)).allMatch(count -> count > 500);
  }

  @Test
  void theLayoutIsAsDocumented() {
    EncodedMessage message =
        new MessageBuilder(QUEUE)
            .body(Body.map(Map.of("m", Map.of("k", List.of(true, "a")))))
            .build();
    assertThat(HexFormat.of().formatHex(message.bytes(), message.bodyOffset(), message.size()))
        .isEqualTo("016d" + "0c0000000b" + "016b" + "0d00000004" + "02" + "090161");
  }

  @Test
  void theWriterAndTheCheckHaveTheSameLimitOfDepth() {
    Object deepest = List.of();
    for (int level = 1; level < NestedValue.MAX_DEPTH; level++) {
      deepest = level % 2 == 0 ? List.of(deepest) : Map.of("k", deepest);
    }
    Object encoded = EncodedMessage.parse(holding(deepest).bytes()).property("v");
    assertThat(NestedValue.decoded(encoded)).isEqualTo(deepest);

    assertOverTheLimit(deepest, encoded, "more than 100 levels");
  }

  @Test
  void theWriterAndTheCheckHaveTheSameLimitOfSize() {
    Object largest = Collections.nCopies(NestedValue.MAX_VALUES, true);
    Object encoded = EncodedMessage.parse(holding(largest).bytes()).property("v");

    assertOverTheLimit(largest, encoded, "more than 1000000 values");
  }

  /** The writer copies an encoded value unseen, which makes the bytes of a faulty client. */
  private static void assertOverTheLimit(Object atTheLimit, Object encoded, String reason) {
    assertThatThrownBy(() -> holding(List.of(atTheLimit)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(reason);
    byte[] bytes = holding(List.of(encoded)).bytes();
    assertThatThrownBy(() -> EncodedMessage.parse(bytes))
        .isInstanceOf(MalformedMessageException.class)
        .hasMessageContaining(reason);
  }

  @Test
  void aCycleOrAGraphThatUnfoldsIsRefused() {
    List<Object> cycle = new ArrayList<>();
    cycle.add(cycle);
    assertThatThrownBy(() -> holding(cycle)).hasMessageContaining("levels deep");

    List<Object> doubling = new ArrayList<>(List.of(1));
    for (int level = 0; level < 60; level++) {
      doubling = List.of(doubling, doubling);
    }
    Object vast = doubling;
    assertThatThrownBy(() -> holding(vast)).hasMessageContaining("1000000 values");
  }

  @Test
  void aStreamAGroupAndADuplicateIdCannotBeNested() {
    for (MessageBuilder builder :
        List.of(
            new MessageBuilder(QUEUE).body(Body.stream(List.of(List.of()))),
            new MessageBuilder(QUEUE).properties(Map.of("JMSXGroupID", List.of())),
            new MessageBuilder(QUEUE).properties(Map.of("_AMQ_DUPL_ID", Map.of())))) {
      assertThatThrownBy(() -> EncodedMessage.parse(builder.build().bytes()))
          .isInstanceOf(MalformedMessageException.class)
          .hasMessageContaining("a map or a list");
    }
  }

  @Test
  void aDescriptionIsTheStartOfTheWholeAndStopsSoonAfterItsLimit() {
    for (long seed = 0; seed < 500; seed++) {
      var value =
          (NestedValue) holding(new RandomMessages(new Random(seed)).nested(4)).property("v");
      String whole = value.toString();
      String brief = value.describe(40);

      assertThat(brief)
          .startsWith(whole.substring(0, Math.min(40, whole.length())))
          .hasSizeLessThan(200);
      assertThat(brief.length() > 40).isEqualTo(whole.length() > 40);
    }
  }
}
