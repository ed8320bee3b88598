package io.spillway.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.ConnectionInfo;
import io.spillway.admin.QueueRef;
import io.spillway.server.StompClient.Frame;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Bad frames, limits, heartbeats, full queues and clients that do not read. */
@Tag("slow")
class StompLimitsTest extends StompFixture {
  @Test
  void aMalformedFrameGetsAnErrorAndCostsOnlyItsConnection() throws Exception {
    start("");
    StompClient bystander = stomp();
    Map<String, String> faults =
        Map.of(
            "PUBLISH\n\n\0",
            "unknown command 'PUBLISH'",
            "x".repeat(100),
            "begins with no command",
            "CONNECT\n\n\0",
            "a second CONNECT",
            "SEND\ndestination:q\0\n",
            "no blank line",
            "SEND\ncontent-length:-1\n\n\0",
            "content-length '-1'",
            "SEND\ncontent-length:1\n\né\0",
            "counts bytes",
            "SEND\n" + "a:b\n".repeat(1001),
            "over 1000 headers",
            "SEND\na:" + "b".repeat(256 << 10),
            "headers are over 262144 bytes");
    for (Map.Entry<String, String> fault : faults.entrySet()) {
      StompClient client = stomp();
      client.writeRaw(fault.getKey().getBytes(UTF_8));
      assertThat(client.readFarewell()).contains(fault.getValue());
    }
    bystander.call("SEND", "destination:q");
    assertThat(log()).hasLineCount(faults.size());
  }

  @Test
  void aLoginMustBeSmallPromptAndOfAKnownVersion() throws Exception {
    start("loginTimeout=2s");
    StompClient silent = socket();
    silent.writeRaw("CONNECT\n".getBytes(UTF_8));
    assertThat(socket().logIn("passcode:" + "p".repeat(4096)).text()).contains("over 4096 bytes");
    assertThat(socket().logIn("accept-version:2.0").headers())
        .containsEntry("version", "1.0,1.1,1.2");
    assertThat(socket().logIn("heart-beat:often").text()).contains("two numbers");
    assertThat(silent.readFarewell()).contains("loginTimeout=2s");
  }

  @Test
  void aClientOverTheLimitOnConnectionsIsToldSo() throws Exception {
    start("maxConnections=1");
    stomp();
    assertThat(socket().logIn().text()).contains("maxConnections=1");
  }

  @Test
  void aFrameThatIsRefusedLeavesItsConnectionOpen() throws Exception {
    start("maxMessageSize=100KB");
    StompClient client = subscriber("other", "auto");
    String large = "x".repeat(300_000);
    assertThat(client.ask("SEND", large, "destination:q").text()).contains("maxMessageSize");
    assertThat(client.ask("SEND", large, "destination:q", "content-length:300000").text())
        .contains("maxMessageSize");
    assertThat(client.refusalOf("SEND")).contains("needs the header 'destination'");
    assertThat(client.refusalOf("SEND", "destination:/queue/")).contains("1 to 4096");
    assertThat(client.refusalOf("SEND", "destination:q", "amq-msg-type:map"))
        .contains("text or bytes");
    assertThat(client.refusalOf("SEND", "destination:q", "transformation:jms-object-json"))
        .contains("no ObjectMessage");
    assertThat(client.refusalOf("SEND", "destination:q", "AMQ_SCHEDULED_DELAY:soon"))
        .contains("milliseconds");
    assertThat(client.refusalOf("SUBSCRIBE", "id:s", "destination:q")).contains("'s' already");
    assertThat(client.refusalOf("SUBSCRIBE", "id:t", "destination:q", "ack:individual"))
        .contains("client-individual");
    assertThat(client.refusalOf("SUBSCRIBE", "id:t", "destination:q", "selector:a ="))
        .contains("Selector 'a =' is invalid at position 4 ");
    assertThat(client.refusalOf("UNSUBSCRIBE", "id:t")).contains("no subscription");
    assertThat(client.refusalOf("ACK", "id:1-9999999999999999999")).contains("Unexpected ACK");
    assertThat(client.refusalOf("BEGIN", "transaction:" + "t".repeat(513))).contains("512");
    client.ask("SEND", "good", "destination:q");
    assertThat(drain("q")).containsExactly("good");
  }

