package io.spillway.interop.stomp;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.server.BrokerListener;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.TransportConnector;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Holds the same conversations with Spillway and with ActiveMQ Classic, and compares every frame.
 */
@Tag("slow")
class StompComparisonTest {
  private static final String CONNECT = "CONNECT|accept-version:1.2";

  private static BrokerService classic;
  private static BrokerListener spillway;
  private static int classicPort;

  private interface Script {
    void play(Opener broker) throws IOException;
  }

  private interface Opener {
    Conversation open(String connect) throws IOException;
  }

  @BeforeAll
  static void startBoth(@TempDir Path directory) throws Exception {
    classic = new BrokerService();
    classic.setBrokerName("stomp-comparison");
    classic.setPersistent(false);
    classic.setUseJmx(false);
    classic.setUseShutdownHook(false);
    classic.setDataDirectoryFile(directory.resolve("classic").toFile());
    TransportConnector connector = classic.addConnector("stomp://127.0.0.1:0");
    classic.start();
    classicPort = connector.getConnectUri().getPort();
    spillway =
        BrokerListener.start(
            "vm://stomp-comparison?port=0&journalFileSize=1MB&deadLetterQueue=ActiveMQ.DLQ&dataDir="
                + directory.resolve("spillway"));
  }

  @AfterAll
  static void stopBoth() throws Exception {
    spillway.close();
    classic.stop();
  }

  private static List<String> recordOf(int port, Script script) throws IOException {
    List<String> record = new ArrayList<>();
    List<Conversation> opened = new ArrayList<>();
    try {
      script.play(
          connect -> {
            opened.add(new Conversation(port, record, connect));
            return opened.get(opened.size() - 1);
          });
    } finally {
      for (Conversation each : opened) {
        each.close();
      }
    }
    return record;
  }

  private static void compare(Script script) throws IOException {
    List<String> expected = recordOf(classicPort, script);
    assertThat(recordOf(spillway.port(), script)).containsExactlyElementsOf(expected);
  }

