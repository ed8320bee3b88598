package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.server.StompClient.Frame;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Subscribing, acknowledging and transactions over STOMP. */
class StompTest extends StompFixture {
  @BeforeEach
  void startTheListener() {
    start("redeliveryDelay=0&maxDeliveries=2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.0", "1.1", "1.2"})
  void eachModeConsumesWhatItSaysAndTheRestComeAgainFlagged(String version) throws Exception {
    Map<String, List<String>> left =
        Map.of("auto", List.of(), "client", List.of("2"), "client-individual", List.of("0", "2"));
    for (String mode : left.keySet()) {
      fill(mode, 3);
      StompClient client = subscriber(mode, mode, "accept-version:" + version);
      List<Frame> messages = client.read(3);
      assertThat(textsOf(messages)).isEqualTo(numbers(0, 3));
      if (!mode.equals("auto")) {
        client.call("ACK", naming(messages.get(1)));
      }
      assertThat(client.refusalOf("ACK", naming(messages.get(1), "id:0-0")))
          .contains("Unexpected ACK");
      client.call("DISCONNECT");
      assertThat(queue(mode).depth()).isEqualTo(left.get(mode).size());
      List<Frame> again = subscriber(mode, "auto").read(left.get(mode).size());
      assertThat(textsOf(again)).isEqualTo(left.get(mode));
      assertThat(again).allMatch(each -> "true".equals(each.header("redelivered")));
    }
  }

  @Test
  @Tag("slow")
  void aClientThatTakesOneMessageAndLeavesUsesUpNoAttemptOfTheOthers() throws Exception {
    fill("q", 6);
    for (String number : numbers(0, 6)) {
      StompClient client = subscriber("q", "client-individual");
      Frame first = client.read();
      assertThat(first.text()).isEqualTo(number);
      client.write("ACK", "", naming(first));
      client.call("DISCONNECT");
    }
    assertThat(drain("DLQ")).isEmpty();
  }

  @Test
  void thePrefetchIsAWindowOfUnacknowledgedMessages() throws Exception {
    fill("q", 5);
    StompClient client = stomp();
    client.call(
        "SUBSCRIBE", "id:s", "destination:/queue/q", "ack:client", "activemq.prefetchSize:2");
    assertThat(client.takeSetAside()).as("messages before the receipt").isEmpty();
    List<Frame> first = client.read(2);
    client.call("ACK", naming(first.get(0)));
    assertThat(client.read().text()).isEqualTo("2");
    assertThat(drain("q")).containsExactly("3", "4");
  }

  @Test
  void aNackMakesADeadLetterOfThatMessageAlone() throws Exception {
    fill("q", 2);
    StompClient client = subscriber("q", "client");
    client.call("NACK", naming(client.read(2).get(1)));
    Frame letter = subscriber("DLQ", "auto").read();
    assertThat(letter.text()).isEqualTo("1");
    assertThat(letter.headers())
        .containsEntry("destination", "/queue/DLQ")
        .containsEntry("original-destination", "/queue/q");
    assertThat(letter.header("dlqDeliveryFailureCause")).contains("NACK");
    client.call("UNSUBSCRIBE", "id:s");
    assertThat(drain("q")).containsExactly("0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.1", "1.2"})
  void aTransactionSendsAndSettlesAllOrNothing(String version) throws Exception {
    fill("in", 2);
    StompClient client = subscriber("in", "client-individual", "accept-version:" + version);
    List<Frame> messages = client.read(2);
    for (String end : List.of("ABORT", "COMMIT")) {
      client.write("BEGIN", "", "transaction:t");
      client.write("ACK", "", naming(messages.get(0), "transaction:t"));
      client.write("NACK", "", naming(messages.get(1), "transaction:t"));
      client.ask("SEND", end, "destination:/queue/out", "transaction:t");
      assertThat(drain("out")).isEmpty();
      client.call(end, "transaction:t");
    }
    assertThat(client.takeSetAside()).isEmpty();
    assertThat(client.refusalOf("COMMIT", "transaction:t")).contains("'t' has ended");
    client.call("DISCONNECT");
    assertThat(drain("out")).containsExactly("COMMIT");
    assertThat(take(consumer(session(), "DLQ"))).isEqualTo("1");
    assertThat(drain("in")).isEmpty();
  }

