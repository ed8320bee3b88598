package io.spillway.protocol.amqp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.link.BrokerException;
import io.spillway.message.Address;
import io.spillway.message.Body;
import io.spillway.message.BodyType;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import io.spillway.message.Schedule;
import java.util.Arrays;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.UnsignedByte;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.apache.qpid.protonj2.types.messaging.AmqpSequence;
import org.apache.qpid.protonj2.types.messaging.AmqpValue;
import org.apache.qpid.protonj2.types.messaging.ApplicationProperties;
import org.apache.qpid.protonj2.types.messaging.Data;
import org.apache.qpid.protonj2.types.messaging.DeliveryAnnotations;
import org.apache.qpid.protonj2.types.messaging.Footer;
import org.apache.qpid.protonj2.types.messaging.Header;
import org.apache.qpid.protonj2.types.messaging.MessageAnnotations;
import org.apache.qpid.protonj2.types.messaging.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The tables of {@code docs/reference/amqp-messages.md}. */
class TranslationTest {
  private static EncodedMessage stored(Object... sections) {
    return Messages.stored(Messages.encode(sections));
  }

  private static <T> T sectionSent(EncodedMessage stored, Class<T> type) {
    return Messages.decode(Messages.sent(stored)).stream()
        .filter(type::isInstance)
        .map(type::cast)
        .findFirst()
        .orElseThrow();
  }

  static Stream<Object[]> bodies() {
    byte[] hi = "hi".getBytes(UTF_8);
    return Stream.of(
        new Object[] {BodyType.NONE, List.of(new Properties())},
        new Object[] {BodyType.NONE, List.of(new AmqpValue<>(null))},
        new Object[] {BodyType.TEXT, List.of(new AmqpValue<>("żółw 🐢"))},
        new Object[] {
          BodyType.TEXT, List.of(new Properties().setContentType("application/json"), new Data(hi))
        },
        new Object[] {
          BodyType.BYTES,
          List.of(new Properties().setContentType("text/plain"), new Data(new byte[] {-1}))
        },
        new Object[] {
          BodyType.BYTES,
          List.of(new Data(hi), new Data(hi), new Data(new byte[0]), new Footer(Map.of()))
        },
        new Object[] {BodyType.BYTES, List.of(new AmqpValue<>(new Binary(hi)))},
        new Object[] {
          BodyType.OBJECT,
          List.of(
              new Properties().setContentType("application/x-java-serialized-object"), new Data(hi))
        },
        new Object[] {
          BodyType.MAP, List.of(new AmqpValue<>(Map.of(1, List.of(UUID.randomUUID()))))
        },
        new Object[] {
          BodyType.STREAM, List.of(new AmqpSequence<>(List.of(1)), new AmqpSequence<>(List.of('c')))
        },
        new Object[] {BodyType.STREAM, List.of(new AmqpValue<>(new int[] {1, 2}))},
        new Object[] {BodyType.STREAM, List.of(new AmqpValue<>(7L))},
        new Object[] {BodyType.BYTES, List.of(new AmqpValue<>(List.of(List.of(1))))});
  }

  @ParameterizedTest
  @MethodSource("bodies")
  void eachBodyHasItsJmsTypeAndKeepsItsBytes(BodyType type, List<Object> sections) {
    byte[] bytes = Messages.encode(sections.toArray());
    EncodedMessage stored = Messages.stored(bytes);
    assertThat(stored.bodyType()).isEqualTo(type);
    assertThat(Messages.afterHeader(Messages.sent(stored))).isEqualTo(bytes);
  }

  @Test
  void fieldsBecomeHeadersAndProperties() {
    EncodedMessage stored =
        stored(
            new Header().setDurable(true).setPriority((byte) 200),
            new DeliveryAnnotations(Map.of(Symbol.valueOf("hop"), 1)),
            new MessageAnnotations(Map.of(Symbol.valueOf("x-opt-delivery-time"), Long.MAX_VALUE)),
            new Properties()
                .setSubject("s")
                .setReplyTo("topic://r")
                .setCreationTime(5L)
                .setAbsoluteExpiryTime(6L)
                .setGroupId("g")
                .setGroupSequence(-1),
            new ApplicationProperties(
                Map.of(
                    "byte",
                    UnsignedByte.valueOf((byte) 200),
                    "huge",
                    UnsignedLong.valueOf(-1L),
                    "when",
                    new Date(7))));

    assertThat(
            List.of(
                stored.persistent(),
                stored.priority(),
                stored.delayed(),
                stored.timestamp(),
                stored.expiration()))
        .containsExactly(true, 9, true, 5L, 6L);
    assertThat(stored.type()).isEqualTo("s");
    assertThat(stored.replyTo()).isEqualTo(Address.topic("r"));
    assertThat(stored.properties())
        .isEqualTo(
            Map.of(
                "byte",
                (short) 200,
                "huge",
                "18446744073709551615",
                "when",
                7L,
                "JMSXGroupID",
                "g",
                "JMSXGroupSeq",
                -1));
    assertThat(Messages.decode(Messages.sent(stored)))
        .noneMatch(DeliveryAnnotations.class::isInstance);
  }

