package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.config.BrokerUrl;
import io.spillway.config.ListenerSettings;
import io.spillway.config.PasswordHash;
import io.spillway.config.Settings;
import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.protocol.ListenerPlan;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.Topic;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.nio.file.Path;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RightsTest extends RemoteFixture {
  private String annsPassword = "secret of ann";

  @BeforeEach
  void startWithUsers() {
    start(
        String.join(
            "&",
            "users.ann=" + annsPassword,
            "users.bob=secret of bob",
            "users.root=secret of root",
            "rights.ann.send=orders.>, VirtualTopic.>, $temp",
            "rights.ann.consume=orders.>, VirtualTopic.>, Consumer.ann.>, news.*",
            "rights.bob.send=public",
            "rights.bob.consume=public, orders.eu, Consumer.bob.>, news.*",
            "rights.root.consume=>",
            "rights.root.manage=>"));
  }

  private XAConnection connectAs(String user) throws JMSException {
    XAConnection connection =
        closeLater(
            new SpillwayConnectionFactory(listener.url() + "?connectTimeout=2m")
                .createXAConnection(user, "secret of " + user));
    connection.start();
    return connection;
  }

  private Session as(String user) throws JMSException {
    return connectAs(user).createSession();
  }

  private static void assertRefused(ThrowingCallable call, String... words) {
    assertThatThrownBy(call)
        .isInstanceOf(JMSSecurityException.class)
        .hasMessageContainingAll(words);
  }

  @Test
  @Tag("slow")
  void onlyTheRightPasswordLogsInAndNoneIsEverShown() throws JMSException {
    String hash = PasswordHash.of(annsPassword).text();
    annsPassword = hash;
    listener.close();
    startWithUsers();
    var factory =
        new SpillwayConnectionFactory(
            listener.url() + "?connectTimeout=2m&user=ann&password=secret of bob");
    connectAs("ann");

    assertThatThrownBy(factory::createConnection)
        .isInstanceOf(JMSSecurityException.class)
        .hasMessage("The user name or password is wrong.");
    assertRefused(() -> factory.createConnection("ann", hash), "is wrong");
    assertRefused(() -> factory.createConnection("nobody\nforged", "secret of ann"), "is wrong");
    assertRefused(() -> factory.createConnection(null, null), "needs a user name");
    assertThat(factory + log())
        .doesNotContain("secret", "\nforged")
        .containsPattern("user=\"ann\" from=\\S+ action=login result=refused");
  }

  @Test
  void sendingNeedsTheRightInEveryKindOfSession() throws JMSException {
    send(as("ann"), "orders.eu", "allowed");
    XAConnection bob = connectAs("bob");
    for (Session session :
        List.of(bob.createSession(), bob.createSession(Session.SESSION_TRANSACTED))) {
      send(session, "public", "allowed");
      assertRefused(() -> send(session, "orders.eu", "x"), "'bob'", "'send'", "'orders.eu'");
      MessageProducer anywhere = session.createProducer(null);
      assertRefused(
          () ->
              anywhere.send(
                  session.createQueue("orders.eu?exclusive=true"), session.createMessage()),
          "'orders.eu'");
      assertRefused(
          () -> anywhere.send(session.createTopic("VirtualTopic.prices"), session.createMessage()),
          "'send'");
      assertRefused(
          () -> anywhere.send(session.createTopic(">"), session.createMessage()), "'send'");
    }
    assertThat(drain(consumer(as("root"), "orders.eu"))).containsExactly("allowed");
  }

  @Test
  void consumingAndBrowsingNeedTheRight() throws JMSException {
    send(as("ann"), "orders.us", "private");
    Session bob = as("bob");

    assertRefused(() -> consumer(bob, "orders.us"), "'consume'", "'orders.us'");
    assertRefused(() -> consumer(bob, "orders.us?exclusive=true"), "'orders.us'");
    assertRefused(() -> bob.createBrowser(bob.createQueue("orders.us")), "'consume'");
    assertRefused(
        () -> bob.createSharedDurableConsumer(bob.createTopic("orders.us"), "s"), "'consume'");
    assertThat(drain(consumer(as("ann"), "orders.us"))).containsExactly("private");
  }

  @ParameterizedTest
  @ValueSource(strings = {">", "#", "orders.*", "*.eu", "news.>", "news.#", "news.*.*"})
  void aWildcardMayReachNoFurtherThanTheRight(String pattern) throws JMSException {
    Session bob = as("bob");
    bob.createConsumer(bob.createTopic("news.*"));
    assertRefused(() -> bob.createConsumer(bob.createTopic(pattern)), "'" + pattern + "'");
  }

  @Test
  void aVirtualTopicsQueueNeedsTheRightToTheTopicToo() throws JMSException {
    Session ann = as("ann");
    MessageConsumer allowed = consumer(ann, "Consumer.ann.VirtualTopic.prices");
    Session bob = as("bob");

    assertRefused(() -> consumer(bob, "Consumer.bob.VirtualTopic.prices"), "'VirtualTopic.prices'");
    assertRefused(() -> consumer(bob, "Consumer.bob.VirtualTopic.>"), "'VirtualTopic.>'");
    assertRefused(
        () -> bob.createBrowser(bob.createQueue("Consumer.bob.VirtualTopic.prices")),
        "'VirtualTopic.prices'");
    assertRefused(() -> send(bob, "Consumer.ann.VirtualTopic.prices", "forged"), "'send'");
    ann.createProducer(ann.createTopic("VirtualTopic.prices")).send(ann.createTextMessage("real"));
    assertThat(drain(allowed)).containsExactly("real");
  }

  @Test
  void anotherConnectionsTemporaryDestinationNeedsARight() throws JMSException {
    Session bob = as("bob");
    Session ann = as("ann");
    TemporaryQueue bobs = bob.createTemporaryQueue();
    TemporaryQueue anns = ann.createTemporaryQueue();
    TemporaryTopic annsTopic = ann.createTemporaryTopic();
    bob.createProducer(bobs).send(bob.createTextMessage("own"));
    ann.createProducer(bobs).send(ann.createTextMessage("reply"));

    assertRefused(() -> bob.createProducer(anns), "'$temp'");
    assertRefused(() -> bob.createProducer(null).send(annsTopic, bob.createMessage()), "'$temp'");
    assertRefused(() -> ann.createBrowser(bobs), "'$temp'");
    assertThatThrownBy(() -> as("root").createConsumer(bobs))
        .isInstanceOf(InvalidDestinationException.class);
    assertThatThrownBy(() -> as("root").createBrowser(bobs))
        .isInstanceOf(InvalidDestinationException.class);
    assertThat(drain(bob.createConsumer(bobs))).containsExactly("own", "reply");
  }

  @Test
  void aSubscriptionIsItsCreatorsAlsoAfterARestart() throws JMSException {
    Session ann = as("ann");
    Topic topic = ann.createTopic("orders.eu");
    ann.createSharedDurableConsumer(topic, "audit").close();
    ann.createProducer(topic).send(ann.createTextMessage("kept"));
    listener.close();
    startWithUsers();
    Session bob = as("bob");

    assertRefused(() -> bob.createSharedDurableConsumer(topic, "audit"), "another user");
    assertRefused(
        () -> bob.createSharedDurableConsumer(bob.createTopic("public"), "audit"), "another user");
    assertRefused(() -> bob.unsubscribe("audit"), "another user");
    try (MessageConsumer own = as("ann").createSharedDurableConsumer(topic, "audit")) {
      assertThat(drain(own)).containsExactly("kept");
    }
    as("root").unsubscribe("audit");
  }

  @Test
  void aBranchIsItsCreatorsAlsoAfterARestart() throws Exception {
    XASession ann = connectAs("ann").createXASession();
    ann.getXAResource().start(xid(1), XAResource.TMNOFLAGS);
    send(ann, "orders.eu", "prepared");
    XAResource joiner = connectAs("bob").createXASession().getXAResource();
    assertXaCode(XAException.XAER_PROTO, () -> joiner.start(xid(1), XAResource.TMJOIN));
    ann.getXAResource().end(xid(1), XAResource.TMSUCCESS);
    assertXaCode(XAException.XAER_PROTO, () -> joiner.prepare(xid(1)));
    ann.getXAResource().prepare(xid(1));
    listener.close();
    startWithUsers();

    XAResource bob = connectAs("bob").createXASession().getXAResource();
    assertThat(bob.recover(XAResource.TMSTARTRSCAN)).isEmpty();
    assertXaCode(XAException.XAER_PROTO, () -> bob.commit(xid(1), false));
    assertXaCode(XAException.XAER_PROTO, () -> bob.rollback(xid(1)));
    assertXaCode(XAException.XAER_PROTO, () -> bob.forget(xid(1)));
    assertThat(connectAs("root").createXASession().getXAResource().recover(XAResource.TMSTARTRSCAN))
        .containsExactly(xid(1));
    connectAs("ann").createXASession().getXAResource().commit(xid(1), false);
    assertThat(drain(consumer(as("ann"), "orders.eu"))).containsExactly("prepared");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "&users.a=b&allowAnonymous=true"})
  void listeningBeyondLoopbackNeedsAuthentication(String more) {
    Path data = directory.resolve("never");
    assertThatThrownBy(
            () -> BrokerListener.start("vm://open?host=0.0.0.0&port=0&dataDir=" + data + more))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("allowInsecure=true");
    assertThat(data).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {"users.a=b", "allowInsecure=true"})
  void authenticationOrAnExplicitWaiverAllowsIt(String setting) {
    Settings settings = BrokerUrl.parse("vm://open?host=0.0.0.0&" + setting).settings();
    assertThat(
            ListenerPlan.of(ListenerSettings.of(settings), settings.broker("open"))
                .main()
                .address()
                .isAnyLocalAddress())
        .isTrue();
  }
}