  @Test
  void aRefusedFrameDoomsItsTransaction() throws Exception {
    StompClient client = stomp();
    client.write("BEGIN", "", "transaction:t");
    client.write("SEND", "good", "destination:/queue/q", "transaction:t");
    client.write("SEND", "bad", "destination:/queue/q", "transaction:t", "priority:high");
    assertThat(client.refusalOf("COMMIT", "transaction:t")).contains("rolled back", "'priority'");
    assertThat(drain("q")).isEmpty();
  }

  @Test
  @Tag("slow")
  void aConsumerThatDiesLosesNothingAndCommitsNothing() throws Exception {
    fill("q", 50);
    StompClient client = subscriber("q", "client");
    List<Frame> messages = client.read(50);
    client.call("ACK", naming(messages.get(9)));
    client.write("BEGIN", "", "transaction:t");
    client.write("SEND", "uncommitted", "destination:/queue/q", "transaction:t");
    client.call("ACK", naming(messages.get(19), "transaction:t"));
    client.close();
    awaitNoStompClient();
    assertThat(drain("q")).isEqualTo(numbers(10, 50));
  }

  @Test
  void aDurableNameThatIsEmptyOrTooLongIsRefused() throws Exception {
    start("");
    StompClient client = stomp("client-id:reader");
    for (String name : List.of("", "n".repeat(4097))) {
      String header = "activemq.subscriptionName:" + name;
      assertThat(client.refusalOf("SUBSCRIBE", "id:s", "destination:/topic/news", header))
          .contains("1 to 4096");
    }
  }

  @Test
  void amqpsFieldsSayWhatABodyIs() throws Exception {
    start("");
    StompClient client = stomp();
    client.call(
        "SEND", "destination:q", "JMS_AMQP_ContentType:text/csv", "JMS_AMQP_ContentEncoding:gzip");
    assertThat(subscriber("q", "auto").read().headers())
        .containsEntry("content-type", "text/csv")
        .containsEntry("content-encoding", "gzip");
  }

  @Test
  void aDurableSubscriptionKeepsWhatItsSelectorTakesUntilItIsDeleted() throws Exception {
    String[] subscribe = {
      "id:s", "destination:/topic/news", "activemq.subscriptionName:big", "selector:size > 9"
    };
    StompClient reader = stomp("client-id:reader");
    reader.call("SUBSCRIBE", subscribe);
    assertThat(socket().logIn("client-id:reader").text()).contains("reader");
    reader.call("DISCONNECT");
    StompClient writer = stomp();
    writer.ask("SEND", "small", "destination:/topic/news", "size:9");
    writer.ask("SEND", "large", "destination:/topic/news", "size:10");
    reader = stomp("client-id:reader");
    reader.call("SUBSCRIBE", subscribe);
    assertThat(reader.read().text()).isEqualTo("large");
    assertThat(reader.refusalOf("UNSUBSCRIBE", subscribe)).contains("'big'");
    reader.call("UNSUBSCRIBE", "id:s", "durable-subscription-name:big");
    assertThat(reader.refusalOf("UNSUBSCRIBE", subscribe)).contains("'big'");
    assertThat(writer.refusalOf("SUBSCRIBE", subscribe)).contains("client id");
  }

  @Test
  @Tag("slow")
  void requestsAndRepliesPassBothWaysThroughTemporaryQueues() throws Exception {
    StompClient client = subscriber("to-stomp", "auto");
    client.call("SUBSCRIBE", "id:answers", "destination:/temp-queue/answers");
    for (Session jms : List.of(session(), classicSession(Session.AUTO_ACKNOWLEDGE))) {
      client.write("SEND", "ping", "destination:/queue/to-jms", "reply-to:/temp-queue/answers");
      try (MessageConsumer requests = consumer(jms, "to-jms")) {
        jms.createProducer(next(requests).getJMSReplyTo()).send(jms.createTextMessage("pong"));
      }
      assertThat(client.read().headers()).containsEntry("destination", "/temp-queue/answers");

      Message request = jms.createMessage();
      request.setJMSReplyTo(jms.createTemporaryQueue());
      jms.createProducer(jms.createQueue("to-stomp")).send(request);
      String replyTo = client.read().header("reply-to");
      assertThat(replyTo).startsWith("/remote-temp-queue/");
      assertThat(client.refusalOf("SUBSCRIBE", "id:spy", "destination:" + replyTo)).isNotEmpty();
      client.write("SEND", "reply", "destination:" + replyTo);
      assertThat(next(jms.createConsumer(request.getJMSReplyTo())).getText()).isEqualTo("reply");
    }
  }

