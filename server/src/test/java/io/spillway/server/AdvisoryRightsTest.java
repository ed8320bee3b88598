package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import java.util.Enumeration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Advisories come in order, so one that arrives shows that those before it were withheld. */
class AdvisoryRightsTest extends AdvisoryFixture {
  private static final String DESTINATION = "orignalDestination";

  private Session admin;
  private Session shop;

  @BeforeEach
  void startWithUsers() throws JMSException {
    start(
        String.join(
            "&",
            "maxDeliveries=1",
            "users.admin=secret-of-admin&users.shop=secret-of-shop&users.guest=secret-of-guest",
            "rights.admin.send=>&rights.admin.consume=>&rights.admin.manage=>",
            "rights.shop.send=orders,mine&rights.shop.consume=ActiveMQ.Advisory.>,mine",
            "rights.guest.consume=orders"));
    admin = connectAs("admin").createSession(Session.SESSION_TRANSACTED);
    shop = connectAs("shop").createSession();
  }

  @Test
  void aSubscriptionNeedsTheRightToConsumeItsTopic() throws JMSException {
    Session guest = connectAs("guest").createSession();
    for (String topic : new String[] {"Connection", ">", "TempQueue"}) {
      assertThatThrownBy(() -> watch(guest, topic)).isInstanceOf(JMSSecurityException.class);
    }
  }

  @Test
  void othersConnectionsAreForWhoeverManagesTheBrokerAndHaveNoPassword() throws JMSException {
    MessageConsumer limited = watch(shop, "Connection");
    connectAs("guest").createSession();
    connectAs("shop").createSession();
    assertThat(next(2, limited, "userName")).containsExactly("added shop", "added shop");

    MessageConsumer all = watch(admin, "Connection");
    Message first = next(all);
    for (Enumeration<?> names = first.getPropertyNames(); names.hasMoreElements(); ) {
      Object value = first.getObjectProperty((String) names.nextElement());
      assertThat(String.valueOf(value)).doesNotContain("secret");
    }
    assertThat(next(2, all, "userName")).containsExactly("added shop", "added guest");
  }

  @Test
  void aSenderLearnsThatItsQueueHasConsumersButNotWhoseTheyAre() throws JMSException {
    MessageConsumer limited = watch(shop, "Consumer.>");
    MessageConsumer all = watch(admin, "Consumer.Queue.orders");
    consumer(admin, "payroll");
    Session guest = connectAs("guest").createSession();
    guest.createConsumer(guest.createQueue("orders"), "customer = 7");
    String[] shown = {DESTINATION, "consumerCount", "userName", "selector"};
    assertThat(next(limited, shown)).isEqualTo("added queue://orders 1 null null");
    assertThat(next(all, shown)).isEqualTo("added queue://orders 1 guest customer = 7");
  }

  @Test
  void destinationsThatAUserHasNoRightToAreWithheld() throws JMSException {
    MessageConsumer queues = watch(shop, "Queue");
    MessageConsumer temporaries = watch(shop, "TempQueue");
    consumer(admin, "payroll");
    admin.createTemporaryQueue();
    consumer(admin, "orders");
    TemporaryQueue own = shop.createTemporaryQueue();
    assertThat(next(queues, DESTINATION)).isEqualTo("added queue://orders");
    assertThat(next(temporaries, DESTINATION)).isEqualTo("added " + own);
  }

  @Test
  void aFailedMessageIsReportedOnlyToThoseWhoMayReadItsQueue() throws JMSException {
    MessageConsumer advisories = watch(shop, "MessageDLQd.>");
    MessageProducer producer = admin.createProducer(null);
    for (String queue : new String[] {"orders", "mine"}) {
      producer.send(admin.createQueue(queue), admin.createTextMessage("x"));
      admin.commit();
      take(consumer(admin, queue));
      admin.rollback();
    }
    assertThat(next(advisories, DESTINATION)).isEqualTo("deadLettered queue://mine");
  }
}
