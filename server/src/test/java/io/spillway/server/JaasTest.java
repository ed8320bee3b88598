package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.AdminException;
import io.spillway.broker.EmbeddedConnector;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.Session;
import jakarta.jms.XASession;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import javax.transaction.xa.XAResource;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Logins through ActiveMQ's modules and a shop's own. */
class JaasTest extends LoginFixture {
  private static final String SHOP = "spillway { io.spillway.server.ShopLoginModule required; };";
  private static final String PROPERTIES =
      """
      org.apache.activemq.jaas.PropertiesLoginModule sufficient
        org.apache.activemq.jaas.properties.user="users.properties"
        org.apache.activemq.jaas.properties.group="groups.properties";
      """;

  @BeforeEach
  void writeActiveMqsFiles() throws IOException {
    ShopLoginModule.ASKED.clear();
    Files.writeString(directory.resolve("users.properties"), "ann=a\nAnn=A\nops=o\n");
    Files.writeString(
        directory.resolve("groups.properties"), "sellers=ann\nbuyers=Ann\nadmins=ops");
  }

  private String patient(String config) throws IOException {
    return jaas(config) + "&jaasTimeout=2m&jaasCacheTime=1h";
  }

  @Test
  @Tag("slow")
  void activeMqsGroupsAreRolesOnEveryWayIn() throws Exception {
    serve(patient("spillway {" + PROPERTIES + "};") + "&rights.ann.send=own");
    var remote = closeLater(new SpillwayConnectionFactory(listener.url()));
    var embedded = closeLater(new SpillwayConnectionFactory("vm://" + brokerName));

    for (var factory : List.of(remote, embedded, new ActiveMQConnectionFactory(listener.url()))) {
      try (Connection ann = factory.createConnection("ann", "a");
          Connection other = factory.createConnection("Ann", "A")) {
        assertThat(reach(ann)).containsExactly("offers", "own");
        assertThat(reach(other)).containsExactly("orders");
      }
    }
    for (var factory : List.of(remote, embedded)) {
      assertThat(closeLater(factory.createAdmin("ops", "o")).overview()).isNotNull();
      assertThatThrownBy(closeLater(factory.createAdmin("ann", "a"))::overview)
          .isInstanceOf(AdminException.class)
          .hasMessageContaining("manage");
      assertThatThrownBy(() -> factory.createConnection("ann", "A"))
          .isInstanceOf(JMSSecurityException.class);
      assertThatThrownBy(factory::createConnection).isInstanceOf(JMSSecurityException.class);
    }
    get("/api/overview").isRefused(401, "user name and password");
    login = "ann:a";
    get("/api/overview").isRefused(403, "manage");
    login = "ops:o";
    assertThat(depth("offers")).isEqualTo(3);
  }

  @Test
  void aGuestDoesNotBecomeTheUserWhoseNameItGave() throws Exception {
    String guests = "org.apache.activemq.jaas.GuestLoginModule sufficient;";
    start(
        patient("spillway {" + PROPERTIES + guests + "};")
            + "&rights.ann.send=own&roles.guests.send=orders");

    assertThat(reach(logIn("ann", "not hers"))).containsExactly("orders");
  }

  @Test
  void twoLoginsOfOneNameShareWhatTheyOwnButNotTheirRoles() throws Exception {
    start(patient(SHOP) + "&rights.*.consume=news");
    Connection seller = logIn("ann", "sellers");
    Connection buyer = logIn("ann", "buyers");
    assertThat(reach(seller)).containsExactly("offers");
    assertThat(reach(buyer)).containsExactly("orders");

    Session session = seller.createSession();
    session.createSharedDurableConsumer(session.createTopic("news"), "hers").close();
    assertThatThrownBy(() -> logIn("ANN", "sellers").createSession().unsubscribe("hers"))
        .isInstanceOf(JMSSecurityException.class);
    buyer.createSession().unsubscribe("hers");

    XASession branch = xaSession("ann", "sellers");
    branch.getXAResource().start(xid(1), XAResource.TMNOFLAGS);
    send(branch, "offers", "prepared");
    branch.getXAResource().end(xid(1), XAResource.TMSUCCESS);
    branch.getXAResource().prepare(xid(1));
    assertThat(xaSession("ANN", "sellers").getXAResource().recover(XAResource.TMSTARTRSCAN))
        .isEmpty();
    assertThat(xaSession("ann", "buyers").getXAResource().recover(XAResource.TMSTARTRSCAN))
        .hasSize(1);
  }

  private XASession xaSession(String user, String password) throws JMSException {
    var factory = closeLater(new SpillwayConnectionFactory(listener.url()));
    return closeLater(factory.createXAConnection(user, password)).createXASession();
  }

