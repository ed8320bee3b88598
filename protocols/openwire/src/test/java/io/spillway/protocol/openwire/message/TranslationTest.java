package io.spillway.protocol.openwire.message;

import static io.spillway.protocol.openwire.codec.ClassicPeer.MAX_MESSAGE_BYTES;
import static io.spillway.protocol.openwire.codec.ClassicPeer.addressed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.config.CompositeDestination;
import io.spillway.link.BrokerException;
import io.spillway.message.Address;
import io.spillway.message.CompactId;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import io.spillway.message.NestedValue;
import io.spillway.message.Schedule;
import io.spillway.protocol.openwire.codec.ClassicPeer;
import jakarta.jms.JMSException;
import jakarta.jms.MessageEOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.activemq.command.ActiveMQBlobMessage;
import org.apache.activemq.command.ActiveMQBytesMessage;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQMapMessage;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQObjectMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQStreamMessage;
import org.apache.activemq.command.ActiveMQTempQueue;
import org.apache.activemq.command.ActiveMQTextMessage;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.util.ByteSequence;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Messages go from Classic's classes into the store's encoding, and back. */
class TranslationTest {
  private static final String AWKWARD = "a\u0000é€\ud83d\ude00";
  private static final Address ORDERS = Address.queue("orders");

  private final ClassicPeer peer = ClassicPeer.loggedIn(options -> {});

  TranslationTest() throws IOException {}

  private EncodedMessage store(ActiveMQMessage message) throws IOException {
    var decoded = (ActiveMQMessage) peer.send(message);
    return EncodedMessage.parse(InboundMessages.translate(decoded, MAX_MESSAGE_BYTES).bytes());
  }

  private ActiveMQMessage deliver(EncodedMessage stored) throws IOException {
    return peer.deliver(OutboundMessage.of(stored, 99, 1));
  }

  @SuppressWarnings("unchecked")
  private <M extends ActiveMQMessage> M relay(M message) throws IOException {
    return (M) deliver(store(message));
  }

  private void assertRefused(ActiveMQMessage message, String reason) {
    assertThatThrownBy(() -> store(message))
        .isInstanceOf(BrokerException.class)
        .hasMessageContaining(reason);
  }

  @Test
  void everyHeaderComesBack() throws IOException {
    ActiveMQMessage sent = addressed(new ActiveMQMessage());
    sent.setPersistent(true);
    sent.setPriority((byte) 7);
    sent.setTimestamp(1000);
    sent.setExpiration(Long.MAX_VALUE);
    sent.setCorrelationId(AWKWARD);
    sent.setType("order");
    sent.setGroupID("group");
    sent.setGroupSequence(-1);
    sent.setUserID("ann");
    sent.setReplyTo(new ActiveMQTempQueue("ID:host-1-1:1:9"));
    sent.setOriginalDestination(new ActiveMQTopic("news"));

    EncodedMessage stored = store(sent);
    ActiveMQMessage received = peer.deliver(OutboundMessage.of(stored, 99, 3));

    assertThat(stored.groupId()).isEqualTo("group");
    assertThat(stored.messageId()).isEqualTo("ID:host-1-1:1:2:3:7");
    assertThat(received)
        .usingRecursiveComparison()
        .comparingOnlyFields(
            "persistent",
            "priority",
            "timestamp",
            "expiration",
            "correlationId",
            "type",
            "groupID",
            "groupSequence",
            "userID")
        .isEqualTo(sent);
    assertThat(
            List.of(
                received.getDestination(),
                received.getReplyTo(),
                received.getOriginalDestination()))
        .containsExactly(sent.getDestination(), sent.getReplyTo(), sent.getOriginalDestination());
    assertThat((Object) received.getMessageId()).isEqualTo(sent.getMessageId());
    assertThat(received.getMessageId().getBrokerSequenceId()).isEqualTo(99);
    assertThat(received.getRedeliveryCounter()).isEqualTo(2);
    assertThat(received.getProperties()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 20_000})
  void textsComeBackWholeWhetherCompressedOrNot(int repeats) throws Exception {
    for (String text : List.of("plain".repeat(repeats), (AWKWARD + "\ud800").repeat(repeats))) {
      ActiveMQTextMessage sent = addressed(new ActiveMQTextMessage());
      sent.setText(text);
      assertThat(relay(sent).getText()).isEqualTo(text);
      sent.compress();
      assertThat(store(sent).textBody()).isEqualTo(text);
    }
  }

