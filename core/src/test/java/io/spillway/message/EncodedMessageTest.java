package io.spillway.message;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class EncodedMessageTest {
  private final Random random = new Random(3);
  private final RandomMessages parts = new RandomMessages(random);

  @Test
  void theExampleInTheFormatPageIsWhatIsWritten() {
    EncodedMessage message =
        builder()
            .timestamp(1000)
            .deliveryTime(1000)
            .compactId(new CompactId(0xAB, 7))
            .properties(Map.of("n", 5))
            .body(Body.text("hi"))
            .build();

    assertThat(HexFormat.of().formatHex(message.bytes()))
        .isEqualTo(
            """
            01 05 04 01
            00000000000003e8 0000000000000000 00000000000003e8
            00000000000000ab 0000000000000007
            0000003b 00000042
            01 01 71  00  00 00 00
            01 6e 05 00000005
            68 69
            """
                .replaceAll("\\s", ""));
    assertThat(message.messageId()).isEqualTo("ID:00000000000000ab-0000000000000007");
  }

  @Test
  void headersComeBackExactly() {
    for (int i = 0; i < 2000; i++) {
      Address destination = parts.address();
      Address replyTo = random.nextBoolean() ? parts.address() : null;
      String id = parts.textOrNull();
      String correlationId = parts.textOrNull();
      String type = parts.textOrNull();
      long time = random.nextLong(Long.MAX_VALUE - 2);

      EncodedMessage message =
          parsed(
              new MessageBuilder(destination)
                  .replyTo(replyTo)
                  .messageId(id)
                  .correlationId(correlationId)
                  .type(type)
                  .priority(i % 10)
                  .persistent(i % 2 == 0)
                  .delayed(i % 3 == 0)
                  .timestamp(time)
                  .expiration(time + 1)
                  .deliveryTime(time + 2));

      assertThat(headersOf(message))
          .containsExactly(
              destination, replyTo, id, correlationId, type, i % 10, i % 2 == 0, time, time + 2);
      assertThat(message.expiration()).isEqualTo(time + 1);
      assertThat(message.delayed()).isEqualTo(i % 3 == 0);
    }
  }

  @Test
  void propertiesComeBackExactlyOneByOneAndTogether() {
    for (int i = 0; i < 2000; i++) {
      Map<String, Object> properties = parts.properties();
      EncodedMessage message = parsed(builder().properties(properties).body(Body.map(parts.map())));

      assertThat(message.properties()).containsExactlyEntriesOf(properties);
      properties.forEach(
          (name, value) -> {
            assertThat(message.property(name)).isEqualTo(value);
            assertThat(message.hasProperty(PropertyName.of(name))).isTrue();
          });
      assertThat(message.property("absent")).isNull();
      assertThat(message.groupId()).isEqualTo(properties.get("JMSXGroupID"));
      assertThat(message.duplicateId()).isEqualTo(properties.get("_AMQ_DUPL_ID"));
    }
  }

  @Test
  void bodiesComeBackExactly() {
    for (int i = 0; i < 2000; i++) {
      String text = parts.textOrNull();
      assertThat(parsed(builder().body(Body.text(text))).textBody()).isEqualTo(text);

      byte[] bytes = parts.bytes();
      assertThat(bodyOf(parsed(builder().body(Body.bytes(bytes))))).isEqualTo(bytes);

      List<Object> stream = parts.stream();
      assertThat(parsed(builder().body(Body.stream(stream))).streamBody().toArray())
          .isEqualTo(stream.toArray());

      Map<String, Object> map = parts.map();
      Map<String, Object> decoded = parsed(builder().body(Body.map(map))).mapBody();
      assertThat(decoded.keySet()).containsExactlyElementsOf(map.keySet());
      assertThat(decoded.values().toArray()).isEqualTo(map.values().toArray());
    }
  }

  @Test
  void stringsOfEveryLengthClassFitAnywhere() {
    for (int length : new int[] {127, 128, 16_383, 16_384, 65_536, 2_097_151, 2_097_152}) {
      String text = "x".repeat(length - 4) + "\uD83D\uDE00";
      EncodedMessage message =
          parsed(
              builder().correlationId(text).properties(Map.of(text, text)).body(Body.text(text)));
      assertThat(List.of(message.correlationId(), message.property(text), message.textBody()))
          .containsOnly(text);
    }
  }

  @Test
  void anAmendedCopyKeepsItsIdentityAndLosesItsDelayAndDuplicateId() {
    for (int i = 0; i < 1000; i++) {
      EncodedMessage plain = parts.message();
      Map<String, Object> properties = plain.properties();
      EncodedMessage original =
          MessageBuilder.copyOf(plain).properties(properties).delayed(true).expiration(5).build();

      EncodedMessage copy =
          EncodedMessage.parse(
              original
                  .amend(Set.of(), Map.of("why", "x"))
                  .expiration(9)
                  .delayed(false)
                  .build()
                  .bytes());

      properties.remove("_AMQ_DUPL_ID");
      properties.put("why", "x");
      assertThat(copy.properties()).isEqualTo(properties);
      assertThat(headersOf(copy)).isEqualTo(headersOf(plain));
      assertThat(copy.rawCorrelationId()).isEqualTo(plain.rawCorrelationId());
      assertThat(copy.bodyType()).isEqualTo(plain.bodyType());
      assertThat(copy.hasNullBody()).isEqualTo(plain.hasNullBody());
      assertThat(bodyOf(copy)).isEqualTo(bodyOf(plain));
      assertThat(copy.groupId()).isEqualTo(plain.groupId());
      assertThat(copy.expiration()).isEqualTo(9);
      assertThat(copy.delayed()).isFalse();
      assertThat(copy.duplicateId()).isNull();
    }
  }

  @Test
  @Tag("slow")
  void damagedBytesAreRefusedOrElseCanBeReadInFull() {
    int refused = 0;
    int rounds = 100_000;
    for (int i = 0; i < rounds; i++) {
      EncodedMessage message;
      try {
        message = EncodedMessage.parse(damaged(parts.message().bytes()));
      } catch (MalformedMessageException expected) {
        refused++;
        continue;
      }
      EncodedMessage copy = EncodedMessage.parse(message.amend(Set.of(), Map.of()).build().bytes());
      assertThat(headersOf(copy)).isEqualTo(headersOf(message));
      assertThat(copy.groupId()).isEqualTo(message.groupId());
      assertThat(decodedBody(copy)).isEqualTo(decodedBody(message));
    }
    assertThat(refused).as("both outcomes are exercised").isBetween(rounds / 10, rounds * 9 / 10);
  }

  @Test
  void anAmendedCopyReplacesAndDropsPropertiesByName() {
    EncodedMessage original =
        builder().properties(Map.of("JMSXGroupID", "g", "why", "old", "kept", 1)).build();

    EncodedMessage copy =
        EncodedMessage.parse(
            original.amend(Set.of("JMSXGroupID"), Map.of("why", "new")).build().bytes());

    List<String> seen = new ArrayList<>();
    copy.forEachProperty((name, value) -> seen.add(name + "=" + value));
    assertThat(seen).containsExactly("kept=1", "why=new");
    assertThat(copy.groupId()).isNull();
  }

  @Test
  void aHugeLengthIsRefusedWithoutBeingAllocated() {
    byte[] bytes = builder().body(Body.stream(List.of(new byte[4]))).build().bytes();
    System.arraycopy(HexFormat.of().parseHex("f0ffffff07"), 0, bytes, bytes.length - 5, 5);
    assertThatThrownBy(() -> EncodedMessage.parse(bytes))
        .isInstanceOf(MalformedMessageException.class)
        .hasMessageContaining("2147483632 bytes");
  }

  @Test
  void aNewerFormatIsRefusedByName() {
    byte[] bytes = builder().build().bytes();
    bytes[0] = 2;
    assertThatThrownBy(() -> EncodedMessage.parse(bytes))
        .isInstanceOf(MalformedMessageException.class)
        .hasMessageContaining("format version is 2");
  }

  @Test
  void aDestinationsNameMustBeWithinItsLimits() {
    String longest = "\u20AC".repeat(Address.MAX_NAME_LENGTH);
    assertThat(parsed(new MessageBuilder(Address.queue(longest))).destination().name())
        .isEqualTo(longest);
    for (String name : List.of("", "x".repeat(Address.MAX_NAME_LENGTH + 1), longest + "x")) {
      assertThatThrownBy(() -> parsed(new MessageBuilder(Address.queue(name))))
          .isInstanceOf(MalformedMessageException.class);
      assertThatThrownBy(() -> parsed(builder().replyTo(Address.queue(name))))
          .isInstanceOf(MalformedMessageException.class);
    }
  }

  @Test
  void aMessageTooLargeForAnArrayIsRefusedBeforeItIsAllocated() {
    Body body = Body.stream(Collections.nCopies(4096, new byte[1 << 20]));
    assertThatThrownBy(() -> builder().body(body).build())
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("none can take over");
  }

  private byte[] damaged(byte[] bytes) {
    if (random.nextInt(8) == 0) {
      return Arrays.copyOf(bytes, random.nextInt(bytes.length + 8));
    }
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      int at = random.nextInt(bytes.length);
      switch (random.nextInt(4)) {
        case 0 -> bytes[at] ^= (byte) (1 << random.nextInt(8));
        case 1 -> bytes[at] = (byte) random.nextInt(13);
        case 2 -> Arrays.fill(bytes, at, Math.min(at + 5, bytes.length), (byte) 0xFF);
        default -> bytes[at] = (byte) random.nextInt();
      }
    }
    return bytes;
  }

  private static MessageBuilder builder() {
    return new MessageBuilder(Address.queue("q"));
  }

  private static EncodedMessage parsed(MessageBuilder builder) {
    return EncodedMessage.parse(builder.build().bytes());
  }

  private static List<Object> headersOf(EncodedMessage message) {
    return Arrays.asList(
        message.destination(),
        message.replyTo(),
        message.messageId(),
        message.correlationId(),
        message.type(),
        message.priority(),
        message.persistent(),
        message.timestamp(),
        message.deliveryTime());
  }

  private static byte[] bodyOf(EncodedMessage message) {
    return Arrays.copyOfRange(message.bytes(), message.bodyOffset(), message.size());
  }

  private static Object decodedBody(EncodedMessage message) {
    return switch (message.bodyType()) {
      case TEXT -> message.textBody();
      case MAP -> message.mapBody().values().toArray();
      case STREAM -> message.streamBody().toArray();
      case NONE, BYTES, OBJECT -> bodyOf(message);
    };
  }

  @Test
  void anEnvelopeIsNotAmongThePropertiesAndOutlastsAnAmendment() {
    ByteBuffer bytes = ByteBuffer.wrap(new byte[] {1, 2, 3}, 1, 2);
    MessageBuilder builder = new MessageBuilder(Address.queue("q")).properties(Map.of("n", 1));
    EncodedMessage message =
        EncodedMessage.parse(builder.envelope(new Envelope(bytes, false)).build().bytes());
    assertThat(message.properties()).isEqualTo(Map.of("n", 1));
    assertThat(message.envelope()).isEqualTo(new Envelope(bytes, false));

    EncodedMessage amended = message.amend(Set.of("n"), Map.of("m", 2)).build();
    assertThat(amended.properties()).isEqualTo(Map.of("m", 2));
    assertThat(amended.envelope()).isEqualTo(new Envelope(bytes, true));
  }
}
