package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.AdminException;
import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.ReloadReport;
import io.spillway.broker.Accounts;
import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.link.Identity;
import io.spillway.server.cli.InProcess;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Files;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What a reload does to users and their open connections, and when it is refused. */
class ReloadAccessTest extends ReloadFixture {
  private static final String ROOT =
      "users.root=r&rights.root.send=%3E&rights.root.consume=%3E&rights.root.manage=%3E";
  private static final String ANN = ROOT + "&users.ann=hush-a";

  private static Session sessionOf(Connection connection) throws JMSException {
    return connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
  }

  private static CompletableFuture<JMSException> lossOf(Connection connection) throws JMSException {
    var loss = new CompletableFuture<JMSException>();
    connection.setExceptionListener(loss::complete);
    return loss;
  }

  @ParameterizedTest
  @EnumSource
  @Tag("slow")
  void aRightToSendComesAndGoesOnAnOpenConnection(Protocol protocol) throws Exception {
    start(ANN + "&roles.sellers.send=offers&rights.ann.roles=sellers");
    Connection ann = logIn(protocol, "ann", "hush-a");
    Session session = sessionOf(ann);
    MessageProducer producer = session.createProducer(session.createQueue("offers"));
    producer.send(session.createMessage());

    ReloadReport report = reload(ANN + "&roles.sellers.send=orders&rights.ann.roles=sellers");

    assertThat(report.changed()).containsExactly("roles.sellers.send: 'orders' (was 'offers')");
    assertThatThrownBy(() -> producer.send(session.createMessage()))
        .isInstanceOf(JMSSecurityException.class);
    assertThat(reach(ann)).containsExactly("orders");
  }

  @ParameterizedTest
  @EnumSource
  @Tag("slow")
  void aConsumerThatLosesItsRightIsClosedAndWhatItHeldComesBack(Protocol protocol)
      throws Exception {
    start(ANN + "&rights.ann.consume=orders,offers");
    Session root = sessionOf(logIn("root", "r"));
    send(root, "orders", "held", "prefetched");
    Connection reader = logIn(protocol, "ann", "hush-a");
    var loss = lossOf(reader);
    assertThat(take(consumer(reader.createSession(true, 0), "orders"))).isEqualTo("held");
    MessageConsumer innocent = consumer(sessionOf(logIn(protocol, "ann", "hush-a")), "offers");

    ReloadReport report = reload(ANN + "&rights.ann.consume=offers");

    assertThat(report.notes()).singleElement().asString().contains("'ann'", "Queue 'orders'");
    eventually().until(loss::isDone);
    MessageConsumer heir = consumer(sessionOf(logIn(protocol, "root", "r")), "orders");
    assertThat(take(heir) + " " + take(heir)).isEqualTo("held prefetched");
    send(root, "offers", "still");
    assertThat(take(innocent)).isEqualTo("still");
  }

  @Test
  @Tag("slow")
  void stompClientsLoseTheirRightsToo() throws Exception {
    start(ANN + "&rights.ann.send=orders&rights.ann.consume=orders");
    StompClient sender = closeLater(new StompClient(listener.port()));
    StompClient reader = closeLater(new StompClient(listener.port()));
    sender.logIn("login:ann", "passcode:hush-a");
    reader.logIn("login:ann", "passcode:hush-a");
    reader.call("SUBSCRIBE", "id:s", "destination:/queue/orders", "ack:client");
    sender.call("SEND", "destination:/queue/orders");
    assertThat(reader.read().command()).isEqualTo("MESSAGE");

    reload(ANN);

    assertThat(reader.readFarewell()).contains("closed the connection");
    assertThat(sender.refusalOf("SEND", "destination:/queue/orders")).contains("lacks the right");
  }

  @Test
  void subscribersAndWildcardsAreCheckedToo() throws Exception {
    start(ANN + "&queues=a.1&rights.ann.consume=%3E&rights.ann.manage=shared");
    Session root = sessionOf(logIn("root", "r"));
    root.createSharedDurableConsumer(root.createTopic("shared"), "roots").close();
    Session subscriber = sessionOf(logIn("ann", "hush-a"));
    subscriber.createConsumer(subscriber.createTopic("news.>"));
    consumer(sessionOf(logIn("ann", "hush-a")), "a.*");
    Session guest = sessionOf(logIn("ann", "hush-a"));
    guest.createSharedDurableConsumer(guest.createTopic("shared"), "roots");
    Session own = sessionOf(logIn("ann", "hush-a"));
    own.createConsumer(own.createTemporaryQueue());
    own.createConsumer(own.createTopic("news.local"));

    var notes = reload(ANN + "&queues=a.1&rights.ann.consume=shared,news.local").notes();

    assertThat(notes).hasSize(3);
    assertThat(String.join(" ", notes)).contains("'news.>'", "'a.1'", "'roots'");
  }

  @ParameterizedTest
  @EnumSource
  @Tag("slow")
  void aRemovedUserIsClosedAndKeepsNoRightOfEverybodys(Protocol protocol) throws Exception {
    start(ANN + "&rights.*.view=%3E");
    var loss = lossOf(logIn(protocol, "ann", "hush-a"));
    var embedded = closeLater(new SpillwayConnectionFactory("vm://" + brokerName));
    BrokerAdmin admin = closeLater(embedded.createAdmin("ann", "hush-a"));
    admin.overview();

    assertThat(reload(ROOT + "&rights.*.view=%3E").changed()).containsExactly("users.ann: removed");

    eventually().until(loss::isDone);
    assertThatThrownBy(admin::overview).hasMessageContaining("lacks the right");
    assertThatThrownBy(() -> logIn(protocol, "ann", "hush-a"))
        .isInstanceOf(JMSSecurityException.class);
    if (protocol == Protocol.AMQP) {
      expectError("Failed to connect"); // That is Qpid JMS's own log.
    }
  }