  @Test
  void aTranslatedMessageLetsGoOfItsFrameAndKeepsItsSize() throws Exception {
    ActiveMQTextMessage sent = addressed(new ActiveMQTextMessage());
    sent.setText("x".repeat(5000));
    sent.setIntProperty("n", 1);
    var decoded = (ActiveMQMessage) peer.send(sent);

    InboundMessages.translate(decoded, MAX_MESSAGE_BYTES);

    assertThat(decoded.getContent().getData()).isEmpty();
    assertThat(decoded.getMarshalledProperties().getData()).isEmpty();
    assertThat(decoded.getSize()).isEqualTo(sent.getSize());
  }

  @Test
  void absentBodiesStayAbsent() throws Exception {
    assertThat(relay(addressed(new ActiveMQTextMessage())).getText()).isNull();
    assertThat(relay(addressed(new ActiveMQObjectMessage())).getObject()).isNull();
    assertThat(relay(addressed(new ActiveMQBytesMessage())).getBodyLength()).isZero();
    assertThat(relay(addressed(new ActiveMQMapMessage())).getContentMap()).isEmpty();
    assertThatThrownBy(relay(addressed(new ActiveMQStreamMessage()))::readObject)
        .isInstanceOf(MessageEOFException.class);
  }

  @Test
  void anObjectIsOnlyBytes() throws IOException {
    ActiveMQObjectMessage sent = addressed(new ActiveMQObjectMessage());
    sent.setContent(new ByteSequence(new byte[] {1, 2, 3}));

    assertThat(relay(sent).getContent().getData()).containsExactly(1, 2, 3);
  }

  @Test
  void compressedBytesEndWhereTheySay() throws Exception {
    ActiveMQBytesMessage sent = addressed(new ActiveMQBytesMessage());
    sent.writeBytes(new byte[] {1, 2, 3});
    sent.compress();

    assertThat(relay(sent).getContent().getData()).containsExactly(1, 2, 3);
  }

  @Test
  void inflationIsCapped() throws Exception {
    ActiveMQTextMessage sent = addressed(new ActiveMQTextMessage());
    sent.setText("x".repeat(MAX_MESSAGE_BYTES));
    sent.compress();

    assertRefused(sent, "inflates to more than the broker's maxMessageSize");
    assertThat(InboundMessages.inflatedSize(sent, 2L * MAX_MESSAGE_BYTES))
        .isEqualTo(MAX_MESSAGE_BYTES + Integer.BYTES);
    sent.getContent().setLength(20);
    assertRefused(sent, "cut short");
  }

  private static Object randomValue(Random random, int depth) {
    return switch (random.nextInt(depth < 3 ? 13 : 11)) {
      case 0 -> random.nextBoolean();
      case 1 -> (byte) random.nextInt();
      case 2 -> (short) random.nextInt();
      case 3 -> random.nextInt();
      case 4 -> random.nextLong();
      case 5 -> random.nextFloat();
      case 6 -> random.nextDouble();
      case 7 -> (char) random.nextInt();
      case 8 -> new byte[] {(byte) random.nextInt(), 0};
      case 9 -> "text" + random.nextInt();
      case 10 -> AWKWARD.repeat(random.nextInt(20) == 0 ? 4000 : 1);
      case 11 -> List.of(randomValue(random, depth + 1), randomValue(random, depth + 1));
      default -> Map.of("ключ", randomValue(random, depth + 1));
    };
  }