  @Test
  void anIdThatAJmsServiceCopiesToItsReplyKeepsItsType() {
    for (Object id :
        List.of(
            "plain",
            "ID:jms",
            "ID:AMQP_UUID:no",
            UUID.randomUUID(),
            UnsignedLong.valueOf(-1L),
            new Binary(new byte[] {1, -1}))) {
      EncodedMessage request = stored(new Properties().setMessageId(id).setCorrelationId(id));
      assertThat(request.messageId()).startsWith("ID:");
      for (String copied : Arrays.asList(request.messageId(), request.correlationId())) {
        EncodedMessage reply = new MessageBuilder(Address.queue("r")).correlationId(copied).build();
        assertThat(sectionSent(reply, Properties.class).getCorrelationId()).isEqualTo(id);
      }
    }
  }

  @Test
  void aDeadLetterGetsTheBrokersChangesAndKeepsItsTypes() {
    var own =
        Map.<String, Object>of(
            "byte", UnsignedByte.valueOf((byte) 1), "raw", new Binary(new byte[2]));
    EncodedMessage letter =
        stored(new Properties().setAbsoluteExpiryTime(6L), new ApplicationProperties(own))
            .amend(Set.of(), Map.of("why", "late"))
            .expiration(0)
            .build();

    assertThat(sectionSent(letter, Properties.class).hasAbsoluteExpiryTime()).isFalse();
    assertThat(sectionSent(letter, ApplicationProperties.class).getValue())
        .containsAllEntriesOf(own)
        .containsEntry("why", "late")
        .hasSize(3);
  }

  @Test
  void classicsAnnotationsMakeAJobWhoseCopiesLackThem() {
    Map<Symbol, Object> annotations =
        Map.of(
            Symbol.valueOf("x-opt-delivery-cron"),
            "0 0 1 1 *",
            Symbol.valueOf("x-opt-delivery-delay"),
            3000L,
            Symbol.valueOf("x-opt-delivery-period"),
            500L,
            Symbol.valueOf("x-opt-delivery-repeat"),
            2,
            Symbol.valueOf("x-own"),
            List.of(1));
    EncodedMessage job = stored(new MessageAnnotations(annotations), new AmqpValue<>("tick"));

    assertThat(Schedule.isJob(job)).isTrue();
    assertThat(Schedule.read(job.properties()::get))
        .isEqualTo(new Schedule("0 0 1 1 *", 3000, 500, 2));
    EncodedMessage copy = job.amend(Schedule.PROPERTIES, Map.of()).build();
    assertThat(sectionSent(copy, MessageAnnotations.class).getValue())
        .isEqualTo(Map.of(Symbol.valueOf("x-own"), List.of(1)));
  }

  @ParameterizedTest
  @ValueSource(strings = {Schedule.DELAY, Schedule.PERIOD})
  void anExpiryThatADelayHasMovedIsSentAsItNowIs(String delay) {
    EncodedMessage stored =
        stored(
            new Properties().setAbsoluteExpiryTime(System.currentTimeMillis() + 1000),
            new ApplicationProperties(Map.of(delay, 60_000)));
    assertThat(sectionSent(stored, Properties.class).getAbsoluteExpiryTime())
        .isEqualTo(stored.expiration())
        .isGreaterThan(stored.deliveryTime());
  }

  @Test
  void stompsHeadersSayWhatBytesAre() {
    MessageBuilder bytes = new MessageBuilder(Address.queue("q")).body(Body.bytes(new byte[1]));
    assertThat(sectionSent(bytes.build(), Properties.class).getContentType())
        .isEqualTo("application/octet-stream");
    bytes.properties(Map.of("content-type", "application/json", "content-encoding", "gzip"));
    Properties sent = sectionSent(bytes.build(), Properties.class);
    assertThat(List.of(sent.getContentType(), sent.getContentEncoding()))
        .containsExactly("application/json", "gzip");
  }

  @Test
  void aLoneSurrogateInJavasTextIsSentAsAReplacement() {
    EncodedMessage stored =
        new MessageBuilder(Address.queue("q")).type("é\ud800").body(Body.text("한\ud800")).build();
    assertThat(sectionSent(stored, Properties.class).getSubject()).isEqualTo("é?");
    assertThat(sectionSent(stored, AmqpValue.class).getValue()).isEqualTo("한\ufffd");
    assertThat(stored.textBody()).isEqualTo("한\ud800");
  }

  @ParameterizedTest
  @CsvSource({
    "005377a101ff, not UTF-8",
    "005375a005ff, middle of a section",
    "00537740 00537740, cannot come",
    "00537345 00537045, cannot come",
    "005375a000 005377a100, cannot come",
    "00537945, unknown section",
    "005374a100, another type",
    "005374c10f02a10b4a4d535847726f7570494445, cannot be a map"
  })
  void aMalformedMessageIsRefusedWithItsCause(String hex, String cause) {
    assertThatThrownBy(() -> Messages.stored(HexFormat.of().parseHex(hex.replace(" ", ""))))
        .isInstanceOf(BrokerException.class)
        .hasMessageContaining(cause);
  }
}
