package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.server.cli.InProcess;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each admin command, against a broker on a real socket. */
class AdminCommandTest extends RemoteFixture {
  private static final String ESCAPE = Character.toString(0x1B);
  private static final String HOSTILE = ESCAPE + "[2J" + Character.toString(0x9B) + "1m\rx";

  private InProcess run(int exitCode, String... arguments) {
    InProcess run =
        InProcess.run(
            Stream.of(List.of("admin"), List.of(arguments), List.of("--url", listener.url()))
                .flatMap(List::stream)
                .toArray(String[]::new));
    assertThat(run.exitCode()).as(run.err()).isEqualTo(exitCode);
    return run;
  }

  private String out(String... arguments) {
    return run(0, arguments).out();
  }

  private JsonNode json(String... arguments) throws IOException {
    return new ObjectMapper()
        .readTree(
            out(Stream.concat(Stream.of(arguments), Stream.of("--json")).toArray(String[]::new)));
  }

  @Test
  @Tag("slow")
  void listingsAreTablesOrJson() throws Exception {
    start("");
    fill("orders", 1200);
    Session session =
        connect(listener.url() + "?clientId=app").createSession(Session.SESSION_TRANSACTED);
    session.createDurableConsumer(session.createTopic("news"), "audit", "n > 0", false);
    send(session, "orders", "uncommitted");
    eventually().until(() -> json("transactions").size() == 1);

    assertThat(out("overview")).containsPattern("Health +good").containsPattern("Messages +1,200");
    assertThat(out("queues"))
        .containsPattern("orders +1,200 +0 +0 .* ! no consumer")
        .containsPattern("news \\(durable subscription audit of app\\) +0 .* empty");
    assertThat(out("queues", "--limit", "1")).contains("1 of 2 shown");
    assertThat(out("queue", "orders"))
        .startsWith("1,200 messages are waiting, and there is no consumer.");
    assertThat(out("topics")).containsPattern("news +1 +1 +0");
    assertThat(out("connections")).containsPattern("app +127.0.0.1:\\d+ +started +1 +1");
    assertThat(out("consumers")).containsPattern("news +\\d+ +app .* n > 0");
    assertThat(out("transactions")).containsPattern("local +\\d+ +1 +0");

    String id = json("queues", "--contains", "AUD").at("/queues/0/id").asText();
    assertThat(json("queue", "--id", id).get("subscription").asText()).isEqualTo("audit");
    assertThat(json("queue", "orders").at("/diagnosis/0/cause").asText()).isEqualTo("NO_CONSUMER");
    JsonNode next =
        json("messages", "orders", "--from", json("messages", "orders").get("next").asText())
            .at("/messages/0");
    assertThat(next.get("body").asText()).isEqualTo("20");
    assertThat(out("find", "orders", "--message-id", next.get("messageId").asText()))
        .endsWith("20" + System.lineSeparator());
  }

  @Test
  @Tag("slow")
  void nothingThatAUserWroteCanActOnTheTerminal() throws Exception {
    start("");
    Connection connection =
        closeLater(closeLater(new SpillwayConnectionFactory(listener.url())).createConnection());
    connection.setClientID(HOSTILE);
    Session session = connection.createSession();
    Message message = session.createTextMessage(HOSTILE);
    message.setStringProperty("p", HOSTILE);
    message.setJMSType(HOSTILE);
    session.createProducer(session.createQueue(HOSTILE)).send(message);
    session.createConsumer(session.createQueue(HOSTILE), "p <> '" + HOSTILE + "'");
    session.createConsumer(session.createTopic(HOSTILE));

    for (String command :
        List.of(
            "queues",
            "topics",
            "connections",
            "consumers",
            "queue Q",
            "messages Q",
            "find Q --all")) {
      for (String form : List.of("", " --json")) {
        String text = out((command + form).replace("Q", HOSTILE).split(" "));
        assertThat(text.replace(System.lineSeparator(), ""))
            .as(command + form)
            .containsIgnoringCase("\\u001b[2J")
            .matches("[ -~]*");
      }
    }
    assertThat(run(1, "pause", HOSTILE + "?").err().strip()).matches("[ -~]*");
    assertThat(json("find", HOSTILE, "--all").get("body").asText()).isEqualTo(HOSTILE);
  }

  @Test
  @Tag("slow")
  void everyActionOnAQueue() throws Exception {
    start("maxDeliveries=1");
    fill("q", 6);
    assertThat(out("purge", "q", "--all", "--limit", "1")).contains("Purged 1 message.");
    String position = json("find", "q", "--all").get("position").asText();
    assertThat(json("move", "q", "--position", position, "--to", "other").get("messages").asInt())
        .isOne();
    assertThat(drain("other")).containsExactly("1");

    try (Session session = session(Session.SESSION_TRANSACTED)) {
      MessageConsumer consumer = consumer(session, "q");
      assertThat(json("pause", "q").toString()).isEqualTo("{}");
      assertThat(drain(consumer)).isEmpty();
      out("resume", "q");
      assertThat(drain(consumer)).hasSize(4);
    }
    assertThat(
            out("retry", "DLQ", "--selector", "JMS_Spillway_OriginalQueue = 'q'", "--limit", "3"))
        .contains("Retried 3 messages.");
    assertThat(drain("q")).containsExactly("2", "3", "4");
    assertThat(run(1, "delete", "DLQ").err()).contains("holds 1 message(s)", "--with-messages");
    out("delete", "DLQ", "--with-messages");
    assertThat(run(1, "queue", "DLQ").err())
        .contains("spillway admin queue: There is no queue 'DLQ'.");
  }

