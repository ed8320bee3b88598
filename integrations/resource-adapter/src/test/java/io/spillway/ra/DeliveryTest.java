package io.spillway.ra;

import static io.spillway.ra.Bean.Outcome.COMMIT;
import static io.spillway.ra.Bean.Outcome.LEAVE_PREPARED;
import static io.spillway.ra.Bean.Outcome.ROLLBACK;
import static io.spillway.ra.Container.WAIT_MILLIS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import jakarta.jms.JMSContext;
import jakarta.resource.spi.ActivationSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeliveryTest {
  private static final String TOPIC = "destinationType=jakarta.jms.Topic";

  @AutoClose private final Container container = new Container();

  DeliveryTest() throws Exception {}

  @Test
  void aBeanRunsOnTheContainersThreadAndACommitConsumes() throws Exception {
    Set<String> threads = ConcurrentHashMap.newKeySet();
    var bean =
        new Bean(
            true,
            message -> {
              threads.add(Thread.currentThread().getName());
              return COMMIT;
            });
    var spec = container.deploy(bean, "destination=q");

    container.send("q", "a");

    assertThat(bean.awaitCalls(1)).containsExactly("a#1");
    assertThat(threads).containsExactly("container");
    container.adapter.endpointDeactivation(bean, spec);
    assertThat(container.browse("q")).isEmpty();
  }

  @Test
  void oneSessionKeepsOrderThroughARollback() throws Exception {
    container.send("q", "a", "b");
    var bean = new Bean(true, message -> message.getJMSRedelivered() ? COMMIT : ROLLBACK);

    container.deploy(bean, "destination=q", "maxSessions=1");

    assertThat(bean.awaitCalls(4)).containsExactly("a#1", "a#2", "b#1", "b#2");
  }

  @Test
  void aMessageThatAlwaysRollsBackEndsInTheDeadLetterQueue() throws Exception {
    var bean = new Bean(true, message -> ROLLBACK);
    container.deploy(bean, "destination=q");

    container.send("q", "poison");

    assertThat(bean.awaitCalls(10)).hasSize(10);
    await()
        .atMost(Duration.ofMinutes(2))
        .untilAsserted(() -> assertThat(container.browse("DLQ")).containsExactly("poison"));
  }

  @Test
  void withNoTransactionOnlyThrowingRedelivers() throws Exception {
    var bean =
        new Bean(
            false,
            message -> {
              if (!message.getJMSRedelivered()) {
                throw new IOException("Failing on purpose.");
              }
              return ROLLBACK;
            });
    var spec = container.deploy(bean, "destination=q");

    container.send("q", "a");

    assertThat(bean.awaitCalls(2)).containsExactly("a#1", "a#2");
    container.adapter.endpointDeactivation(bean, spec);
    assertThat(container.browse("q")).isEmpty();
  }

  @Test
  void maxSessionsRunAtOnceAndTheRestStayInTheQueue() throws Exception {
    var gate = new CountDownLatch(1);
    var bean = blockedBy(gate);
    container.deploy(bean, "destination=q", "maxSessions=3");

    container.send("q", "a", "b", "c", "d", "e");

    await().atMost(Duration.ofMinutes(2)).until(() -> bean.calls.size() == 3);
    assertThat(container.browse("q")).containsExactly("d", "e");
    gate.countDown();
    assertThat(bean.awaitCalls(5)).hasSize(5);
  }

  @Test
  void aMessageGroupStaysInOrderAcrossSessions() throws Exception {
    var bean = new Bean();
    container.deploy(bean, "destination=q");

    try (JMSContext jms = container.outside.createContext()) {
      for (int i = 100; i < 300; i++) {
        String group = "g" + i % 4;
        jms.createProducer()
            .setProperty("JMSXGroupID", group)
            .send(jms.createQueue("q"), group + i);
      }
    }

    assertThat(
            bean.awaitCalls(200).stream()
                .collect(Collectors.groupingBy(call -> call.substring(0, 2)))
                .values())
        .hasSize(4)
        .allSatisfy(calls -> assertThat(calls).hasSize(50).isSorted());
  }

  @Test
  void eachBeanOnATopicGetsEachMessageOnceHoweverManySessionsItHas() throws Exception {
    var all = new Bean();
    var some = new Bean();
    container.deploy(all, "destination=t", TOPIC);
    container.deploy(some, "destination=t", TOPIC, "messageSelector=JMSType = 'b'");

    publish("a", "b");

    assertThat(all.awaitCalls(2)).containsExactlyInAnyOrder("a#1", "b#1");
    assertThat(some.awaitCalls(1)).containsExactly("b#1");
  }

  @ParameterizedTest
  @CsvSource({"Durable, 'missed#1 later#1'", "NonDurable, later#1"})
  void onlyADurableSubscriptionKeepsWhatComesWhileItsBeanIsAway(String durability, String calls)
      throws Exception {
    String[] properties = {
      "destination=t",
      TOPIC,
      "subscriptionDurability=" + durability,
      "subscriptionName=s",
      "clientId=c",
      "maxSessions=1"
    };
    var bean = new Bean();
    container.adapter.endpointDeactivation(bean, container.deploy(bean, properties));

    publish("missed");
    container.deploy(bean, properties);
    publish("later");

    assertThat(bean.awaitCalls(calls.split(" ").length)).containsExactly(calls.split(" "));
  }

  @Test
  void aContainerThatIsNotReadyUsesUpNoDelivery() throws Exception {
    var bean = new Bean();
    bean.endpointsToRefuse.set(1);
    container.workToReject.set(1);
    container.deploy(bean, "destination=q", "maxSessions=3");

    container.send("q", "a");

    assertThat(bean.awaitCalls(1)).containsExactly("a#1");
    assertThat(bean.endpointsToRefuse).hasValue(0);
  }

  @Test
  void aSessionThatTheContainerFailedToEnlistDeliversNothing() throws Exception {
    var bean = new Bean(true, message -> message.getJMSRedelivered() ? COMMIT : ROLLBACK);
    bean.enlistmentsToSkip.set(1);
    container.deploy(bean, "destination=q", "maxSessions=2");

    container.send("q", "a");

    assertThat(bean.awaitCalls(2)).containsExactly("a#1", "a#2");
  }

  @Test
  void deactivationLetsTheCallUnderWayCommit() throws Exception {
    var gate = new CountDownLatch(1);
    var bean = blockedBy(gate);
    var spec = container.deploy(bean, "destination=q", "maxSessions=1");
    container.send("q", "a", "b");
    await().atMost(Duration.ofMinutes(2)).until(() -> bean.calls.size() == 1);

    var deactivation = new Thread(() -> container.adapter.endpointDeactivation(bean, spec));
    deactivation.start();
    await()
        .atMost(Duration.ofMinutes(2))
        .until(() -> deactivation.getState() == Thread.State.WAITING);
    gate.countDown();
    deactivation.join();

    assertThat(bean.calls).containsExactly("a#1");
    assertThat(container.browse("q")).containsExactly("b");
  }

  @Test
  void recoveryFindsAndCompletesWhatABeanLeftPrepared() throws Exception {
    var bean = new Bean(true, message -> LEAVE_PREPARED);
    var spec = container.deploy(bean, "destination=q", "clientId=held", "maxSessions=1");
    container.send("q", "kept", "consumed");
    bean.awaitCalls(2);

    XAResource[] resources = container.adapter.getXAResources(new ActivationSpec[] {spec, spec});
    assertThat(resources).hasSize(1);
    Xid[] prepared = resources[0].recover(XAResource.TMSTARTRSCAN);
    container.adapter.endpointDeactivation(bean, spec);
    resources[0].rollback(prepared[0]);
    resources[0].commit(prepared[1], false);

    assertThat(resources[0].recover(XAResource.TMSTARTRSCAN)).isEmpty();
    assertThat(container.browse("q")).hasSize(1);
  }

  private static Bean blockedBy(CountDownLatch gate) {
    return new Bean(true, message -> gate.await(WAIT_MILLIS, MILLISECONDS) ? COMMIT : ROLLBACK);
  }

  private void publish(String... texts) {
    try (JMSContext jms = container.outside.createContext()) {
      for (String text : texts) {
        jms.createProducer().setJMSType(text).send(jms.createTopic("t"), text);
      }
    }
  }
}
