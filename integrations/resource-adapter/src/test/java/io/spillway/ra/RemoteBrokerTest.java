package io.spillway.ra;

import static io.spillway.ra.Bean.Outcome.COMMIT;
import static io.spillway.ra.Bean.Outcome.LEAVE_PREPARED;
import static io.spillway.ra.Bean.Outcome.ROLLBACK;
import static io.spillway.ra.Container.WAIT_MILLIS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.spillway.server.BrokerListener;
import io.spillway.server.demo.LoopbackCluster;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Queue;
import jakarta.resource.spi.ActivationSpec;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The adapter with a broker behind a real socket, which goes away and comes back. */
class RemoteBrokerTest {
  private static final String TCP = "tcp://127.0.0.1:%d";
  private static final String FAILOVER = "failover:(tcp://127.0.0.1:%d)";

  @TempDir Path data;
  private BrokerListener broker;
  private final int port = LoopbackCluster.freePort();

  @BeforeEach
  void startBroker() {
    broker =
        BrokerListener.start("vm://remote?journalFileSize=1MB&port=" + port + "&dataDir=" + data);
  }

  @AfterEach
  void stopBroker() {
    broker.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {TCP, FAILOVER})
  void aRollbackRedelivers(String url) throws Exception {
    try (var container = new Container(url.formatted(port))) {
      var bean = new Bean(true, message -> message.getJMSRedelivered() ? COMMIT : ROLLBACK);
      container.deploy(bean, "destination=q", "maxSessions=1");

      container.send("q", "a", "b");

      assertThat(bean.awaitCalls(4)).containsExactly("a#1", "a#2", "b#1", "b#2");
    }
  }

  @Test
  void aLargeBodyOutlivesARollback() throws Exception {
    try (var container = new Container(FAILOVER.formatted(port))) {
      var bean = new Bean(true, message -> message.getJMSRedelivered() ? COMMIT : ROLLBACK);
      container.deploy(bean, "destination=q");
      String large = "x".repeat(700_000);

      container.send("q", large);

      assertThat(bean.awaitCalls(2).stream().map(call -> call.replace(large, "whole")))
          .containsExactly("whole#1", "whole#2");
    }
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(strings = {TCP, FAILOVER})
  void aMessageThatABeanHadWhenTheBrokerWentComesAgain(String url) throws Exception {
    try (var container = new Container(url.formatted(port))) {
      var gate = new CountDownLatch(1);
      var bean =
          new Bean(true, message -> gate.await(WAIT_MILLIS, MILLISECONDS) ? COMMIT : ROLLBACK);
      var spec = container.deploy(bean, "destination=q", "maxSessions=1", "clientId=c");
      container.send("q", "a", "b");
      await().atMost(Duration.ofMinutes(2)).until(() -> bean.calls.size() == 1);

      stopBroker();
      startBroker();
      gate.countDown();

      assertThat(bean.awaitCalls(3))
          .extracting(call -> call.substring(0, 1))
          .containsExactly("a", "a", "b");
      container.adapter.endpointDeactivation(bean, spec);
      assertThat(container.browse("q")).isEmpty();
    }
  }

  @Test
  @Tag("slow")
  void aBeanDeploysWhileTheBrokerIsDown() throws Exception {
    stopBroker();
    try (var container = new Container(TCP.formatted(port))) {
      var bean = new Bean();
      container.deploy(bean, "destination=q");

      startBroker();
      container.send("q", "a");

      assertThat(bean.awaitCalls(1)).containsExactly("a#1");
    }
  }

  @Test
  void theBrokersRefusalOfASelectorFailsTheDeployment() throws Exception {
    try (var container = new Container(TCP.formatted(port))) {
      assertThatThrownBy(() -> container.deploy(new Bean(), "destination=q", "messageSelector=("))
          .hasMessageStartingWith("Property 'messageSelector'");
    }
  }

  @Test
  @Tag("slow")
  void thePoolHearsOfALostBrokerAndAnOpenContextCarriesOn() throws Exception {
    try (var container = new Container(TCP.formatted(port));
        Pool pool = container.pool("clientId=c");
        JMSContext kept = pool.factory.createContext()) {
      Queue queue = kept.createQueue("q");
      JMSProducer producer = kept.createProducer().send(queue, "before");
      pool.factory.createContext().close();

      stopBroker();
      await().atMost(Duration.ofMinutes(2)).until(() -> pool.failed.size() == 2);
      assertThat(pool.managed.getInvalidConnections(pool.idle)).hasSize(1);
      assertThatThrownBy(() -> producer.send(queue, "during"))
          .isInstanceOf(JMSRuntimeException.class);
      startBroker();
      producer.send(queue, "after");

      assertThat(container.browse("q")).containsExactly("before", "after");
    }
  }

  @Test
  @Tag("slow")
  void recoveryOutlastsABrokerThatIsDown() throws Exception {
    try (var container = new Container(TCP.formatted(port))) {
      var bean = new Bean(true, message -> LEAVE_PREPARED);
      var spec = container.deploy(bean, "destination=q");
      container.send("q", "a");
      bean.awaitCalls(1);
      container.adapter.endpointDeactivation(bean, spec);
      stopBroker();

      XAResource resource = container.adapter.getXAResources(new ActivationSpec[] {spec})[0];
      var failure =
          catchThrowableOfType(XAException.class, () -> resource.recover(XAResource.TMSTARTRSCAN));
      assertThat(failure.errorCode).isEqualTo(XAException.XAER_RMFAIL);
      startBroker();
      resource.rollback(resource.recover(XAResource.TMSTARTRSCAN)[0]);

      assertThat(container.browse("q")).containsExactly("a");
    }
  }
}
