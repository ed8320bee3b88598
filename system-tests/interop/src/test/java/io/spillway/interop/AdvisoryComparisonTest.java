package io.spillway.interop;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.server.BrokerListener;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.advisory.AdvisorySupport;
import org.apache.activemq.advisory.ConsumerEventSource;
import org.apache.activemq.advisory.ConsumerStartedEvent;
import org.apache.activemq.advisory.DestinationSource;
import org.apache.activemq.advisory.ProducerEventSource;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.RemoveInfo;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs one program that watches advisories, with Classic's client, on Classic and on Spillway. */
@Tag("slow")
class AdvisoryComparisonTest {
  private static final long PATIENCE_SECONDS = 60;

  private static final List<String> EXPECTED =
      List.of(
          "connection watcher, password ''",
          "connection worker, password ''",
          "added queue://old",
          "added queue://new",
          "added topic://news",
          "added a temporary queue",
          "consumer 1 on a temporary queue",
          "consumer gone, 0 left",
          "removed a temporary queue",
          "consumer 1 on queue://work selects colour = 'red'",
          "consumer 2 on queue://work selects null",
          "consumer gone, 1 left",
          "producer true 1",
          "producer true 2",
          "producer false 1",
          "ActiveMQ.Advisory.MessageDLQd.Queue.poison Advisory: same id, c-1, order 7",
          "ActiveMQ.Advisory.Expired.Queue.stale Advisory: same id, c-1, order 7",
          "names the expired message",
          "the worker's connection has gone");

  @TempDir Path directory;

  @Test
  void onClassic() throws Exception {
    var broker = new BrokerService();
    broker.setDataDirectoryFile(directory.toFile());
    broker.setPersistent(false);
    broker.setUseJmx(false);
    broker.setUseShutdownHook(false);
    var connector = broker.addConnector("tcp://127.0.0.1:0");
    broker.start();
    try {
      assertThat(run("tcp://127.0.0.1:" + connector.getConnectUri().getPort())).isEqualTo(EXPECTED);
    } finally {
      broker.stop();
    }
  }

  @Test
  void onSpillway() throws Exception {
    try (var listener = BrokerListener.start("vm://advisories?port=0&dataDir=" + directory)) {
      assertThat(run(listener.url())).isEqualTo(EXPECTED);
    }
  }

  private static List<String> run(String url) throws Exception {
    var factory = new ActiveMQConnectionFactory(url);
    factory.getRedeliveryPolicy().setMaximumRedeliveries(0);
    try (var watcher = (ActiveMQConnection) factory.createConnection("a", "hush");
        var worker = (ActiveMQConnection) factory.createConnection("b", "hush")) {
      return new Program(watcher, worker).run();
    }
  }

  private static final class Program {
    private final ActiveMQConnection watcher;
    private final ActiveMQConnection worker;
    private final Session watching;
    private final BlockingQueue<String> events = new LinkedBlockingQueue<>();
    private final List<String> seen = new ArrayList<>();

    Program(ActiveMQConnection watcher, ActiveMQConnection worker) throws JMSException {
      this.watcher = watcher;
      this.worker = worker;
      watcher.setClientID("watcher");
      watcher.start();
      this.watching = watcher.createSession(false, Session.AUTO_ACKNOWLEDGE);
    }

    List<String> run() throws Exception {
      MessageConsumer connections =
          watching.createConsumer(AdvisorySupport.getConnectionAdvisoryTopic());
      connection(connections);
      worker.setClientID("worker");
      worker.start();
      ConnectionInfo added = connection(connections);
      Session working = worker.createSession(false, Session.AUTO_ACKNOWLEDGE);
      destinations(working);
      consumers(working);
      producers(working);
      failures(worker.createSession(true, Session.SESSION_TRANSACTED));
      worker.close();
      if (((RemoveInfo) next(connections).getDataStructure())
          .getObjectId()
          .equals(added.getConnectionId())) {
        seen.add("the worker's connection has gone");
      }
      return seen;
    }

    private ConnectionInfo connection(MessageConsumer advisories) throws JMSException {
      var info = (ConnectionInfo) next(advisories).getDataStructure();
      seen.add("connection %s, password '%s'".formatted(info.getClientId(), info.getPassword()));
      return info;
    }