  @Test
  void aLoginIsRememberedUntilAnotherPasswordIsTried() throws Exception {
    serve(patient(SHOP));
    login = "ops:admins";
    for (int i = 0; i < 3; i++) {
      get("/api/overview").json();
    }
    assertThat(ShopLoginModule.ASKED).hasSize(1);

    login = "ops:wrong";
    get("/api/overview").isRefused(401, "wrong");
    login = "ops:admins";
    get("/api/overview").json();
    assertThat(ShopLoginModule.ASKED).hasSize(3);
  }

  @Test
  void noModuleSeesAnEmptyPasswordAListedUserOrANameWithSyntax() throws Exception {
    start(patient(SHOP) + "&users.root=r");
    for (String name :
        List.of(
            "root",
            "ROOT",
            "*",
            "a)(uid=b",
            "a,ou=b",
            "a\\6e",
            "$0",
            "a ",
            "a\nb",
            "role=admins",
            "a".repeat(257))) {
      assertThatThrownBy(() -> logIn(name, "sellers")).isInstanceOf(JMSSecurityException.class);
    }
    for (String password : new String[] {null, "", "\0"}) {
      assertThatThrownBy(() -> logIn("ann", password)).isInstanceOf(JMSSecurityException.class);
    }
    logIn("root", "r");
    logIn("Zoë O'Neil@shop.example", "sellers");

    assertThat(ShopLoginModule.ASKED).containsExactly("Zoë O'Neil@shop.example");
    assertThat(log()).doesNotContain("a\nb");
  }

  @Test
  @Tag("slow")
  void aModuleThatHangsHoldsFewThreadsAndOnlyItsOwnLogins() throws Exception {
    start(jaas(SHOP) + "&jaasTimeout=1s&users.root=r&rights.root.roles=buyers");
    Connection open =
        eventually().ignoreExceptions().until(() -> logIn("ann", "sellers"), it -> true);
    ShopLoginModule.ASKED.clear();
    ShopLoginModule.gate = new CompletableFuture<>();
    try {
      List<Future<Connection>> logins =
          IntStream.range(0, 20)
              .mapToObj(i -> inAnotherThread(() -> logIn("u" + i, "buyers")))
              .toList();
      assertThat(reach(logIn("root", "r"))).containsExactly("orders");
      assertThat(reach(open)).containsExactly("offers");
      for (Future<Connection> each : logins) {
        assertThatThrownBy(each::get).hasMessageContaining("login service is down");
      }
      assertThat(ShopLoginModule.ASKED).hasSizeBetween(1, 8);
    } finally {
      ShopLoginModule.gate.complete(null);
    }
    eventually()
        .ignoreExceptions()
        .until(() -> reach(logIn("bob", "buyers")), List.of("orders")::equals);
  }

  @Test
  void aHostWithManyLoginsDoesNotHoldUpAnother() throws Exception {
    start(patient(SHOP));
    EmbeddedConnector.withRunning(
        brokerName,
        broker -> {
          var first = new CompletableFuture<Void>();
          ShopLoginModule.gate = first;
          var flood =
              IntStream.range(0, 600)
                  .mapToObj(i -> broker.authenticate("u" + i, "buyers", "busy:" + i))
                  .toList();
          var other = broker.authenticate("ann", "sellers", "quiet:1");
          try {
            eventually().until(() -> ShopLoginModule.ASKED.size() == 8);
            ShopLoginModule.gate = new CompletableFuture<>();
            first.complete(null);
            eventually().until(() -> ShopLoginModule.ASKED.size() == 16);
            assertThat(ShopLoginModule.ASKED).contains("ann");
          } finally {
            first.complete(null);
            ShopLoginModule.gate.complete(null);
          }
          assertThat(other.join().orElseThrow().name()).isEqualTo("ann");
          eventually().until(() -> flood.stream().allMatch(CompletableFuture::isDone));
          assertThat(flood).filteredOn(it -> !it.isCompletedExceptionally()).hasSize(256);
        });
  }

  @Test
  void withNoRightsGivenTheDirectoryIsNotLetIn() throws Exception {
    String noRights = jaas(SHOP).replace(ROLES + "&", "");
    assertThatThrownBy(() -> start(noRights)).hasMessageContaining("everybody in the directory");

    start(noRights + "&rights.*.send=own");
    assertThat(reach(logIn("ann", "sellers"))).containsExactly("own");
  }

  @Test
  void aMistakeInTheConfigurationStopsTheStart() {
    assertThatThrownBy(() -> start(jaas("other { a.B required; };")))
        .hasMessageContaining("has no entry 'spillway'");
    assertThatThrownBy(() -> start(jaas("spillway { a.B required; };")))
        .hasMessageContainingAll("'a.B'", "class path");
    assertThatThrownBy(() -> start(jaas("spillway { a.B required password=two hush words; };")))
        .hasMessageContaining("cannot be read")
        .hasMessageNotContaining("hush");
  }
}