  /** Makes values comparable with equals. Classic leaves strings undecoded until they are read. */
  private static Object plain(Object value) {
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .collect(Collectors.toMap(Map.Entry::getKey, entry -> plain(entry.getValue())));
    } else if (value instanceof List<?> list) {
      return list.stream().map(TranslationTest::plain).toList();
    } else if (value instanceof byte[] bytes) {
      return ByteBuffer.wrap(bytes);
    }
    return value instanceof org.fusesource.hawtbuf.UTF8Buffer ? value.toString() : value;
  }

  @Test
  void valuesOfEveryTypeComeBackFromPropertiesMapsAndStreams() throws Exception {
    for (int seed = 0; seed < 60; seed++) {
      var random = new Random(seed);
      Map<String, Object> values = new HashMap<>();
      List<Object> fields = new ArrayList<>();
      ActiveMQMapMessage map = addressed(new ActiveMQMapMessage());
      ActiveMQStreamMessage stream = addressed(new ActiveMQStreamMessage());
      for (int i = 0; i < 6; i++) {
        values.put("p" + i, randomValue(random, 0));
        map.setProperty("p" + i, values.get("p" + i));
        map.setObject("p" + i, values.get("p" + i));
        fields.add(randomValue(random, 3));
        stream.writeObject(fields.get(i));
      }
      stream.storeContent();
      if (random.nextBoolean()) {
        map.compress();
        stream.compress();
      }

      // The second hop sends the bytes that the first one wrote.
      ActiveMQMapMessage receivedMap = relay(relay(map));
      ActiveMQStreamMessage receivedStream = relay(relay(stream));

      assertThat(plain(receivedMap.getProperties())).as("seed %s", seed).isEqualTo(plain(values));
      assertThat(plain(receivedMap.getContentMap())).as("seed %s", seed).isEqualTo(plain(values));
      for (Object field : fields) {
        assertThat(plain(receivedStream.readObject())).as("seed %s", seed).isEqualTo(plain(field));
      }
    }
  }

  @Test
  void nestingAndTheNumberOfPropertiesAreBounded() throws IOException {
    Object nested = 1;
    for (int level = 0; level < NestedValue.MAX_DEPTH; level++) {
      nested = List.of(nested);
    }
    ActiveMQMessage sent = addressed(new ActiveMQMessage());
    sent.setProperty("deep", nested);
    assertThat(relay(sent).getProperty("deep")).isEqualTo(nested);
    sent.setProperty("deep", List.of(nested));
    assertRefused(sent, "nested more than 100 levels deep");
    sent.clearProperties();
    sent.setMarshalledProperties(new ByteSequence(new byte[] {0x7F, 0, 0, 0}));
    assertRefused(sent, "the limit is 10000");
  }

  @Test
  void aBlobIsItsUrl() throws Exception {
    ActiveMQBlobMessage sent = addressed(new ActiveMQBlobMessage());
    sent.setRemoteBlobUrl("file:/nowhere/report");
    sent.setMimeType("text/csv");

    ActiveMQBlobMessage received = relay(sent);

    assertThat(received.getRemoteBlobUrl()).isEqualTo("file:/nowhere/report");
    assertThat(received.getMimeType()).isEqualTo("text/csv");
    assertThat(received.getProperties()).isEmpty();
  }

  @Test
  void aDelayMovesTheExpiryAndIsNotPassedOn() throws IOException, JMSException {
    ActiveMQMessage sent = addressed(new ActiveMQMessage());
    sent.setTimestamp(1000);
    sent.setExpiration(1500);
    sent.setLongProperty(Schedule.DELAY, 60_000);
    long before = System.currentTimeMillis();

    EncodedMessage stored = store(sent);

    assertThat(stored.delayed()).isTrue();
    assertThat(stored.deliveryTime() - 60_000).isBetween(before, System.currentTimeMillis());
    assertThat(stored.expiration()).isEqualTo(stored.deliveryTime() + 500);
    assertThat(stored.properties()).isEmpty();
  }

  @Test
  void repeatsMakeAJob() throws IOException, JMSException {
    ActiveMQMessage sent = addressed(new ActiveMQMessage());
    sent.setLongProperty(Schedule.PERIOD, 1000);
    sent.setIntProperty(Schedule.REPEAT, 2);

    EncodedMessage stored = store(sent);

    assertThat(Schedule.isJob(stored) && stored.persistent()).isTrue();
    assertThat(stored.property(Schedule.PERSISTENT_COPIES)).isEqualTo(false);
    sent.setStringProperty("AMQ_SCHEDULER_ACTION", "BROWSE");
    assertRefused(sent, "does not act on the property 'AMQ_SCHEDULER_ACTION'");
  }

  @Test
  void otherIdsKeepTheirTextAndStayApart() throws IOException {
    List<MessageBuilder> messages =
        List.of(
            new MessageBuilder(ORDERS).compactId(new CompactId(1, -5)),
            new MessageBuilder(ORDERS).compactId(new CompactId(1, 6)),
            new MessageBuilder(ORDERS).messageId("ID:from-artemis"),
            new MessageBuilder(ORDERS).messageId("ID:a:01:2:3"),
            new MessageBuilder(ORDERS).messageId("ID:a:1:2:3"),
            new MessageBuilder(ORDERS),
            new MessageBuilder(ORDERS));
    Set<MessageId> ids = new HashSet<>();
    for (MessageBuilder message : messages) {
      EncodedMessage stored = message.build();
      MessageId id = deliver(stored).getMessageId();
      assertThat(ids.add(id)).isTrue();
      assertThat(id.toString()).startsWith(Objects.toString(stored.messageId(), "ID:"));
    }
  }

  @Test
  void aHeaderThatNoFrameCanHoldBecomesAProperty() throws IOException {
    String id = "€".repeat(11_000);

    ActiveMQMessage received = deliver(new MessageBuilder(ORDERS).correlationId(id).build());

    assertThat(received.getCorrelationId()).isNull();
    assertThat(received.getProperty("JMS_Spillway_CorrelationID")).isEqualTo(id);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          queue://a,topic://b.>         | QUEUE           | a,topic://b.>
          topic://prices.*              | TOPIC           | prices.*
          temp-topic://ID:h:1:2         | TEMPORARY_TOPIC | spillway-temp-ID:h:1:2
          temp-queue://spillway-temp-ab | TEMPORARY_QUEUE | spillway-temp-ab
          """)
  void destinationsTranslateBothWays(String classic, Address.Kind kind, String name) {
    var destination = ActiveMQDestination.createDestination(classic, (byte) 0);

    assertThat(Destinations.addressOf(destination)).isEqualTo(new Address(kind, name));
    assertThat((Object) Destinations.destinationOf(new Address(kind, name))).isEqualTo(destination);
  }

  @Test
  void aTemporaryDestinationIsTheSameInAList() {
    var list = new ActiveMQQueue("a,temp-queue://ID:h:1:2");

    Address address = Destinations.addressOf(list);

    assertThat(CompositeDestination.members(address))
        .containsExactlyInAnyOrder(
            Address.queue("a"), Destinations.addressOf(new ActiveMQTempQueue("ID:h:1:2")));
    assertThat(Destinations.destinationOf(address).getCompositeDestinations())
        .containsExactlyInAnyOrder(list.getCompositeDestinations());
  }

  @ParameterizedTest
  @ValueSource(strings = {" ", "?a=b", "what?%", "a,queue://"})
  void aNameThatClassicCannotReadDoesNotBreakItsConnection(String name) throws IOException {
    EncodedMessage stored = new MessageBuilder(ORDERS).replyTo(Address.queue(name)).build();

    assertThat(deliver(stored).getReplyTo().getPhysicalName()).isNotBlank();
  }

  @Test
  void aNameThatIsTooLongRefusesOnlyItsMessage() throws IOException {
    ActiveMQMessage sent = addressed(new ActiveMQMessage());
    sent.setDestination(new ActiveMQQueue("x".repeat(5000)));

    assertRefused(sent, "up to 4096 characters");
    assertThat(store(addressed(new ActiveMQMessage())).destination()).isEqualTo(ORDERS);
  }
}
