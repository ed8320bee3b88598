package io.spillway.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.io.IOException;
import java.util.List;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.security.SaslCode;
import org.apache.qpid.protonj2.types.security.SaslInit;
import org.apache.qpid.protonj2.types.security.SaslOutcome;
import org.apache.qpid.protonj2.types.security.SaslResponse;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Logins and rights over AMQP. */
@Tag("slow")
class AmqpRightsTest extends AmqpFixture {
  @BeforeEach
  void startWithUsers() {
    start(
        String.join(
            "&",
            "users.ann=secret of ann",
            "users.bob=secret of bob",
            "populateUserId=true",
            "rights.ann.send=>",
            "rights.ann.consume=>",
            "rights.bob.send=public",
            "rights.bob.consume=public, news"));
  }

  private Session as(String user) throws JMSException {
    return qpidAt(listener.port(), "", user).createSession();
  }

  private static void assertRefused(ThrowingCallable call) {
    assertThatThrownBy(call).isInstanceOf(JMSSecurityException.class);
  }

  @Test
  void aWrongOrMissingLoginIsRefusedWithOrWithoutSasl() throws IOException {
    assertRefused(() -> as("eve"));
    assertRefused(() -> as(null));
    ErrorCondition error = closeLater(new RawAmqpClient(listener.port())).open().expectClose();
    assertThat(error.getCondition()).isEqualTo(AmqpError.UNAUTHORIZED_ACCESS);
    assertThat(log()).doesNotContain("secret of");
    expectError("Failed to connect"); // That is Qpid JMS's own log.
  }

  @Test
  void aPlainLoginMayComeAfterAChallengeButNotForAnotherUser() throws IOException {
    assertThat(logIn("\0bob\0secret of bob")).isEqualTo(SaslCode.OK);
    assertThat(logIn("ann\0bob\0secret of bob")).isEqualTo(SaslCode.AUTH);
  }

  private SaslCode logIn(String plain) throws IOException {
    RawAmqpClient client = closeLater(new RawAmqpClient(listener.port()));
    client.beginSasl();
    client.sasl(new SaslInit().setMechanism(Symbol.valueOf("PLAIN")));
    var response = new SaslResponse().setResponse(new Binary(plain.getBytes(UTF_8)));
    return ((SaslOutcome) client.sasl(response)).getCode();
  }

  @Test
  void eachWayToSendOrReadNeedsItsRight() throws JMSException {
    Session bob = as("bob");
    MessageProducer anonymous = bob.createProducer(null);
    for (String name : List.of("secret", "public,secret", "topic://secret")) {
      Queue queue = bob.createQueue(name);
      assertRefused(() -> bob.createProducer(queue));
      assertRefused(() -> anonymous.send(queue, bob.createTextMessage("no")));
      assertRefused(() -> anonymous.send(queue, bob.createTextMessage("x".repeat(600_000))));
      assertRefused(() -> bob.createConsumer(queue));
    }
    assertRefused(() -> bob.createBrowser(bob.createQueue("secret")).getEnumeration());
    send(bob, "public", "yes");
    assertThat(drain(consumer(bob, "public"))).containsExactly("yes");
  }

  @Test
  void anotherUsersSubscriptionAndTemporaryQueueAreOutOfReach() throws JMSException {
    Session ann = as("ann");
    ann.createSharedDurableConsumer(ann.createTopic("news"), "hers").close();
    String temporary = ann.createTemporaryQueue().getQueueName();
    Session bob = as("bob");

    assertRefused(() -> bob.createSharedDurableConsumer(bob.createTopic("news"), "hers"));
    assertRefused(() -> bob.unsubscribe("hers"));
    assertThatThrownBy(() -> consumer(bob, temporary)).isInstanceOf(JMSException.class);
    ann.unsubscribe("hers");
  }

  @Test
  void theBrokerReplacesTheUserIdThatASenderClaims() throws JMSException {
    Session bob = as("bob");
    Message message = bob.createMessage();
    message.setStringProperty("JMSXUserID", "ann");
    bob.createProducer(bob.createQueue("public")).send(message);
    assertThat(next(consumer(bob, "public")).getStringProperty("JMSXUserID")).isEqualTo("bob");
  }
}
