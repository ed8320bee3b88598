package io.spillway.behaviour;

import static io.spillway.behaviour.BrokerFixture.consumer;
import static io.spillway.behaviour.BrokerFixture.drain;
import static io.spillway.behaviour.BrokerFixture.eventually;
import static io.spillway.behaviour.BrokerFixture.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.BrokerMXBean;
import io.spillway.admin.Counters;
import io.spillway.admin.MessagePage;
import io.spillway.admin.Outcome;
import io.spillway.admin.Overview;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueueMXBean;
import io.spillway.admin.TopicInfo;
import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.testing.TestBroker;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import javax.management.JMX;
import javax.management.MBeanParameterInfo;
import javax.management.MBeanServer;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;
import javax.management.RuntimeMBeanException;
import javax.management.openmbean.CompositeData;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The admin interface through the platform's MBean server. */
@Tag("in-process")
class JmxTest {
  private static final String AWKWARD = "a,b=\"c\"\n*?:\\";

  private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();
  private final String name = "jmx-" + UUID.randomUUID();
  @TempDir Path folder;
  private SpillwayConnectionFactory factory;
  private XAConnection connection;
  private Session session;

  @BeforeEach
  void start() throws JMSException {
    factory =
        new SpillwayConnectionFactory(
            "vm://"
                + name
                + "?maxDeliveries=1&journalFileSize=256KB&dataDir="
                + folder.resolve("data"));
    connection = factory.createXAConnection();
    connection.start();
    session = connection.createSession(Session.SESSION_TRANSACTED);
  }

  @AfterEach
  void noBeanIsLeft() throws Exception {
    connection.close();
    factory.close();
    assertThat(names()).isEmpty();
  }

  private List<ObjectName> names() throws MalformedObjectNameException {
    return server.queryNames(new ObjectName("io.spillway:*"), null).stream()
        .filter(each -> each.toString().contains(name))
        .toList();
  }

  private ObjectName registered(String keys) throws MalformedObjectNameException {
    var found = new ObjectName("io.spillway:" + keys.replace("BROKER", ObjectName.quote(name)));
    eventually().until(() -> server.isRegistered(found));
    return found;
  }

  private ObjectName nameOf(String queue) throws MalformedObjectNameException {
    return registered("type=Queue,broker=BROKER,name=" + ObjectName.quote(queue));
  }

  private QueueMXBean queue(String queue) throws MalformedObjectNameException {
    return JMX.newMXBeanProxy(server, nameOf(queue), QueueMXBean.class);
  }

  private BrokerMXBean broker() throws MalformedObjectNameException {
    return JMX.newMXBeanProxy(server, registered("type=Broker,name=BROKER"), BrokerMXBean.class);
  }

  @Test
  @Tag("slow")
  void beansAreLimitedButTheDeadLetterQueueAndAnyThatIsAskedForGetOne() throws Exception {
    for (int i = 0; i < 1010; i++) {
      session.createConsumer(session.createQueue("q" + i)).close();
    }
    eventually().until(() -> names().size() > 1000);
    session.createConsumer(session.createQueue("DLQ")).close();
    assertThat(queue("DLQ").getCounters()).isEqualTo(new Counters(0, 0, 0, 0, 0));

    long last = broker().queues("q1009", 0, 1).get(0).id();
    assertThat(server.getAttribute(new ObjectName(broker().showQueue(last)), "Depth"))
        .isEqualTo(0L);
    assertThat(names()).hasSize(1001);
    assertThat(broker().getProblem()).isEmpty();
  }

  @Test
  @Tag("slow")
  void jobsAreCountedListedAndCancelled() throws Exception {
    Message job = session.createMessage();
    job.setStringProperty("AMQ_SCHEDULED_CRON", "0 0 1 7 *");
    session.createProducer(session.createQueue("a")).send(job);
    session.createProducer(session.createQueue("b")).send(job);
    session.commit();

    assertThat(broker().getJobCount()).isEqualTo(2);
    assertThat(broker().cancelJob(job.getJMSMessageID()).messages()).isOne();
    assertThat(broker().jobs("", "", 10).messages().get(0).destination()).isEqualTo("a");
    assertThat(broker().cancelJobs("").messages()).isOne();
    assertThat(broker().getJobCount()).isZero();
  }

  @Test
  @Tag("slow")
  void aConsumersPriorityIsListed() throws Exception {
    session.createConsumer(session.createQueue("q?consumer.priority=7"));

    assertThat(broker().consumers().get(0).priority()).isEqualTo(7);
  }