  @Test
  void everyActionOnTheBroker() throws Exception {
    start("");
    var connection = (XAConnection) connect(listener.url() + "?clientId=app");
    XASession session = connection.createXASession();
    for (int number = 1; number <= 2; number++) {
      session.getXAResource().start(xid(number), XAResource.TMNOFLAGS);
      send(session, "q", "branch " + number);
      session.getXAResource().end(xid(number), XAResource.TMSUCCESS);
      session.getXAResource().prepare(xid(number));
    }
    out("commit", "1:01:01");
    out("rollback", "1:02:01");
    out("forget", "1:01:01");
    assertThat(out("transactions"))
        .containsPattern("xa rolled back by hand .* 1:02:01")
        .doesNotContain("1:01:01");

    out("close-connection", json("connections").at("/0/id").asText());
    assertThat(out("connections")).doesNotContain("app");
    out("backup", directory.resolve("copy").toString());
    assertThat(
            drain(
                consumer(
                    connect("vm://copy-" + brokerName + "?dataDir=" + directory.resolve("copy"))
                        .createSession(),
                    "q")))
        .containsExactly("branch 1");
  }

  @Test
  void nothingIsDestroyedByDefaultOrByAnEmptyVariable() throws JMSException {
    start("");
    fill("q", 1);
    assertThat(run(2, "purge", "q").err()).contains("--all");
    assertThat(run(2, "purge", "q", "--selector", " ").err()).contains("say --all");
    assertThat(run(2, "purge", "q", "--position", "").err()).contains("position is empty");
    assertThat(run(2, "purge", "q", "--all", "--limit", "0").err()).contains("1 or more");
    assertThat(run(2, "purge", "--all").err()).contains("name or an id");
    assertThat(run(2, "purge", "q", "--selector", "a ==").err()).contains("a ==");
    assertThat(run(3, "purge", "q", "--message-id", "").out()).contains("Purged 0");
    assertThat(drain("q")).hasSize(1);
  }

  @Test
  @Tag("slow")
  void aMoveSaysWhatItWouldDropAndNeedsLeaveToDoSo() throws JMSException {
    start("destination.small.maxMessages=2&destination.small.whenFull=dropOldest");
    fill("q", 5);
    assertThat(out("purge", "q", "--all", "--dry-run")).contains("Would purge 5 messages.");
    assertThat(out("move", "q", "--all", "--to", "small ", "--dry-run"))
        .contains("Would move 5 messages to 'small'.", "destroy 3 messages", "is new");
    assertThat(run(1, "move", "q", "--all", "--to", "small").err())
        .contains("destroy 3 messages", "--allow-drops");
    assertThat(out("move", "q", "--all", "--to", "small", "--allow-drops"))
        .contains("Moved 5 messages. Dropped 3 to make room.");
    assertThat(drain("small")).containsExactly("3", "4");
  }

  @Test
  @Tag("slow")
  void heldMessagesAndGroupsOfDeadLettersAreShown() throws JMSException {
    start("maxDeliveries=1");
    Session session = session(Session.SESSION_TRANSACTED);
    send(session(), "q", HOSTILE + "poison");
    take(consumer(session, "q"));
    eventually()
        .untilAsserted(
            () ->
                assertThat(out("held", "q"))
                    .contains("Transaction", "has had 1 message", "poison")
                    .doesNotContain(ESCAPE));
    session.rollback();
    assertThat(out("dead-letters", "DLQ")).containsPattern("1 +q .*maxDeliveries=1");
  }

  @Test
  @Tag("slow")
  void everyCommandIsRefusedWithoutManage() throws JMSException {
    start("users.app=a&allowAnonymous=true&rights.*.send=>&rights.*.consume=>");
    fill("q", 1);
    List<String> commands =
        List.of(
            "overview",
            "queues",
            "queue q",
            "topics",
            "connections",
            "consumers",
            "transactions",
            "messages q",
            "find q --all",
            "held q",
            "dead-letters q",
            "pause q",
            "resume q",
            "purge q --all",
            "delete q --with-messages",
            "move q --all --to r",
            "retry q --all",
            "io-managers",
            "jobs",
            "cancel-jobs --all",
            "close-connection 1",
            "commit x",
            "rollback x",
            "forget x",
            "reload",
            "backup " + directory.resolve("copy"));
    assertThat(commands.stream().map(each -> each.split(" ", 2)[0]))
        .containsExactlyInAnyOrderElementsOf(InProcess.subcommandsOf("admin"));
    for (String command : commands) {
      assertThat(run(1, (command + " --user app --password a").split(" ")).err())
          .containsPattern("User 'app' lacks the right ('view' or )?'manage'");
    }
    assertThat(drain("q")).hasSize(1);
  }
}
