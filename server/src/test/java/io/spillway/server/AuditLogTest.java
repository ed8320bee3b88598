package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.JMSSecurityException;
import jakarta.jms.Session;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AuditLogTest extends LoginFixture {
  private static final String USERS =
      "users.ann=hush-a&users.ops=hush-o&rights.ann.send=orders&rights.ops.manage=%3E";

  /** Returns the audit log's lines, less the address of a client on loopback. */
  private List<String> audit() {
    return log()
        .lines()
        .filter(line -> line.contains(" action="))
        .map(line -> line.substring(line.indexOf("user=")))
        .map(line -> line.replaceFirst(" from=\"127\\.0\\.0\\.1(:\\d+)?\"", ""))
        .toList();
  }

  @Test
  void itSaysWhoDidWhatAndHowThatEnded() throws Exception {
    serve(USERS);
    assertThatThrownBy(() -> logIn("ann", "hush-x")).isInstanceOf(JMSSecurityException.class);
    Session ann = logIn("ann", "hush-a").createSession();
    send(ann, "orders", "one", "two");
    assertThatThrownBy(() -> consumer(ann, "orders")).isInstanceOf(JMSSecurityException.class);
    login = "ann:hush-a";
    post("/api/queue/delete", Map.of("name", "orders")).isRefused(403, "manage");
    login = "ops:hush-o";
    get("/api/overview").json();
    get("/api/queue/messages?name=orders").json();
    post("/api/queue/purge", Map.of("name", "orders")).json();
    post("/api/queue/pause", Map.of("name", "absent")).isRefused(404, "no queue");

    assertThat(audit())
        .containsExactly(
            """
            user="ann" action=login result=refused detail="The user name or password is wrong."
            user="ann" action=login result=done target="spillway"
            user="ann" action=consume result=refused target="orders" detail="User 'ann' lacks the right 'consume' for 'orders'."
            user="ann" action=delete result=refused target="orders" detail="User 'ann' lacks the right 'manage'."
            user="ops" action=messages result=done target="orders"
            user="ops" action=purge result=started target="orders" detail="all"
            user="ops" action=purge result=done target="orders" detail="2 of all"
            user="ops" action=pause result=failed target="absent" detail="There is no queue 'absent'."
            """
                .lines()
                .toArray(String[]::new));
    assertThat(log()).doesNotContain("hush");
  }

  @Test
  void aClientThatIsRefusedOverAndOverGetsFewLinesAndTheRestAreCounted() throws Exception {
    serve(USERS);
    Session ann = logIn("ann", "hush-a").createSession();
    for (int i = 0; i < 300; i++) {
      String queue = "q" + i;
      assertThatThrownBy(() -> send(ann, queue, "x")).isInstanceOf(JMSSecurityException.class);
    }
    login = "ops:hush-o";
    post("/api/queue/pause", Map.of("name", "absent")).isRefused(404, "no queue");
    listener.close();

    long lines = audit().stream().filter(it -> it.contains("send result=refused target")).count();
    assertThat(lines).isBetween(100L, 150L);
    assertThat(audit())
        .anyMatch(line -> line.contains("action=pause"))
        .contains("user=\"ann\" action=send result=refused skipped=" + (300 - lines));
  }
}
