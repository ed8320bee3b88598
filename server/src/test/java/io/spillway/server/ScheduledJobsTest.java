package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.spillway.server.cli.InProcess;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Scheduled jobs from the command line, over HTTP, and from a failover client. */
class ScheduledJobsTest extends HttpFixture {
  private String scheduleForJuly(String queue) throws JMSException {
    try (Session session = session()) {
      Message job = session.createTextMessage("report");
      job.setStringProperty("AMQ_SCHEDULED_CRON", "0 12 1 7 *");
      session.createProducer(session.createQueue(queue)).send(job);
      return job.getJMSMessageID();
    }
  }

  private InProcess admin(int exitCode, String... arguments) {
    List<String> all = new ArrayList<>(List.of("admin"));
    all.addAll(List.of(arguments));
    all.addAll(List.of("--url", listener.url()));
    InProcess run = InProcess.run(all.toArray(String[]::new));
    assertThat(run.exitCode()).as(run.err()).isEqualTo(exitCode);
    return run;
  }

  @Test
  void theCommandLineListsAndCancels() throws Exception {
    serve("");
    String id = scheduleForJuly("a");
    scheduleForJuly("b");
    scheduleForJuly("c");

    assertThat(admin(0, "jobs", "--limit", "1").out())
        .containsPattern(id + " +a +\\d{4}-0\\S+ +0 12 1 7 \\* +report")
        .contains("--from");
    assertThat(admin(0, "cancel-jobs", "--id", id).out()).contains("Cancelled 1 job.");
    assertThat(admin(3, "cancel-jobs", "--id", id).err()).contains("No job was selected");
    assertThat(admin(2, "cancel-jobs", "--selector", " ").err()).contains("--all");
    assertThat(admin(0, "cancel-jobs", "--all").out()).contains("Cancelled 2 jobs.");
  }

  @Test
  void httpListsAndCancels() throws Exception {
    serve("");
    String id = scheduleForJuly("a");
    scheduleForJuly("b");
    scheduleForJuly("c");

    JsonNode first = get("/api/jobs?limit=1").json().at("/messages/0");
    assertThat(first.at("/properties/AMQ_SCHEDULED_CRON").asText()).isEqualTo("0 12 1 7 *");
    post("/api/jobs/cancel", Map.of("selector", " ")).isRefused(400, "blank");
    assertThat(post("/api/jobs/cancel", Map.of("messageId", id)).json().get("messages").asInt())
        .isOne();
    post("/api/jobs/cancel", Map.of("selector", "JMSDestination = 'queue://b'")).json();
    assertThat(get("/api/jobs").json().findValuesAsText("destination")).containsExactly("c");
  }

  @Test
  void aFailoverClientSchedulesAloneAndInATransaction() throws Exception {
    serve("");
    var connection = connect("failover:(" + listener.url() + ")");
    for (int mode : List.of(Session.AUTO_ACKNOWLEDGE, Session.SESSION_TRANSACTED)) {
      Session session = connection.createSession(mode);
      Message job = session.createTextMessage("tick");
      job.setLongProperty("AMQ_SCHEDULED_PERIOD", 10);
      job.setIntProperty("AMQ_SCHEDULED_REPEAT", 2);
      session.createProducer(session.createQueue("q")).send(job);
      if (session.getTransacted()) {
        session.commit();
      }
    }

    eventually().until(() -> get("/api/jobs").json().get("messages").isEmpty());
    MessageConsumer consumer = consumer(session(), "q");
    assertThat(drain(consumer)).hasSize(6);
  }
}