  @Test
  void aBrowseEndsWithAMarkAndTakesNothing() throws Exception {
    fill("q", 300);
    StompClient client = stomp();
    client.call("SUBSCRIBE", "id:b", "destination:/queue/q", "browser:true", "ack:client");
    List<Frame> seen = client.read(300);
    assertThat(textsOf(seen)).isEqualTo(numbers(0, 300));
    assertThat(client.read().headers()).containsEntry("browser", "end");
    client.call("ACK", naming(seen.get(0)));
    assertThat(queue("q").depth()).isEqualTo(300);
  }

  @Test
  @Tag("slow")
  void listsWildcardsVirtualTopicsAndDelaysWorkUnderClassicsNames() throws Exception {
    StompClient client = subscriber("Consumer.a.VirtualTopic.t", "auto");
    client.call("SUBSCRIBE", "id:all", "destination:/topic/news.>");
    long before = System.currentTimeMillis();
    client.write("SEND", "late", "destination:/topic/VirtualTopic.t", "AMQ_SCHEDULED_DELAY:200");
    assertThat(client.read().headers())
        .containsEntry("destination", "/queue/Consumer.a.VirtualTopic.t")
        .containsEntry("original-destination", "/topic/VirtualTopic.t")
        .doesNotContainKey("AMQ_SCHEDULED_DELAY");
    assertThat(System.currentTimeMillis() - before).isGreaterThanOrEqualTo(200);
    client.ask("SEND", "all", "destination:/queue/a,/topic/news.eu,b");
    assertThat(client.read().headers())
        .containsEntry("subscription", "all")
        .containsEntry("destination", "/topic/news.eu");
    assertThat(drain("a")).isEqualTo(drain("b")).containsExactly("all");
  }

  @Test
  void headersBecomeJmsHeadersAndProperties() throws Exception {
    stomp()
        .ask(
            "SEND",
            "héllo 😀",
            "destination:/queue/q",
            "persistent:True",
            "priority:12",
            "type:greeting",
            "correlation-id:a:b\\cc",
            "expires:9000000000000",
            "reply-to:/topic/back",
            "x:1",
            "x:2",
            "li\\cnes:a\\nb\\\\n\\t",
            "message-id:forged",
            "JMSXUserID:root",
            "JMSXGroupSeq:3");
    TextMessage message = next(consumer(session(), "q"));
    assertThat(message.getText()).isEqualTo("héllo 😀");
    assertThat(
            List.of(
                message.getJMSDeliveryMode(),
                message.getJMSPriority(),
                message.getJMSType(),
                message.getJMSCorrelationID(),
                message.getJMSExpiration()))
        .containsExactly(DeliveryMode.PERSISTENT, 9, "greeting", "a:b:c", 9_000_000_000_000L);
    assertThat(((Topic) message.getJMSReplyTo()).getTopicName()).isEqualTo("back");
    assertThat(message.getJMSMessageID()).startsWith("ID:");
    assertThat(message.getObjectProperty("x")).isEqualTo("1");
    assertThat(message.getObjectProperty("li:nes")).isEqualTo("a\nb\\n\\t");
    assertThat(message.getObjectProperty("JMSXGroupSeq")).isEqualTo(3);
    assertThat(List.of("receipt", "JMSXUserID", "message-id", "reply-to"))
        .allSatisfy(name -> assertThat(message.propertyExists(name)).isFalse());
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.0", "1.2"})
  void noTextOfASendersCanForgeAHeaderOrEndTheFrame(String version) throws Exception {
    Session jms = session();
    Message message = jms.createTextMessage("a\0MESSAGE\n\nb\uD800");
    message.setStringProperty("note", "x\nsubscription:other\n\n\0");
    for (String name : List.of("content-length", "subscription", "ack", "destination:x\n")) {
      message.setStringProperty(name, "1");
    }
    jms.createProducer(jms.createQueue("q")).send(message);
    Frame frame = subscriber("q", "auto", "accept-version:" + version).read();
    assertThat(frame.text()).isEqualTo("a\0MESSAGE\n\nb?");
    assertThat(frame.headers())
        .containsEntry("subscription", "s")
        .containsEntry("destination", "/queue/q")
        .containsEntry("amq-msg-type", "text")
        .doesNotContainKey("ack");
  }
}
