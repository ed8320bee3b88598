package io.spillway.crash;

import static jakarta.jms.DeliveryMode.PERSISTENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.broker.transaction.XaBranch;
import jakarta.jms.Message;
import jakarta.jms.XASession;
import jakarta.transaction.TransactionManager;
import java.io.File;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import javax.transaction.xa.XAResource;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Narayana moves an order from one queue to another and into H2, and is killed at each step. */
class TwoPhaseCommitKillTest {
  @TempDir Path folder;

  /** Where the JVM is killed, and what recovery must then find and decide. */
  enum Step {
    BEFORE_ANY_PREPARE("before prepare 1", 0, false),
    AFTER_THE_FIRST_PREPARE("after prepare 1", 1, false),
    AFTER_BOTH_PREPARES("after prepare 2", 2, false),
    AFTER_THE_DECISION_IS_LOGGED("before commit 1", 2, true),
    AFTER_THE_FIRST_COMMIT("after commit 1", 1, true),
    AFTER_BOTH_COMMITS("after commit 2", 0, true);

    final String moment;
    final int inDoubt;
    final boolean commits;

    Step(String moment, int inDoubt, boolean commits) {
      this.moment = moment;
      this.inDoubt = inDoubt;
      this.commits = commits;
    }
  }

  @Test
  @Tag("slow")
  void recoveryDeliversTheMessageOfARowThatWasCommitted() throws Exception {
    killAndRecover(Step.AFTER_THE_FIRST_COMMIT, false);
  }

  @Tag("slow")
  @ParameterizedTest
  @EnumSource
  void rowAndMessageShareOneFateWhenTheBrokerGoesFirst(Step step) throws Exception {
    killAndRecover(step, true);
  }

  /** Only between the two resources does their order make a difference. */
  @Tag("slow")
  @Test
  void recoveryRollsBackARowWhoseMessageWasNeverPrepared() throws Exception {
    killAndRecover(Step.AFTER_THE_FIRST_PREPARE, false);
  }

  private void killAndRecover(Step step, boolean brokerFirst) throws Exception {
    Site site = Site.in(folder);
    ChildJvm.crash(folder, () -> commitUntil(site, step, brokerFirst));

    try (ChildJvm recovery = ChildJvm.start(folder, () -> recover(site, step))) {
      recovery.awaitSuccess();
    }

    try (RunningBroker broker = site.open();
        java.sql.Connection database = database(site).getConnection();
        ResultSet rows = database.createStatement().executeQuery("select * from orders")) {
      assertThat(rows.next()).as("the row is there").isEqualTo(step.commits);
      assertThat(broker.drain("out")).isEqualTo(step.commits ? List.of(7L) : List.of());
      assertThat(broker.drain("in")).isEqualTo(step.commits ? List.of() : List.of(7L));
      assertThat(broker.broker().branches().all()).noneMatch(XaBranch::isInDoubt);
    }
  }

  private static void commitUntil(Site site, Step step, boolean brokerFirst) throws Exception {
    RunningBroker broker = site.open();
    broker.send("in", PERSISTENT, 7, 8);
    XASession session = broker.xaSession();
    javax.sql.XAConnection database = database(site).getXAConnection();
    Statement sql = database.getConnection().createStatement();
    sql.execute("create table orders (id bigint)");
    sql.execute("checkpoint sync");

    TransactionManager manager = Narayana.start(logOf(site));
    manager.begin();
    List<String> calls = new ArrayList<>();
    XAResource ours = session.getXAResource();
    XAResource theirs = database.getXAResource();
    for (XAResource resource : brokerFirst ? List.of(ours, theirs) : List.of(theirs, ours)) {
      manager.getTransaction().enlistResource(new FatalResource(resource, step.moment, calls));
    }
    Message order = session.createConsumer(session.createQueue("in")).receiveNoWait();
    sql.execute("insert into orders values (" + Numbered.of(order) + ")");
    session.createProducer(session.createQueue("out")).send(order);
    manager.commit();
  }

  private static void recover(Site site, Step step) throws Exception {
    Narayana.start(logOf(site));
    javax.sql.XAConnection database = database(site).getXAConnection();
    try (RunningBroker broker = site.open()) {
      XAResource[] resources = {broker.xaSession().getXAResource(), database.getXAResource()};
      assertThat(Narayana.inDoubt(resources)).hasSize(step.inDoubt);
      Narayana.recover(resources);
    } finally {
      database.close();
    }
  }

  private static File logOf(Site site) {
    return new File(site.directory().getParentFile(), "narayana");
  }

  /** By default H2 writes a commit up to half a second after it has returned. */
  private static JdbcDataSource database(Site site) {
    var source = new JdbcDataSource();
    source.setURL(
        "jdbc:h2:file:" + new File(site.directory().getParentFile(), "h2") + ";WRITE_DELAY=0");
    return source;
  }
}
