package io.spillway.ra;

import static io.spillway.ra.Bean.Outcome.LEAVE_PREPARED;
import static io.spillway.ra.Container.WAIT_MILLIS;
import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMSTARTRSCAN;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.JMSContext;
import jakarta.resource.spi.ActivationSpec;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The transaction manager decides every branch, whoever began it and whatever has been closed. */
class RecoveryTest {
  private static final String USERS =
      "&users.root=r&rights.root.send=>&rights.root.consume=>&user=root&password=r"
          + "&users.ann=a&rights.ann.consume=ann&users.bob=b&rights.bob.consume=bob";

  @AutoClose private final Container container = new Container(Container.newUrl() + USERS);

  RecoveryTest() throws Exception {}

  private ActivationSpec leavePrepared(String user) throws Exception {
    var bean = new Bean(true, message -> LEAVE_PREPARED);
    var spec =
        container.deploy(bean, "destination=" + user, "user=" + user, "password=" + user.charAt(0));
    container.send(user, "for " + user);
    bean.awaitCalls(1);
    container.adapter.endpointDeactivation(bean, spec);
    return spec;
  }

  @Test
  void everyUsersBranchesAreListedAndOnlyItsOwnerDecidesOne() throws Exception {
    ActivationSpec ann = leavePrepared("ann");
    ActivationSpec bob = leavePrepared("bob");

    XAResource[] resources = container.adapter.getXAResources(new ActivationSpec[] {ann, bob, ann});

    assertThat(resources).hasSize(2);
    assertThat(resources[0].isSameRM(resources[1])).isFalse();
    Xid[] bobs = resources[1].recover(TMSTARTRSCAN);
    assertThat(bobs).hasSize(1);
    assertThatThrownBy(() -> resources[0].commit(bobs[0], false))
        .hasFieldOrPropertyWithValue("errorCode", XAException.XAER_PROTO);
    resources[0].commit(resources[0].recover(TMSTARTRSCAN)[0], false);
    resources[1].rollback(bobs[0]);
    assertThat(container.browse("ann")).isEmpty();
    assertThat(container.browse("bob")).containsExactly("for bob");
  }

  @Test
  void twoUsersSessionsAreNotTakenForOneResource() throws Exception {
    try (Pool ann = container.pool("user=ann", "password=a");
        Pool bob = container.pool("user=bob", "password=b");
        Pool annAgain = container.pool("user=ann", "password=a")) {
      XAResource anns = resourceOf(ann);

      assertThat(anns.isSameRM(resourceOf(bob))).isFalse();
      assertThat(anns.isSameRM(resourceOf(annAgain))).isTrue();
    }
  }

  private static XAResource resourceOf(Pool pool) throws Exception {
    pool.factory.createConnection().createSession();
    return pool.last.getXAResource();
  }

  @Test
  void aBranchCommitsAfterThePoolHasDestroyedItsConnection() throws Exception {
    try (Pool pool = container.pool();
        JMSContext jms = pool.factory.createContext()) {
      var queue = jms.createQueue("q");
      XAResource resource = pool.last.getXAResource();
      Xid xid = new TestXid();
      resource.start(xid, TMNOFLAGS);
      jms.createProducer().send(queue, "a");

      pool.last.destroy();

      resource.end(xid, TMSUCCESS);
      resource.prepare(xid);
      resource.commit(xid, false);
      assertThat(container.browse("q")).containsExactly("a");
    }
  }

  @Test
  void aLocalTransactionRollsBackWhenThePoolDestroysItsConnection() throws Exception {
    container.send("q", "a");
    try (Pool pool = container.pool();
        JMSContext jms = pool.factory.createContext()) {
      var consumer = jms.createConsumer(jms.createQueue("q"));
      pool.last.getLocalTransaction().begin();
      assertThat(consumer.receive(WAIT_MILLIS)).isNotNull();

      pool.last.destroy();

      assertThat(container.browse("q")).containsExactly("a");
    }
  }
}