  private static String ack(String command, Map<String, String> message) {
    return command
        + (message.containsKey("ack")
            ? "|id:" + message.get("ack")
            : "|subscription:s|message-id:" + message.get("message-id"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.0", "1.1", "1.2"})
  void headersAndBodies(String version) throws IOException {
    compare(
        broker -> {
          Conversation client =
              broker.open(
                  "CONNECT|accept-version:" + version + "|heart-beat:50000,60000|request-id:7");
          String queue = "headers" + version;
          client.ask("SUBSCRIBE|id:s|destination:/queue/" + queue);
          for (String headers :
              List.of(
                  "",
                  "|content-length:11|content-type:text/plain",
                  "|persistent:true|priority:15|expires:9000000000000|type:t|correlation-id:a:b|reply-to:/topic/back",
                  "|reply-to:elsewhere|x:1|x:2|empty:|padded: a |message-id:mine|redelivered:true|JMSXUserID:root",
                  "|reply-to:/temp-queue/mine|amq-msg-type:bytes|odd:a\\tb",
                  "|JMSType:t|JMSCorrelationID:c|JMSPriority:7")) {
            client.say("SEND|destination:" + queue + headers, "héllo 😀");
            client.hear();
          }
        });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"1.1|client", "1.1|client-individual", "1.2|client", "1.2|client-individual"})
  void acknowledgementsInAndOutOfTransactions(String variant) throws IOException {
    String[] parts = variant.split("\\|", 2);
    String destination = "|destination:/queue/acks" + parts[0] + parts[1];
    compare(
        broker -> {
          Conversation client = broker.open("CONNECT|accept-version:" + parts[0]);
          client.ask("SUBSCRIBE|id:s|ack:" + parts[1] + destination);
          List<Map<String, String>> messages = new ArrayList<>();
          for (int i = 0; i < 5; i++) {
            client.say("SEND|persistent:true" + destination, "m" + i);
            messages.add(client.hear());
          }
          client.ask(ack("ACK", messages.get(1)));
          client.ask(ack("ACK", messages.get(1)));
          for (String end : List.of("ABORT", "COMMIT")) {
            client.ask("BEGIN|transaction:t");
            client.ask(ack("ACK", messages.get(3)) + "|transaction:t");
            client.ask(end + "|transaction:t");
          }
          client.ask("DISCONNECT");
          Conversation next = broker.open(CONNECT);
          next.ask("SUBSCRIBE|id:s" + destination);
          for (int left = parts[1].equals("client") ? 1 : 3; left > 0; left--) {
            next.hear();
          }
        });
  }

  @Test
  void refusalsLeaveTheConnectionOpen() throws IOException {
    compare(
        broker -> {
          Conversation client = broker.open(CONNECT);
          for (String frame :
              List.of(
                  "SEND",
                  "SEND|destination:q|transaction:none",
                  "SEND|destination:q|amq-msg-type:other",
                  "SUBSCRIBE|destination:q",
                  "SUBSCRIBE|id:1|destination:q|activemq.subscriptionName:d",
                  "SUBSCRIBE|id:2|destination:q|selector:a =",
                  "UNSUBSCRIBE|id:3",
                  "ACK|id:4",
                  "NACK|id:4",
                  "COMMIT|transaction:t",
                  "BEGIN|transaction:t",
                  "BEGIN|transaction:t")) {
            client.ask(frame);
          }
        });
  }

  @Test
  void durableSubscriptionsSelectorsAndBrowsers() throws IOException {
    String durable = "|id:s|destination:/topic/sizes|activemq.subscriptionName:d|selector:size > 9";
    compare(
        broker -> {
          Conversation client = broker.open(CONNECT + "|client-id:c");
          client.ask("SUBSCRIBE" + durable);
          client.ask("UNSUBSCRIBE" + durable);
          client.ask("UNSUBSCRIBE|id:s");
          for (String size : List.of("9", "10")) {
            client.ask("SEND|persistent:true|destination:/topic/sizes|size:" + size);
            client.ask("SEND|persistent:true|destination:/queue/sizes|size:" + size);
          }
          client.ask("SUBSCRIBE" + durable);
          client.hear();
          client.ask("UNSUBSCRIBE|id:s");
          client.ask("UNSUBSCRIBE" + durable);
          client.ask("SUBSCRIBE|id:b|destination:/queue/sizes|browser:true|selector:size = 9");
          client.hear();
          client.hear();
        });
  }

  @Test
  void aNackMakesADeadLetter() throws IOException {
    compare(
        broker -> {
          Conversation client = broker.open(CONNECT);
          client.ask("SUBSCRIBE|id:s|destination:/queue/nacked|ack:client-individual");
          client.say("SEND|destination:/queue/nacked|persistent:true", "poison");
          client.ask(ack("NACK", client.hear()));
          client.ask("SUBSCRIBE|id:d|destination:/queue/ActiveMQ.DLQ");
          client.hearOnly("destination", "original-destination");
        });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "<map><entry><string>a</string><string>é b</string></entry></map>",
        "<map><entry><string>a</string><int>7</int></entry><entry><string>b</string><boolean>true</boolean></entry></map>",
        "<map><entry><string>a</string><double>1.5</double></entry><entry><string>b</string><long>-3</long></entry></map>",
        "{\"map\":{\"entry\":[{\"string\":[\"a\",\"tea\"]},{\"string\":\"b\",\"int\":2}]}}"
      })
  void transformedMaps(String body) throws IOException {
    String destination = "|destination:/topic/maps" + body.hashCode();
    compare(
        broker -> {
          Conversation client = broker.open(CONNECT);
          for (String form : List.of("jms-map-xml", "jms-json")) {
            client.ask("SUBSCRIBE|id:s|transformation:" + form + destination);
            client.say(
                "SEND|transformation:jms-map-"
                    + (body.startsWith("<") ? "xml" : "json")
                    + destination,
                body);
            client.hear();
            client.ask("UNSUBSCRIBE|id:s");
          }
        });
  }
}
