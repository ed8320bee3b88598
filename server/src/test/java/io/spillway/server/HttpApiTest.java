package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Every listing and action, through HTTP. */
class HttpApiTest extends HttpFixture {
  private static final Map<String, String> Q = Map.of("name", "q");

  @Test
  void theListingsShowWhatClientsAreDoing() throws Exception {
    serve("");
    fill("q", 3);
    Session session =
        connect(listener.url() + "?clientID=app").createSession(Session.CLIENT_ACKNOWLEDGE);
    session.createDurableConsumer(session.createTopic("prices"), "audit");
    take(consumer(session, "q"));

    assertThat(get("/api/overview").json().get("depth").asLong()).isEqualTo(3);
    JsonNode history = get("/api/history").json();
    assertThat(history.get(history.size() - 1).get("depth").asLong()).isEqualTo(3);
    assertThat(get("/api/topics").json().findValuesAsText("name")).containsExactly("prices");
    assertThat(get("/api/connections").json().findValuesAsText("clientId")).contains("app");
    assertThat(get("/api/consumers").json().findValuesAsText("destination"))
        .containsExactlyInAnyOrder("q", "prices");
    assertThat(get("/api/queue/consumers?name=q").json().findValuesAsText("destination"))
        .containsExactly("q");
    // The client says that it has seen the message without waiting for an answer.
    eventually()
        .untilAsserted(
            () ->
                assertThat(get("/api/transactions").json().findValuesAsText("state"))
                    .contains("UNACKNOWLEDGED"));
    JsonNode subscription = get("/api/queues?kinds=durable_subscription").json().at("/queues/0");
    assertThat(get("/api/queue?id=" + subscription.get("id")).json().get("subscription").asText())
        .isEqualTo("audit");
  }

  @Test
  void queuesAreSearchedSortedAndPaged() throws Exception {
    serve("");
    fill("a.one", 1);
    fill("a.two", 2);
    fill("b", 3);
    assertThat(names("")).containsExactly("b", "a.two", "a.one");
    assertThat(names("contains=A.&order=name")).containsExactly("a.one", "a.two");
    assertThat(names("offset=1&limit=1")).containsExactly("a.two");
    fill("busy", 4);
    consumer(session(), "busy");
    assertThat(names("order=problems")).containsExactly("b", "a.two", "a.one", "busy");
    assertThat(names("order=problems&offset=1&limit=1")).containsExactly("a.two");
    assertThat(get("/api/queue?name=b").json().at("/diagnosis/0/cause").asText())
        .isEqualTo("NO_CONSUMER");
  }

  private List<String> names(String query) throws Exception {
    return get("/api/queues?" + query).json().findValuesAsText("name");
  }

  @Test
  void messagesAreBrowsedPageByPageAndFoundById() throws Exception {
    serve("");
    fill("q", 1500);
    List<String> bodies = new ArrayList<>();
    JsonNode page;
    String from = "";
    do { // The first is too long for one piece.
      page = get("/api/queue/messages?name=q&limit=1000&from=" + encode(from)).json();
      bodies.addAll(page.findValuesAsText("body"));
      from = page.get("next").asText();
    } while (!from.isEmpty());
    assertThat(bodies).isEqualTo(numbers(0, 1500));

    JsonNode wanted = page.at("/messages/7");
    for (String key : List.of("messageId", "position")) {
      String query = "name=q&" + key + "=" + encode(wanted.get(key).asText());
      assertThat(get("/api/queue/message?" + query).json().get("body"))
          .isEqualTo(wanted.get("body"));
    }
    get("/api/queue/message?name=q&messageId=ID:none").isRefused(404, "'q'");
  }

  @Test
  void anyNameAndBodyComeBackAsTheyWere() throws Exception {
    serve("");
    String name = "<b>a/../b</b> +%;&=#\"\\\n" + "水".repeat(4000);
    String body = "</script>\u001b[2J😀 and half of one: \ud83d";
    send(session(), name, body);
    assertThat(get("/api/queue?name=" + encode(name)).json().get("name").asText()).isEqualTo(name);
    assertThat(bodies("name=" + encode(name)))
        .singleElement()
        .asString()
        .startsWith("</script>")
        .contains("😀");
    assertThat(post("/api/queue/purge", Map.of("name", name)).json().get("messages").asInt())
        .isOne();
  }

