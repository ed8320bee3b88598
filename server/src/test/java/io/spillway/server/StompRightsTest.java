package io.spillway.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Logins and rights over STOMP. */
@Tag("slow")
class StompRightsTest extends StompFixture {
  @BeforeEach
  void startWithUsers() {
    start(
        String.join(
            "&",
            "users.ann=secret:of ann",
            "users.bob=secret",
            "rights.ann.send=>",
            "rights.ann.consume=>",
            "rights.bob.send=public",
            "rights.bob.consume=public, news.open"));
  }

  @Test
  void aWrongOrMissingLoginIsRefusedWithAllThatFollowsIt() throws Exception {
    for (String login : List.of("login:ann\npasscode:secret guess\n", "")) {
      StompClient client = socket();
      client.writeRaw(
          ("CONNECT\n" + login + "\n\0SEND\ndestination:public\n\nsmuggled\0").getBytes(UTF_8));
      assertThat(client.readFarewell()).isNotEmpty();
    }
    StompClient ann = subscriber("public", "auto", "login:ann", "passcode:secret:of ann");
    stomp("login:ann", "passcode:secret\\cof ann").ask("SEND", "first", "destination:public");
    assertThat(ann.read().text()).isEqualTo("first");
    assertThat(log()).contains("user=\"ann\"", "result=refused").doesNotContain("secret");
  }

  @Test
  void everyWayToADestinationNeedsItsRight() throws Exception {
    StompClient bob = stomp("login:bob", "passcode:secret");
    for (String name :
        List.of("/queue/private", "private", "/queue/public,/queue/private", "/topic/news.open")) {
      assertThat(bob.refusalOf("SEND", "destination:" + name)).contains("'bob' lacks the right");
    }
    for (String name : List.of("/queue/private", "/queue/public,/queue/private", "/topic/news.>")) {
      assertThat(bob.refusalOf("SUBSCRIBE", "id:s", "destination:" + name))
          .contains("'bob' lacks the right");
    }
    assertThat(bob.refusalOf("SUBSCRIBE", "id:s", "destination:/queue/private", "browser:true"))
        .contains("'bob' lacks the right");
    bob.write("BEGIN", "", "transaction:t");
    bob.write("SEND", "", "destination:/queue/private", "transaction:t");
    assertThat(bob.refusalOf("COMMIT", "transaction:t")).contains("'bob' lacks the right");
    bob.call("SUBSCRIBE", "id:s", "destination:/topic/news.open");
    bob.call("SEND", "destination:/queue/public");
  }

  @Test
  void aDurableSubscriptionIsItsOwnersAlone() throws Exception {
    String[] durable = {"id:s", "destination:/topic/news.open", "activemq.subscriptionName:d"};
    StompClient ann = stomp("login:ann", "passcode:secret:of ann", "client-id:c");
    ann.call("SUBSCRIBE", durable);
    ann.call("DISCONNECT");
    StompClient bob = stomp("login:bob", "passcode:secret", "client-id:c");
    assertThat(bob.refusalOf("SUBSCRIBE", durable)).contains("user");
    assertThat(bob.refusalOf("UNSUBSCRIBE", durable)).contains("user");
  }
}
