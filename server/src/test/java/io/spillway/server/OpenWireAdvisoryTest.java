package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.Finding;
import io.spillway.admin.QueueRef;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import java.util.ArrayList;
import java.util.List;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQTempQueue;
import org.apache.activemq.command.ConsumerInfo;
import org.junit.jupiter.api.Test;

/** What Classic's client is told of temporary destinations, and what operators are told of it. */
class OpenWireAdvisoryTest extends OpenWireFixture {
  private static final String USERS =
      "users.asker=secret%20of%20asker&users.worker=secret%20of%20worker"
          + "&rights.asker.send=requests&rights.worker.consume=requests&rights.worker.send=$temp";

  private static Session sessionOf(ActiveMQConnection connection) throws JMSException {
    return connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
  }

  @Test
  void aReplyToANewTemporaryQueueNeedsNoRightToAdvisories() throws JMSException {
    start(USERS);
    Session asker = sessionOf(classicAt(listener.url(), "asker", null));
    ActiveMQConnection working = classicAt(listener.url(), "worker", null);
    Session worker = sessionOf(working);
    MessageConsumer requests = consumer(worker, "requests");
    MessageProducer asking = asker.createProducer(asker.createQueue("requests"));
    MessageProducer replying = worker.createProducer(null);
    for (String number : numbers(0, 20)) {
      TemporaryQueue replies = asker.createTemporaryQueue();
      Message request = asker.createTextMessage(number);
      request.setJMSReplyTo(replies);
      asking.send(request);
      replying.send(next(requests).getJMSReplyTo(), worker.createTextMessage(number));
      try (MessageConsumer consumer = asker.createConsumer(replies)) {
        assertThat(next(consumer).getText()).isEqualTo(number);
      }
      replies.delete();
      eventually().until(() -> working.isDeleted((ActiveMQDestination) replies));
    }
    assertThatThrownBy(
            () -> worker.createConsumer(worker.createTopic("ActiveMQ.Advisory.TempQueue")))
        .isInstanceOf(JMSSecurityException.class);
  }

  @Test
  void aLaterConnectionHearsOfAllThatExistOnlyIfItMaySendToThem() throws JMSException {
    start(USERS);
    Session owner =
        connect(listener.url() + "?user=asker&password=secret%20of%20asker").createSession();
    List<ActiveMQTempQueue> all = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      all.add(new ActiveMQTempQueue(owner.createTemporaryQueue().getQueueName()));
    }
    ActiveMQTempQueue last = all.get(all.size() - 1);
    ActiveMQConnection stranger = classicAt(listener.url(), "asker", null);
    ActiveMQConnection worker = classicAt(listener.url(), "worker", null);
    eventually().until(() -> !worker.isDeleted(last));
    assertThat(all).allMatch(stranger::isDeleted).noneMatch(worker::isDeleted);
    assertThatThrownBy(() -> sessionOf(worker).createConsumer(last))
        .isInstanceOf(InvalidDestinationException.class);
  }

  @Test
  void eachClientSeesTheOthersConsumers() throws JMSException {
    start("");
    Session classic = classicSession(Session.AUTO_ACKNOWLEDGE);
    Session ours = session();
    consumer(classic, "theirs");
    ours.createConsumer(ours.createQueue("ours"), "x = 1");

    var advisory =
        (ActiveMQMessage)
            AdvisoryFixture.next(AdvisoryFixture.watch(classic, "Consumer.Queue.ours"));
    assertThat(((ConsumerInfo) advisory.getDataStructure()).getSelector()).isEqualTo("x = 1");
    MessageConsumer advisories = AdvisoryFixture.watch(ours, "Consumer.Queue.theirs");
    assertThat(AdvisoryFixture.next(advisories, "consumerCount")).isEqualTo("added 1");
  }

  @Test
  void operatorsSeeTheProtocolAndWhatAnIdleConsumerHoldsInItsPrefetch() throws JMSException {
    start("");
    fill("q", 5);
    consumer(classicSession(Session.AUTO_ACKNOWLEDGE), "q");
    BrokerAdmin admin = admin();
    eventually().until(() -> admin.consumers().get(0).prefetched() == 5);

    assertThat(admin.connections())
        .extracting(each -> each.protocol() + " " + each.prefetched())
        .containsExactly("spillway 0", "openwire 5");
    assertThat(admin.queue(QueueRef.named("q")).diagnosis())
        .extracting(Finding::text)
        .singleElement()
        .asString()
        .contains("OpenWire from 127.0.0.1:", "holds 5 messages, 5 of them in its prefetch");
  }
}
