package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.AdminException;
import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.MessageInfo;
import io.spillway.admin.MessagePage;
import io.spillway.admin.Selection;
import io.spillway.tools.Progress;
import io.spillway.tools.StoreTools;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Listing, cancelling, exporting and backing up what is scheduled. */
class JobAdminTest extends JobFixture {
  @Test
  void aListingSaysWhatIsLeftOfEachJob() throws JMSException {
    start("");
    String id = schedule("q", 1, PERIOD, 1000, REPEAT, 5);
    pass(1000);

    MessageInfo job = jobs().get(0);
    assertThat(job.messageId()).isEqualTo(id);
    assertThat(job.destination()).isEqualTo("q");
    assertThat(job.delayedUntil()).isEqualTo(clock.millis() + 1000);
    assertThat(job.properties()).containsEntry(REPEAT, "4").containsEntry(PERIOD, "1000");
    assertThat(admin().overview().depth()).as("the copy, and not the job").isOne();
  }

  @Test
  void jobsArePagedAndCancelledByIdSelectorOrAll() throws JMSException {
    start("");
    fill("q", 600, (message, number) -> message.setStringProperty(CRON, "* * * * *"));
    String id = schedule("other", 600, CRON, "* * * * *");
    schedule("other", 601, CRON, "* * * * *");
    List<Integer> listed = new ArrayList<>();
    String from = "";
    do {
      MessagePage page = admin().jobs("JMSDestination = 'queue://q'", from, 70);
      page.messages().forEach(job -> listed.add(Integer.valueOf(job.properties().get(NUMBER))));
      from = page.next();
    } while (!from.isEmpty());
    assertThat(listed).isEqualTo(range(0, 600));

    assertThat(admin().cancelJob(id).messages()).isOne();
    assertThat(admin().cancelJob(id).messages()).isZero();
    assertThat(admin().cancelJobs("n BETWEEN 2 AND 599").messages()).isEqualTo(598);
    restart();
    pass(MINUTE);
    assertThat(drain("q")).containsExactly(0, 1);
    assertThat(drain("other")).containsExactly(601);
    assertThat(admin().cancelJobs("").messages()).isEqualTo(3);
    assertThat(jobs()).isEmpty();
    assertRefused(AdminException.Reason.BAD_REQUEST, "is invalid", () -> admin().cancelJobs("n ="));
  }

  @Test
  void cancellingACronJobEndsTheSeriesThatItHasStarted() throws JMSException {
    start("");
    String id = schedule("q", 1, CRON, "* * * * *", PERIOD, 1000, REPEAT, 9);
    pass(MINUTE);
    pass(1000);

    assertThat(admin().cancelJob(id).messages()).isEqualTo(2);
    pass(5 * MINUTE);
    assertThat(drain("q")).containsExactly(1);
  }

  @Test
  void aJobThatFiresAllTheTimeIsAlwaysListedAndCancelled() throws JMSException {
    startLive("");
    Session session = session();
    for (int round = 0; round < 10; round++) {
      for (int i = 0; i < 20; i++) {
        session
            .createProducer(session.createTopic("nobody"))
            .send(job(session, i, PERIOD, 1, REPEAT, -1));
      }
      assertThat(jobs()).hasSize(20);
      assertThat(admin().cancelJobs("").messages()).isEqualTo(20);
      assertThat(jobs()).isEmpty();
    }
  }

  @Test
  void aJobTakesItsTurnWithTheSendersAtAFullQueue() throws Exception {
    start("maxMessages=1&sendTimeout=2m");
    fill("q", 1);
    String unwanted = schedule("q", -1, PERIOD, 1000, REPEAT, 1);
    pass(1000);
    assertThat(admin().cancelJob(unwanted).messages()).as("the job that waits").isOne();
    schedule("q", 1, PERIOD, 1000, REPEAT, 1);
    pass(1000);
    MessageConsumer consumer = consumer(session(), "q");
    Session sender = transacted();
    send(sender, producer(sender, "q"), 2, 3);
    Task<Object> later = inAnotherThread(() -> commit(sender)).onceWaiting();

    List<Integer> received = new ArrayList<>();
    eventually()
        .until(
            () -> {
              pass(0);
              received.addAll(drain(consumer));
              return received.size() == 3;
            });

    later.result();
    assertThat(received).containsExactly(0, 1, 2);
  }

  private static Object commit(Session session) throws JMSException {
    session.commit();
    return session;
  }

  @Test
  void aUserSeesAndCancelsOnlyJobsWhoseEveryDestinationItManages() throws JMSException {
    start(
        "users.team=pw&users.app=pw&allowAnonymous=true&rights.*.send=>&rights.*.consume=>"
            + "&rights.team.manage=team.>");
    List<String> queues = List.of("team.a", "secret", "team.a,secret", "team.a,topic://team.t");
    for (int i = 0; i < queues.size(); i++) {
      schedule(queues.get(i), i, CRON, "* * * * *");
    }

    try (BrokerAdmin team = broker.admin("team", "pw");
        BrokerAdmin app = broker.admin("app", "pw")) {
      assertRefused(AdminException.Reason.FORBIDDEN, "manage", () -> app.jobs("", "", 10));
      assertRefused(AdminException.Reason.FORBIDDEN, "manage", () -> app.cancelJobs(""));
      assertThat(team.jobs("", "", 10).messages())
          .extracting(job -> job.properties().get(NUMBER))
          .containsExactly("0", "3");
      assertThat(team.cancelJobs("").messages()).isEqualTo(2);
    }
    pass(MINUTE);
    assertThat(drain("secret")).containsExactly(1, 2);
    assertThat(drain("team.a")).containsExactly(2);
  }

  @Test
  void aMessageWithOnlyADelayIsListedAndCancelledInItsQueue() throws JMSException {
    start("");
    fill("q", 1);
    schedule("q", 1, DELAY, 5000);
    String delayed = "JMSDeliveryTime > " + clock.millis();

    assertThat(jobs()).isEmpty();
    assertThat(browseAll(Q, delayed, 10)).containsExactly(1);
    assertThat(admin().purge(Q, Selection.matching(delayed)).messages()).isOne();
    pass(5000);
    assertThat(drain("q")).containsExactly(0);
  }

  @Test
  void anExportSaysNothingOfJobsOnceThereAreNone(@TempDir Path elsewhere) throws Exception {
    start("");
    admin().cancelJob(schedule("q", 1, CRON, "* * * * *"));
    closeAdmin();
    broker.close();
    StoreTools.export(directory, elsewhere.resolve("export"), Progress.NONE);

    assertThat(elsewhere.resolve("export")).content().doesNotContain("jobs");
  }

  @Test
  void aBackupAndAnExportHoldWhatIsLeftOfAJob(@TempDir Path elsewhere) throws Exception {
    start("");
    schedule("q", 1, PERIOD, 1000, REPEAT, 2);
    pass(1000);
    assertThat(drain("q")).hasSize(1);
    admin().backup(elsewhere.resolve("backup").toString());
    closeAdmin();
    broker.close();
    StoreTools.export(directory, elsewhere.resolve("export"), Progress.NONE);
    try (InputStream in = Files.newInputStream(elsewhere.resolve("export"))) {
      StoreTools.importInto(elsewhere.resolve("imported"), in, Progress.NONE);
    }

    for (String copy : List.of("backup", "imported")) {
      directory = elsewhere.resolve(copy);
      start("");
      idle();
      assertThat(drain("q")).as(copy).containsExactly(1, 1);
      broker.close();
    }
  }
}