  @Test
  void aPausedQueueDeliversNothingUntilItIsResumed() throws Exception {
    serve("");
    fill("q", 1);
    post("/api/queue/pause", Q).json();
    MessageConsumer consumer = consumer(session(), "q");
    assertThat(consumer.receiveNoWait()).isNull();
    post("/api/queue/resume", Q).json();
    assertThat(take(consumer)).isEqualTo("0");
  }

  @Test
  void aPurgeTakesOnlyWhatIsSelected() throws Exception {
    serve("");
    Session session = session();
    for (int n = 0; n < 5; n++) {
      Message message = session.createTextMessage("m" + n);
      message.setIntProperty("n", n);
      session.createProducer(session.createQueue("q")).send(message);
    }
    assertThat(bodies("name=q&selector=" + encode("n > 2"))).containsExactly("m3", "m4");
    post("/api/queue/purge", Map.of("name", "q", "selector", "n > 1", "limit", 2)).json();
    assertThat(bodies("name=q")).containsExactly("m0", "m1", "m4");
    assertThat(post("/api/queue/purge", Q).json().get("messages").asInt()).isEqualTo(3);
    assertThat(drain("q")).isEmpty();
  }

  @Test
  void messagesAreMoved() throws Exception {
    serve("");
    fill("q", 3);
    post("/api/queue/move", Map.of("name", "q", "to", "other", "limit", 2)).json();
    assertThat(drain("other")).containsExactly("0", "1");
    assertThat(drain("q")).containsExactly("2");
  }

  @Test
  void aDeadLetterIsRetried() throws Exception {
    serve("maxDeliveries=1");
    deadLetters("q", "a", "b");
    eventually().until(() -> depth("DLQ") == 2);
    String id = get("/api/queue/messages?name=DLQ").json().at("/messages/1/messageId").asText();
    post("/api/queue/retry", Map.of("name", "DLQ", "messageId", id)).json();
    assertThat(drain("q")).containsExactly("b");
    assertThat(bodies("name=DLQ")).containsExactly("a");
  }

  @Test
  void aQueueIsDeletedOnceNobodyUsesIt() throws Exception {
    serve("");
    MessageConsumer consumer = consumer(session(), "q");
    post("/api/queue/delete", Q).isRefused(409, "'q'");
    consumer.close();
    post("/api/queue/delete", Q).json();
    get("/api/queue?name=q").isRefused(404, "'q'");
  }

  @Test
  void closingAConnectionGivesBackWhatItHeld() throws Exception {
    serve("");
    Connection connection = connect(listener.url());
    var failure = new CompletableFuture<JMSException>();
    connection.setExceptionListener(failure::complete);
    Session session = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
    send(session, "q", "held");
    take(consumer(session, "q"));
    long id = get("/api/connections").json().at("/0/id").asLong();
    post("/api/connection/close", Map.of("id", id)).json();
    eventually().until(failure::isDone);
    assertThat(take(consumer(session(), "q"))).isEqualTo("held");
  }

  @Test
  void branchesAreDecidedAndForgotten() throws Exception {
    serve("");
    for (String verdict : List.of("rollback", "commit")) {
      prepare(verdict.length(), "q");
      Map<String, String> branch =
          Map.of("id", get("/api/transactions").json().at("/0/id").asText());
      post("/api/transaction/" + verdict, branch).json();
      post("/api/transaction/forget", branch).json();
      assertThat(get("/api/transactions").json()).isEmpty();
    }
    assertThat(drain("q")).containsExactly("branch " + "commit".length());
  }

  @Test
  void aBackupStartsAsABroker() throws Exception {
    serve("");
    fill("q", 1);
    Path copy = directory.resolve("copy");
    post("/api/backup", Map.of("directory", copy.toString())).json();
    try (var factory =
            new SpillwayConnectionFactory("vm://copy-" + brokerName + "?dataDir=" + copy);
        JMSContext context = factory.createContext()) {
      assertThat(context.createConsumer(context.createQueue("q")).receiveBodyNoWait(String.class))
          .isEqualTo("0");
    }
  }
}
