package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** An operator's everyday work in the console. */
class ConsoleTest extends ConsoleFixture {
  private static final String NAME = "<img src=x onerror=alert(1)>";
  private static final String BODY = "<script>alert(2)</script><h1>Pay & 'ship'</h1>";

  @Test
  void anOperatorFindsAStuckQueueAndRetriesADeadLetter() throws Exception {
    serve("maxDeliveries=1");
    deadLetters(NAME, BODY);
    fill("orders", 30);
    Connection neverStarted =
        closeLater(closeLater(new SpillwayConnectionFactory(listener.url())).createConnection());
    consumer(neverStarted.createSession(), "orders");

    open("");
    browser.sees("Healthy", "Needs attention", "Connection not started", "Memory", "Disk");
    browser.click("orders");
    browser.sees("Spills at", "Connection.start()", "Never started", "Purge all");

    browser.click("Queues");
    browser.sees(NAME);
    browser.click("DLQ");
    browser.sees("Failure", BODY);
    browser.all("td a").get(0).click();
    browser.sees("Headers", NAME, BODY, "maxDeliveries=1");
    assertThat(browser.all("main img, main script, pre *")).isEmpty();
    browser.photograph("message");

    MessageConsumer consumer = consumer(session(), NAME);
    browser.click("Retry…");
    browser.sees("This sends 1 message");
    assertThat(depth("DLQ")).as("before it is confirmed").isOne();
    browser.click("Retry 1");
    browser.sees("Retried 1 message."); // A notice fades, so it is looked for by itself.
    browser.sees("No message is waiting.");
    assertThat(take(consumer)).isEqualTo(BODY);

    browser.click("Queues");
    browser.click(NAME);
    browser.sees(NAME, "2 in all", "No message is waiting.", "Empty");
    assertThat(browser.all("main img")).isEmpty();
    assertThat(browser.complaints()).isEmpty();
  }

  @Test
  void theKeyboardIsEnoughAndNothingIsDestroyedUnasked() throws Exception {
    serve("");
    Session session = session();
    MessageProducer producer = session.createProducer(session.createQueue("jobs"));
    for (int n = 0; n < 4; n++) {
      Message message = session.createTextMessage("job " + n);
      message.setIntProperty("n", n);
      producer.send(message);
    }
    fill("other", 2);
    open("queues");
    browser.sees("other");
    browser.tabTo("jobs");
    fill("other", 775); // It overtakes, and the rows change places.
    browser.sees("777");
    browser.press(Keys.ENTER);
    browser.sees("job 0");

    browser.press("/", "n > > 1", Keys.ENTER);
    browser.sees("is invalid");
    browser.all("main input").get(0).clear();
    browser.press("/", "n > 1", Keys.ENTER);
    browser.sees("Purge matching…");
    browser.tabTo("Purge matching…");
    browser.press(Keys.ENTER);
    browser.sees("2 messages in “jobs” matching “n > 1”", "cannot be undone");
    browser.photograph("purge");
    browser.press(Keys.ENTER); // The focus is on Cancel.
    eventually().until(() -> browser.all("dialog").isEmpty());
    assertThat(depth("jobs")).isEqualTo(4);

    browser.press(Keys.ENTER);
    browser.sees("Purge 2");
    browser.press(Keys.TAB, Keys.ENTER);
    browser.sees("Destroyed 2 messages.");
    assertThat(drain("jobs")).containsExactly("job 0", "job 1");
  }