  @Test
  @Tag("slow")
  void lastingQueuesHaveBeansUnderQuotedNamesThatFollowTheirQueues() throws Exception {
    session.createTemporaryQueue();
    session.createConsumer(session.createTopic("t"));
    session.createSharedDurableConsumer(session.createTopic("t"), "s,1");
    send(session, AWKWARD, 0, 2);
    session.commit();

    ObjectName awkward = nameOf(AWKWARD);
    registered("type=Subscription,broker=BROKER,topic=\"t\",clientId=\"\",name=\"s,1\"");
    assertThat(names()).hasSize(3);
    assertThat(ObjectName.unquote(awkward.getKeyProperty("name"))).isEqualTo(AWKWARD);
    assertThat(((CompositeData) server.getAttribute(awkward, "Info")).get("depth")).isEqualTo(2L);
    assertThat(queue(AWKWARD).getDiagnosis()).contains("no consumer");
    assertThat(broker().queues("a,b", 0, 5)).extracting(QueueInfo::name).containsExactly(AWKWARD);
    assertThat(broker().topics()).containsExactly(new TopicInfo("t", 2, 2, 0));
    assertThat(broker().consumers()).hasSize(2);
    assertThat(broker().getDepth()).isEqualTo(2);
    assertThat(broker().isHealthy()).isTrue();

    queue(AWKWARD).delete();
    eventually().until(() -> !server.isRegistered(awkward));
  }

  @Test
  @Tag("slow")
  void everyActionOnAQueue() throws Exception {
    send(session, "DLQ", 9, 10);
    send(session, "q", 0, 5);
    session.commit();
    QueueMXBean queue = queue("q");
    MessagePage page = queue.browse("n > 0", "", 2);
    assertThat(queue.browse("", page.next(), 1).messages().get(0).properties())
        .containsEntry("n", "3");
    assertThat(queue.find(page.messages().get(1).messageId()).properties()).containsEntry("n", "2");
    assertThat(queue.purge("n = 0")).isEqualTo(Outcome.of(1));
    assertThat(queue.move("n > 2", "other")).isEqualTo(Outcome.of(2));

    MessageConsumer consumer = consumer(session, "q");
    queue.pause();
    assertThat(queue.isPaused()).isTrue();
    assertThat(drain(consumer)).isEmpty();
    queue.resume();
    assertThat(drain(consumer)).containsExactly(1, 2);
    session.rollback();
    assertThat(queue.getDepth()).isZero();
    assertThat(queue("DLQ").retry(""))
        .extracting(Outcome::messages, Outcome::skipped)
        .containsExactly(2L, 1L);
    assertThat(drain(consumer)).containsExactly(1, 2);
    assertThat(drain(consumer(session, "other"))).containsExactly(3, 4);
  }

  @Test
  void everyActionOnTheBroker() throws Exception {
    XASession branch = connection.createXASession();
    branch.getXAResource().start(AdminFixture.XID, XAResource.TMNOFLAGS);
    send(branch, "q", 0, 1);
    branch.getXAResource().end(AdminFixture.XID, XAResource.TMSUCCESS);
    branch.getXAResource().prepare(AdminFixture.XID);
    BrokerMXBean broker = broker();
    String xid = broker.transactions().get(0).id();
    broker.decide(xid, true);
    broker.forget(xid);
    assertThat(broker.getOverview())
        .extracting(Overview::depth, Overview::branchesInDoubt)
        .containsExactly(1L, 0);

    broker.backup(folder.resolve("copy").toString());
    try (var copy = new TestBroker(folder.resolve("copy"), "")) {
      assertThat(copy.broker().statistics("q").depth()).isOne();
    }
    broker.closeConnection(broker.connections().get(0).id());
    assertThatThrownBy(session::commit).hasMessageContaining("an administrator asked");
  }

  @Test
  @Tag("slow")
  void aClientNeedsNoneOfOurClassesToReadAnErrorOrASignature() throws Exception {
    send(session, "q", 0, 1);
    ObjectName queue = nameOf("q");
    String[] signature = {String.class.getName()};
    for (String selector : new String[] {"n ==", null}) {
      assertThatThrownBy(() -> server.invoke(queue, "purge", new Object[] {selector}, signature))
          .isInstanceOf(RuntimeMBeanException.class)
          .cause()
          .isExactlyInstanceOf(IllegalArgumentException.class)
          .hasNoCause();
    }
    assertThat(server.getMBeanInfo(queue).getOperations())
        .flatExtracting(each -> List.of(each.getSignature()))
        .extracting(MBeanParameterInfo::getName)
        .contains("selector", "toQueue");
  }
}