  @Test
  void theFirstUserShutsOutAnonymousConnections() throws Exception {
    start("");
    var loss = lossOf(logIn(Protocol.SPILLWAY, "ignored", "ignored"));

    assertThat(reload(ROOT).notes()).singleElement().asString().contains("anonymous");

    eventually().until(loss::isDone);
  }

  @Test
  void bothPasswordsWorkDuringARotation() throws Exception {
    start(ANN + "&rights.ann.send=own");
    Connection early = logIn("ann", "hush-a");
    Accounts accounts = listener.server().node().accounts();
    Identity session = accounts.authenticate("ann", "hush-a");
    String renewed = ROOT + "&rights.ann.send=own&users.ann=hush-b";

    assertThat(reload(renewed + "&oldPasswords.ann=hush-a").changed())
        .containsExactly("oldPasswords.ann: added", "users.ann: changed");
    logIn("ann", "hush-a").close();
    logIn("ann", "hush-b");
    assertThat(accounts.isCurrent(session)).isTrue();

    assertThat(reload(renewed).notes()).singleElement().asString().contains("former password");
    assertThatThrownBy(() -> logIn("ann", "hush-a")).isInstanceOf(JMSSecurityException.class);
    assertThat(accounts.isCurrent(session)).isFalse();
    assertThat(reach(early)).containsExactly("own");
    assertThat(log()).doesNotContain("hush");
  }

  @Test
  void theJaasConfigurationIsReadAgainAndAGroupCanGainARole() throws Exception {
    String settings = jaas("spillway { io.spillway.server.ShopLoginModule required; };");
    start(settings);
    Connection ann = logIn("ann", "packers");
    reload(settings + "&roles.packers.send=own");
    assertThat(reach(ann)).containsExactly("own");

    Files.writeString(directory.resolve("login.config"), "spillway { a.Missing required; };");
    assertThatThrownBy(() -> reload(settings)).hasMessageContaining("'a.Missing'");
    assertThat(reach(ann)).containsExactly("own");

    assertThat(reload(ROOT).notes()).singleElement().asString().contains("no longer log in");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          maxMesages=1                                          | 'maxMessages'
          lowWatermark=9&highWatermark=5                        | lowWatermark
          rights.bob.send=a                                     | does not exist
          oldPasswords.bob=b                                    | does not exist
          forward.f.from=a&forward.f.to=b&forward.f.selector=(( | selector
          keyStore=absent.p12&keyStorePassword=x                | there is no such file
          jaasDomain=a&jaasConfig=absent.config                 | cannot be read
          """)
  void aMistakeChangesNothingAndIsNamed(String mistake, String cause) throws Exception {
    start(ANN + "&rights.ann.send=own");
    Connection ann = logIn("ann", "hush-a");

    assertThatThrownBy(() -> reload(ROOT + "&destination.own.maxBytes=1&" + mistake))
        .isInstanceOf(AdminException.class)
        .hasMessageContainingAll("Nothing was changed", cause);

    assertThat(reach(ann)).containsExactly("own");
    assertThat(log()).contains("action=reload result=failed");
  }

  @Test
  void settingsThatHaveLostTheirUsersOrRightsDoNotOpenUpTheBroker() {
    start(ROOT);

    assertThatThrownBy(() -> reload("")).hasMessageContaining("anybody could connect");
    assertThatThrownBy(() -> reload("users.root=r")).hasMessageContaining("give no rights");
    assertThat(reload(ROOT + "&allowAnonymous=true").changed()).hasSize(1);
  }

  @Test
  void whatNeedsARestartIsNamedEachTimeAndIsNotApplied() {
    start(ROOT + "&maxBytes=1MB");
    String next = ROOT + "&maxBytes=1024KB&sendTimeout=3s&listener.b.port=0&users.bob=b";

    assertThat(reload(next).changed()).containsExactly("users.bob: added");
    ReloadReport again = reload(next);

    assertThat(again.changed()).isEmpty();
    assertThat(again.needsRestart())
        .containsExactly("listener.b.port: '0' (was unset)", "sendTimeout: '3s' (was unset)");
    assertThat(listener.server().node().settings().sendTimeout()).hasSeconds(10);
  }

  @Test
  @Tag("slow")
  void theCommandNeedsManageAndSaysWhatHappened() throws Exception {
    start(ANN + "&rights.ann.view=%3E");
    write(ANN + "&rights.ann.view=%3E&maxMessages=5");
    assertThat(command("ann", "hush-a").err()).contains("lacks the right 'manage'");
    assertThat(command("root", "wrong").exitCode()).isOne();
    assertThat(log()).contains("action=reload result=refused");

    assertThat(command("root", "r"))
        .isEqualTo(new InProcess(0, "Changed: maxMessages: '5' (was unset)%n".formatted(), ""));
    write(ANN + "&rights.ann.view=%3E&maxMessages=five");
    assertThat(command("root", "r").exitCode()).isEqualTo(2);

    write("users.ann=hush-a&rights.ann.manage=%3E&ackSync=always");
    InProcess last = command("root", "r");
    assertThat(last.exitCode()).isEqualTo(3);
    assertThat(last.out()).contains("users.root: removed", "Needs a restart: ackSync");
  }

  private InProcess command(String user, String password) {
    return InProcess.run(
        "admin", "reload", "--url=" + listener.url(), "--user=" + user, "--password=" + password);
  }
}