  @Test
  void jobsAreListedAndCancelled() throws Exception {
    serve("");
    Session session = session();
    Message job = session.createTextMessage(BODY);
    job.setStringProperty("AMQ_SCHEDULED_CRON", "0 0 1 7 *");
    session.createProducer(session.createQueue(NAME)).send(job);
    job.setLongProperty("AMQ_SCHEDULED_PERIOD", 60_000);
    job.setIntProperty("AMQ_SCHEDULED_REPEAT", 3);
    session.createProducer(session.createQueue("reports")).send(job);

    open("jobs");
    browser.sees(NAME, BODY, "0 0 1 7 *", "Every 1 min, 3 more");
    assertThat(browser.all("main img, main script")).isEmpty();
    browser.click("Cancel job…");
    browser.click("End 1");
    browser.sees("Cancelled 1 job.");
    browser.click("Cancel all…");
    browser.click("End 1");

    browser.sees("No job is scheduled.");
    assertThat(browser.complaints()).isEmpty();
  }

  @Test
  void aQueueIsPagedPausedMovedAndDeleted() throws Exception {
    serve("");
    fill("q", 60);
    open("queue?name=q");
    browser.click("Next");
    eventually()
        .ignoreExceptions()
        .until(() -> browser.all("td.fill").get(0).getText().equals("25"));
    browser.click("Pause");
    browser.sees("Paused");
    browser.click("Resume");
    browser.sees("No consumer");
    browser.click("Move all…");
    browser.sees("To queue");
    browser.press("elsewhere", Keys.ENTER);
    browser.click("Move 60");
    browser.sees("Moved 60 messages.");
    browser.click("Delete…");
    browser.click("Delete");
    browser.sees("Deleted.");
    browser.sees("elsewhere");
    get("/api/queue?name=q").isRefused(404, "'q'");

    String id =
        get("/api/queue/messages?name=elsewhere").json().at("/messages/9/messageId").asText();
    browser.click("elsewhere");
    browser.sees("Watermarks");
    browser.press("/", id, Keys.ENTER);
    browser.sees("Headers", id);
    browser.click("Delete…");
    browser.click("Delete 1");
    browser.sees("Destroyed 1 message.");
    assertThat(drain("elsewhere")).hasSize(59).doesNotContain("9");
  }

  @Test
  void tenThousandQueuesAreShownAPageAtATime() throws Exception {
    serve("persistent=false");
    Session session = connect("vm://" + brokerName).createSession();
    for (String number : numbers(10_000, 20_000)) {
      send(session, "tenant." + number, "x");
    }
    open("queues?order=name");
    browser.sees("1–50 of 10,000");
    browser.click("Next");
    browser.sees("51–100 of 10,000", "tenant.10050");
    assertThat(browser.all("tbody tr")).hasSize(50);
    browser.press("/", "19999");
    browser.sees("tenant.19999");
    assertThat(browser.complaints()).isEmpty();
  }

  @Test
  void aBranchIsDecidedAndAConnectionClosed() throws Exception {
    serve("");
    prepare(1, "q");
    Session session =
        connect(listener.url() + "?clientID=" + encode("<b>app</b>"))
            .createSession(Session.SESSION_TRANSACTED);
    session.createDurableConsumer(session.createTopic("prices"), "audit");
    send(session(), "held", "x");
    take(consumer(session, "held"));

    open("topics");
    browser.sees("prices");
    browser.click("prices");
    browser.click("prices › audit");
    browser.sees("Durable subscription", "<b>app</b>");

    browser.click("Transactions");
    browser.sees("XA prepared", "Local");
    for (String label : List.of("Commit…", "Commit", "Forget…", "Forget")) {
      browser.click(label);
    }
    browser.sees("Forgotten.");
    assertThat(bodies("name=q")).containsExactly("branch 1");

    browser.click("Connections");
    browser.sees("<b>app</b>");
    browser.press("/", "app");
    eventually().until(() -> browser.all("tbody tr").size() == 1);
    browser.click("Close…");
    browser.click("Close connection");
    browser.sees("Nothing matches.");
    assertThat(take(consumer(session(), "held"))).isEqualTo("x");
    assertThat(browser.complaints()).isEmpty();
  }

  @Test
  void itSaysWhenTheStoreTakesNoWrites() throws Exception {
    serve("diskFloor=1000TB");
    open("");
    browser.sees("Not taking writes", "diskFloor");
  }
}