    private void destinations(Session working) throws Exception {
      working.createConsumer(working.createQueue("old"));
      var source = new DestinationSource(watcher);
      source.setDestinationListener(
          event ->
              events.add(
                  (event.isAddOperation() ? "added " : "removed ")
                      + (event.getDestination().isTemporary()
                          ? "a temporary queue"
                          : event.getDestination())));
      source.start();
      expect(1);
      working.createConsumer(working.createQueue("new"));
      expect(1);
      working.createConsumer(working.createTopic("news"));
      expect(1);
      TemporaryQueue temporary = working.createTemporaryQueue();
      expect(1);
      assertThat(source.getTemporaryQueues()).singleElement().isEqualTo(temporary);
      ConsumerEventSource onTemporary = watchConsumers(temporary);
      working.createConsumer(temporary).close();
      expect(2);
      onTemporary.stop();
      temporary.delete();
      expect(1);
      source.stop();
    }

    private void consumers(Session working) throws Exception {
      Queue queue = working.createQueue("work");
      MessageConsumer first = working.createConsumer(queue, "colour = 'red'");
      ConsumerEventSource source = watchConsumers(queue);
      expect(1);
      working.createConsumer(queue);
      first.close();
      expect(2);
      source.stop();
    }

    private ConsumerEventSource watchConsumers(Queue queue) throws Exception {
      var source = new ConsumerEventSource(watcher, queue);
      source.setConsumerListener(
          event -> {
            int count = event.getConsumerCount();
            if (!(event instanceof ConsumerStartedEvent started)) {
              events.add("consumer gone, " + count + " left");
            } else if (queue instanceof TemporaryQueue) {
              events.add("consumer " + count + " on a temporary queue");
            } else {
              var info = started.getConsumerInfo();
              events.add(
                  "consumer %d on %s selects %s"
                      .formatted(count, info.getDestination(), info.getSelector()));
            }
          });
      source.start();
      return source;
    }

    private void producers(Session working) throws Exception {
      Queue queue = working.createQueue("work");
      MessageProducer first = working.createProducer(queue);
      var source = new ProducerEventSource(watcher, queue);
      source.setProducerListener(
          event -> events.add("producer " + event.isStarted() + " " + event.getProducerCount()));
      source.start();
      expect(1);
      working.createProducer(queue);
      first.close();
      expect(2);
      source.stop();
    }

    private void failures(Session working) throws Exception {
      var poison = new ActiveMQQueue("poison");
      var stale = new ActiveMQQueue("stale");
      MessageConsumer dead =
          watching.createConsumer(AdvisorySupport.getMessageDLQdAdvisoryTopic(poison));
      MessageConsumer expired =
          watching.createConsumer(AdvisorySupport.getExpiredQueueMessageAdvisoryTopic(stale));
      Message message = working.createTextMessage("the body");
      message.setJMSCorrelationID("c-1");
      message.setIntProperty("order", 7);

      working.createProducer(poison).send(message);
      working.commit();
      next(working.createConsumer(poison));
      working.rollback();
      describe(next(dead), message);

      working.createProducer(stale).send(message, DeliveryMode.PERSISTENT, 4, 300);
      working.commit();
      Thread.sleep(400);
      working.createConsumer(stale); // Or Classic would notice only at its next sweep.
      ActiveMQMessage advisory = next(expired);
      describe(advisory, message);
      if (message.getJMSMessageID().equals(advisory.getStringProperty("orignalMessageId"))) {
        seen.add("names the expired message");
      }
    }

    private void describe(ActiveMQMessage advisory, Message sent) throws JMSException {
      var failed = (ActiveMQMessage) advisory.getDataStructure();
      assertThat(failed.getContent()).isNull();
      seen.add(
          "%s %s: %s id, %s, order %d"
              .formatted(
                  advisory.getDestination().getPhysicalName(),
                  advisory.getJMSType(),
                  failed.getJMSMessageID().equals(sent.getJMSMessageID()) ? "same" : "another",
                  failed.getJMSCorrelationID(),
                  failed.getIntProperty("order")));
    }

    private void expect(int count) throws InterruptedException {
      for (int i = 0; i < count; i++) {
        String event = events.poll(PATIENCE_SECONDS, SECONDS);
        assertThat(event).as("the event after %s", seen).isNotNull();
        seen.add(event);
      }
    }

    private ActiveMQMessage next(MessageConsumer consumer) throws JMSException {
      Message message = consumer.receive(SECONDS.toMillis(PATIENCE_SECONDS));
      assertThat(message).as("the message after %s", seen).isNotNull();
      return (ActiveMQMessage) message;
    }
  }
}
