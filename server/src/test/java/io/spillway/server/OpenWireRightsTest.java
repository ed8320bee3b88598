package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TransactionRolledBackException;
import java.util.List;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTempQueue;
import org.apache.activemq.command.ConnectionId;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.DestinationInfo;
import org.apache.activemq.command.SessionId;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Logins and rights for ActiveMQ Classic's client. */
@Tag("slow")
class OpenWireRightsTest extends OpenWireFixture {
  @BeforeEach
  void startWithUsers() {
    start(
        String.join(
            "&",
            "users.ann=secret of ann",
            "users.bob=secret of bob",
            "rights.ann.send=>, $temp",
            "rights.ann.consume=>",
            "rights.bob.send=public",
            "rights.bob.consume=public, orders.eu, news.open"));
  }

  private Session as(String user) throws JMSException {
    return classicAt(listener.url(), user, user).createSession(false, Session.AUTO_ACKNOWLEDGE);
  }

  private static void assertRefused(ThrowingCallable call) {
    assertThatThrownBy(call).isInstanceOf(JMSSecurityException.class);
  }

  @Test
  void aWrongOrMissingLoginIsRefused() {
    assertRefused(() -> as("eve"));
    assertRefused(() -> as(null));
    eventually()
        .until(() -> log().matches("(?s).*user=\"eve\" \\S+ action=login result=refused.*"));
    assertThat(log()).doesNotContain("secret of");
  }

  @Test
  void aCompositeNeedsTheRightToEachMember() throws JMSException {
    Session bob = as("bob");
    MessageProducer anonymous = bob.createProducer(null);
    for (String name : List.of("secret", "public,secret", "public,topic://news.open")) {
      assertRefused(() -> bob.createProducer(bob.createQueue(name)));
      assertRefused(() -> anonymous.send(bob.createQueue(name), bob.createTextMessage("no")));
    }
    assertRefused(() -> consumer(bob, "public,secret"));
    assertRefused(() -> bob.createBrowser(bob.createQueue("secret")).getEnumeration());

    send(bob, "public", "yes");
    assertThat(next(consumer(bob, "public")).getText()).isEqualTo("yes");
  }

  @Test
  void aWildcardNeedsTheRightToAllThatItCouldMatch() throws JMSException {
    Session bob = as("bob");
    assertRefused(() -> consumer(bob, "orders.>"));
    assertRefused(() -> bob.createConsumer(bob.createTopic("news.*")));
    assertRefused(() -> bob.createDurableSubscriber(bob.createTopic(">"), "all"));

    Session ann = as("ann");
    send(ann, "orders.us", "hers");
    assertThat(next(consumer(ann, "orders.>")).getText()).isEqualTo("hers");
  }

  @Test
  void aRefusedSendThatNobodyWaitsForIsReportedOrDoomsItsCommit() throws JMSException {
    Connection bob = classicAt(listener.url(), "bob", null);
    Session transacted = bob.createSession(true, Session.SESSION_TRANSACTED);
    transacted
        .createProducer(null)
        .send(transacted.createQueue("secret"), transacted.createMessage());
    assertThatThrownBy(transacted::commit)
        .isInstanceOf(TransactionRolledBackException.class)
        .hasMessageContaining("secret");

    Session plain = bob.createSession(false, Session.AUTO_ACKNOWLEDGE);
    plain
        .createProducer(null)
        .send(
            plain.createQueue("secret"), plain.createMessage(), DeliveryMode.NON_PERSISTENT, 4, 0);
    eventually().until(() -> !failures.isEmpty());
    assertThat(failures.get(0)).hasMessageContaining("secret");
  }

  @Test
  void anothersTemporaryQueueCannotBeReadRemovedOrTaken() throws JMSException {
    ActiveMQConnection owner = classicAt(listener.url(), "bob", null);
    Session own = owner.createSession(false, Session.AUTO_ACKNOWLEDGE);
    var temporary = (ActiveMQTempQueue) own.createTemporaryQueue();
    own.createProducer(temporary).send(own.createTextMessage("private"));

    // The client checks this itself, so the commands go past it.
    ActiveMQConnection other = classicAt(listener.url(), "ann", null);
    ConnectionId otherId = other.getConnectionInfo().getConnectionId();
    String listed = "public,temp-queue://" + temporary.getPhysicalName();
    for (ActiveMQDestination name :
        List.of(
            temporary,
            new ActiveMQQueue(listed),
            new ActiveMQQueue("spillway-temp-" + temporary.getPhysicalName()))) {
      for (boolean browses : List.of(false, true)) {
        var reader = new ConsumerInfo(new ConsumerId(new SessionId(otherId, 1), 99));
        reader.setDestination(name);
        reader.setBrowser(browses);
        assertThatThrownBy(() -> other.syncSendPacket(reader))
            .isInstanceOf(InvalidDestinationException.class);
      }
    }
    assertThatThrownBy(() -> other.destroyDestination(temporary))
        .hasMessageContaining("another connection's");
    var next = new ActiveMQTempQueue(owner.getConnectionInfo().getConnectionId(), 2);
    assertThatThrownBy(
            () ->
                other.syncSendPacket(
                    new DestinationInfo(otherId, DestinationInfo.ADD_OPERATION_TYPE, next)))
        .hasMessageContaining("another connection's");

    assertThat(next(own.createConsumer(temporary)).getText()).isEqualTo("private");
  }

  @Test
  void sendingToAnothersTemporaryQueueNeedsItsRight() throws JMSException {
    TemporaryQueue temporary = as("ann").createTemporaryQueue();
    Session bob = as("bob");
    assertRefused(() -> bob.createProducer(temporary));
  }

  @Test
  void aConnectionCannotBeTakenOverByAnotherUser() throws JMSException {
    ActiveMQConnection ann = classicAt(listener.url(), "ann", null);
    var bob =
        (ActiveMQConnection)
            new ActiveMQConnectionFactory(listener.url()).createConnection("bob", "secret of bob");
    bob.getConnectionInfo().setConnectionId(ann.getConnectionInfo().getConnectionId());
    assertRefused(bob::start);
    roundTrip(ann.createSession(false, Session.AUTO_ACKNOWLEDGE));
  }

  @Test
  void aPooledConnectionThatChangesItsUserHasOnlyTheNewRights() throws JMSException {
    ActiveMQConnection connection = classicAt(listener.url(), "ann", null);
    send(connection.createSession(false, Session.AUTO_ACKNOWLEDGE), "secret", "hers");
    connection.doCleanup(true);
    connection.changeUserInfo("bob", "secret of bob");

    Session bob = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
    assertRefused(() -> consumer(bob, "secret"));
    assertRefused(() -> connection.destroyDestination(new ActiveMQQueue("secret")));
    send(bob, "public", "his");
  }
}