  @Test
  void largeTextsPassWholeWhileSeveralClientsShareLittleMemory() throws Exception {
    start("networkMemory=8MB");
    StompClient reader = subscriber("q", "auto");
    List<Integer> sizes = List.of(20_000, 70_000, 300_000, 3_000_000);
    List<Future<?>> writers = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      StompClient writer = stomp();
      writers.add(
          inAnotherThread(
              () -> {
                for (int size : sizes) {
                  writer.write(
                      "SEND",
                      "é".repeat(size / 2),
                      "destination:q",
                      "persistent:true",
                      "size:" + size);
                }
                writer.call("DISCONNECT");
                return null;
              }));
    }
    for (int i = 0; i < writers.size() * sizes.size(); i++) {
      Frame message = reader.read();
      assertThat(message.text().equals("é".repeat(Integer.parseInt(message.header("size")) / 2)))
          .isTrue();
    }
    for (Future<?> writer : writers) {
      writer.get();
    }
  }

  @Test
  void heartbeatsFlowBothWaysAndOnlyAClientThatPromisedThemIsDroppedForSilence() throws Exception {
    start("heartbeatTimeout=1s");
    StompClient quiet = stomp();
    StompClient dying = socket();
    assertThat(dying.logIn("heart-beat:700,100").header("heart-beat")).isEqualTo("100,700");
    assertThat(dying.readFarewell()).contains("twice its heart-beat of 700 ms");
    assertThat(dying.heartbeats()).isGreaterThan(2);
    quiet.call("SEND", "destination:q");
  }

  @Test
  void aSendToAFullQueueWaitsForTheSameClientsAcknowledgement() throws Exception {
    start("destination.q.maxMessages=1");
    fill("q", 1);
    StompClient client = subscriber("q", "client");
    Frame first = client.read();
    client.write("SEND", "second", "destination:q");
    client.write("ACK", "", naming(first));
    assertThat(client.read().text()).isEqualTo("second");
  }

  @Test
  void aScriptMayWriteItsWholeConversationAndClose() throws Exception {
    start("");
    StompClient script = socket();
    String sends =
        numbers(0, 200).stream()
            .map(n -> "SEND\r\ndestination: /queue/q\r\n\r\n" + n + "\0\r\n")
            .collect(Collectors.joining());
    script.writeRaw(("\nCONNECT\r\n\r\n\0" + sends + "DISCONNECT\n\n\0").getBytes(UTF_8));
    script.close();
    assertThat(texts(consumer(session(), "q"), 200)).isEqualTo(numbers(0, 200));
  }

  @Test
  void aClientThatHasStoppedReadingIsStillHeardAndLosesOnlyWhatHasLeft() throws Exception {
    start("");
    Session jms = session();
    for (int i = 0; i < 40; i++) {
      send(jms, "q", "x".repeat(1 << 20));
    }
    StompClient stalled = subscriber("q", "auto");
    BrokerAdmin admin = admin();
    eventually()
        .during(Duration.ofMillis(300))
        .until(() -> admin.queue(QueueRef.named("q")).inFlight() > 0);
    stalled.write("SEND", "heard", "destination:other");
    assertThat(take(consumer(jms, "other"))).isEqualTo("heard");
    stalled.close();
    awaitNoStompClient();
    assertThat(queue("q").depth()).isGreaterThan(20);
  }

  @Test
  void anOperatorSeesAClientAndClosesIt() throws Exception {
    start("");
    StompClient client = subscriber("q", "client", "client-id:page");
    BrokerAdmin admin = admin();
    ConnectionInfo shown =
        admin.connections().stream()
            .filter(each -> each.protocol().equals("stomp"))
            .findAny()
            .orElseThrow();
    assertThat(shown.clientId()).isEqualTo("page");
    admin.closeConnection(shown.id());
    assertThat(client.readFarewell()).contains("an administrator asked");
  }
}
