package io.spillway.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.spillway.broker.Broker;
import io.spillway.config.BrokerSettings;
import io.spillway.link.BrokerLink;
import io.spillway.link.ConsumerLink;
import io.spillway.link.SessionLink;
import io.spillway.message.MessageBuilder;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A prepared branch has published to two subscriptions, and one of them has since been deleted. */
class UnsubscribedBranchTest {
  private static final BrokerSettings SETTINGS = Machine.settings("diskFloor=0");
  private static final TestXid XID = new TestXid(1);
  private static final long PUBLISHED = 7;

  private final Machine machine = new Machine(new SimulatedDisk(0));

  @BeforeEach
  void prepareAndUnsubscribeAndGoOnWorking() throws XAException {
    Broker broker = start();
    BrokerLink link = broker.connect(null, null, failure -> {});
    SessionLink session = link.openSession(SessionLink.Mode.DIRECT);
    for (String name : Model.SUBSCRIPTIONS) {
      session.openConsumer(Model.consumerOf(name), () -> {}).close();
    }
    session.startBranch(XID, XAResource.TMNOFLAGS, 0);
    session.send(Model.TOPIC, new MessageBuilder(Model.TOPIC).timestamp(PUBLISHED).build());
    session.endBranch(XID, XAResource.TMSUCCESS);
    link.xa().prepare(XID);
    link.unsubscribe("t");

    var traffic = new LinkSession(broker);
    for (int number = 0; number < 200; number++) {
      traffic.send("busy", number, true, 8000);
      traffic.commit();
      traffic.drain("busy", () -> {});
    }
    machine.background().rest();
  }

  private Broker start() {
    return machine.start(SETTINGS, failure -> fail("The background failed", failure));
  }

  @Test
  void theJournalIsStillReclaimed() {
    assertThat(machine.segments()).hasSizeLessThanOrEqualTo(4);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theOtherSubscriptionGetsTheMessageOnceAfterACrash(boolean indexIsLost) throws XAException {
    machine.disk.cutPower();
    if (indexIsLost) {
      machine.deleteIndex();
    }
    BrokerLink link = start().connect(null, null, failure -> {});

    link.xa().commit(XID, false);

    ConsumerLink consumer =
        link.openSession(SessionLink.Mode.DIRECT).openConsumer(Model.consumerOf("s"), () -> {});
    assertThat(consumer.poll(false).message().timestamp()).isEqualTo(PUBLISHED);
    assertThat(consumer.poll(false)).isNull();
  }
}
