package io.spillway.crash;

import static jakarta.jms.DeliveryMode.PERSISTENT;
import static jakarta.jms.Session.CLIENT_ACKNOWLEDGE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.spillway.client.ClientConnection;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import jakarta.jms.XASession;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A prepared branch outlives its connection, its journal segment, its JVM and the index. */
@Tag("slow")
class PreparedBranchKillTest {
  private static final Xid PREPARED = new NamedXid("prepared");

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPreparedBranchIsListedUntilItIsResolvedAndAppliesOnce(boolean commit) throws Exception {
    Site site =
        Site.in(
            folder,
            "journalFileSize=64KB",
            "destination.out.maxMessages=3",
            "destination.out.whenFull=fail");
    ChildJvm.crash(folder, () -> prepareAndChurn(site));
    site.deleteIndex();

    ChildJvm.crash(folder, () -> resolve(site, commit));

    Site withoutIndex = site.copyTo(folder.resolve("copy"));
    withoutIndex.deleteIndex();
    for (Site each : List.of(site, withoutIndex)) {
      try (RunningBroker broker = each.open()) {
        XAResource resource = broker.xaSession().getXAResource();
        assertThat(Narayana.inDoubt(resource)).isEmpty();
        assertUnknown(() -> resource.commit(PREPARED, false));
        assertThat(broker.drain("in")).isEqualTo(Numbered.range(commit ? 2 : 0, 3));
        assertThat(broker.drain("out")).isEqualTo(commit ? List.of(20L, 10L, 11L) : List.of(20L));
        assertThat(broker.drain("other")).containsExactly(30L);
        broker.send("out", PERSISTENT, 0, 3); // No reservation is left behind.
      }
    }
  }

  private static void prepareAndChurn(Site site) throws Exception {
    RunningBroker broker = site.open();
    broker.send("in", PERSISTENT, 0, 3);
    try (ClientConnection connection = broker.connect()) {
      XASession session = connection.createXASession();
      XAResource resource = session.getXAResource();
      resource.start(PREPARED, XAResource.TMNOFLAGS);
      Numbered.expect(session.createConsumer(session.createQueue("in")), 0, 2);
      send(session, "out", 10);
      send(session, "out", 11);
      resource.end(PREPARED, XAResource.TMSUCCESS);
      assertThat(resource.prepare(PREPARED)).isEqualTo(XAResource.XA_OK);
    }
    broker.churnUntilReclaimed(site);
    ChildJvm.awaitKill();
  }

  private static void resolve(Site site, boolean commit) throws Exception {
    RunningBroker broker = site.open();
    XASession session = broker.xaSession();
    XAResource resource = session.getXAResource();
    assertThat(broker.broker().recovery().rebuiltIndex()).isTrue();

    Xid active = new NamedXid("active");
    resource.start(active, XAResource.TMNOFLAGS);
    send(session, "other", 30);
    assertUnknown(() -> resource.rollback(new NamedXid("unknown")));
    resource.end(active, XAResource.TMSUCCESS);
    resource.commit(active, true);

    assertThat(Narayana.inDoubt(resource))
        .extracting(Xid::getGlobalTransactionId)
        .containsExactly(PREPARED.getGlobalTransactionId());
    assertThat(broker.drain("out")).isEmpty();
    try (Session peek = broker.session(CLIENT_ACKNOWLEDGE)) {
      assertThat(Numbered.drain(peek.createConsumer(peek.createQueue("in")))).containsExactly(2L);
    }
    // Two of the three places are still reserved.
    broker.send("out", PERSISTENT, 20, 21);
    assertThatThrownBy(() -> broker.send("out", PERSISTENT, 21, 22))
        .hasMessageContaining("maxMessages=3");

    await().atMost(Duration.ofMinutes(1)).until(site::hasIndex);
    if (commit) {
      resource.commit(PREPARED, false);
    } else {
      resource.rollback(PREPARED);
    }
    ChildJvm.awaitKill();
  }

  private static void send(Session session, String queue, long number) throws JMSException {
    session
        .createProducer(session.createQueue(queue))
        .send(Numbered.message(session, number, Numbered.SMALL));
  }

  private static void assertUnknown(ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            XAException.class, e -> assertThat(e.errorCode).isEqualTo(XAException.XAER_NOTA));
  }
}
