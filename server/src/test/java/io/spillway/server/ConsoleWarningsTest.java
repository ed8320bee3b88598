package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.DeliveryMode;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The console tells the truth before it destroys anything, and afterwards. */
class ConsoleWarningsTest extends ConsoleFixture {
  private void startAgain() {
    start("httpPort=" + httpPort + "&loginTimeout=5m");
  }

  @Test
  void whatArrivesWhileADialogIsOpenIsNotDestroyed() throws Exception {
    serve("");
    consumer(session(), "q").close();
    open("queue?name=q");
    browser.click("Delete…");
    browser.sees("which holds 0 messages");
    fill("q", 50);
    browser.click("Delete");
    browser.sees("now holds 50", "Nothing was deleted");
    assertThat(browser.dialogButtons()).containsExactly("Close");
    browser.click("Close");

    browser.click("Refresh");
    browser.click("Purge all…");
    browser.sees("This destroys 50 messages in “q”");
    send(session(), "q", "later");
    browser.click("Purge 50");
    browser.sees("Destroyed 50 messages.");
    assertThat(drain("q")).containsExactly("later");
  }

  @Test
  void aMoveThatWouldDropMessagesWarnsFirstAndCountsThem() throws Exception {
    serve("destination.small.maxMessages=10&destination.small.whenFull=dropOldest");
    fill("q", 290);
    open("queue?name=q");
    browser.click("Move all…");
    browser.sees("This moves 290 messages");
    browser.press("small", Keys.ENTER);
    browser.sees("will destroy 280 messages");
    browser.photograph("move-warning");
    assertThat(browser.focused()).isEqualTo("Cancel");
    assertThat(depth("q")).isEqualTo(290);
    browser.click("Move 290 and drop 280");
    browser.sees("Moved 290 messages.", "280 messages had to be dropped");
    assertThat(drain("small")).isEqualTo(numbers(280, 290));
  }

  @Test
  void aTargetIsTrimmedAndANewOneIsNamedAsNew() throws Exception {
    serve("");
    fill("q", 2);
    fill("orders", 1);
    open("queue?name=q");
    browser.click("Move all…");
    browser.sees("To queue");
    browser.press("order", Keys.ENTER);
    browser.sees("Queue 'order' is new");
    browser.all("dialog input").get(0).sendKeys("s ", Keys.ENTER);
    browser.sees("to “orders”.");
    assertThat(browser.text()).doesNotContain("is new");
    browser.click("Move 2");
    browser.sees("Moved 2 messages.");
    assertThat(get("/api/queues").json().findValuesAsText("name")).containsExactly("orders", "q");
  }

  @Test
  void aCloseLeftOpenOverARestartClosesNobodyElse() throws Exception {
    serve("");
    connect(listener.url() + "?clientID=billing");
    open("connections");
    browser.click("Close…");
    browser.sees("the Spillway connection of client “billing” from 127.0.0.1:");
    browser.photograph("close");
    listener.close();
    startAgain();
    Session other = connect(listener.url() + "?clientID=payroll").createSession();
    browser.click("Close connection");
    browser.sees("There is no connection", "restarted");
    send(other, "q", "still open");
    assertThat(drain("q")).containsExactly("still open");
  }

  @Test
  void subscriptionsOfOneNameShowTheirClients() throws Exception {
    serve("");
    for (String client : List.of("billing", "payroll")) {
      Session session = connect(listener.url() + "?clientID=" + client).createSession();
      session.createDurableConsumer(session.createTopic("news"), "main").close();
    }
    open("queues");
    browser.sees("of client billing", "of client payroll");
    browser.press("/", "payr");
    eventually().until(() -> browser.all("tbody tr").size() == 1);
    browser.click("news › main");
    browser.click("Delete…");
    browser.sees("destroys “news › main” of client “payroll”");
    browser.click("Delete");
    browser.sees("Deleted.");
    assertThat(get("/api/queues").json().findValuesAsText("clientId")).containsExactly("billing");
  }

  @Test
  void aRetryNamesTheMissingRight() throws Exception {
    serve(
        "maxDeliveries=1&users.team=t&allowAnonymous=true&rights.team.manage=DLQ,team.%3E&rights.*.send=%3E&rights.*.consume=%3E");
    deadLetters("payroll", "1", "2");
    deadLetters("team.jobs", "3");
    open("queue?name=DLQ");
    logIn("team", "t");
    browser.click("Retry all…");
    String why = "2 messages stay. User 'team' lacks the right 'manage' for 'payroll'.";
    browser.sees("This sends 1 message", why);
    browser.click("Retry 1");
    browser.sees("Retried 1 message.", why);
    browser.photograph("retried");
    assertThat(drain("team.jobs")).containsExactly("3");
  }

  @Test
  void theWholePageRecoversFromAnOutage() throws Exception {
    serve("");
    send(session(), "q", "survivor");
    open("queues");
    browser.sees("No consumer");
    listener.close();
    browser.sees("Unreachable", "The broker does not answer. What follows is from");
    browser.photograph("unreachable");
    browser.click("q");
    eventually()
        .until(
            () -> !browser.text().contains("Loading") && !browser.text().contains("What follows"));
    startAgain();
    browser.sees("Healthy", "Watermarks", "survivor");
    assertThat(browser.text()).doesNotContain("does not answer");
  }

  @Test
  void aBackupSaysWhatItLeavesOut() throws Exception {
    serve("");
    fill("q", 2);
    Session session = session();
    MessageProducer producer = session.createProducer(session.createQueue("q"));
    for (int i = 0; i < 3; i++) {
      producer.send(session.createTextMessage(), DeliveryMode.NON_PERSISTENT, 4, 0);
    }
    eventually().until(() -> depth("q") == 5);
    open("");
    browser.click("Back up…");
    browser.sees("It leaves out non-persistent messages");
    browser.press(directory.resolve("copy").toString(), Keys.ENTER);
    browser.sees("The backup leaves out 3 messages");
    assertThat(directory.resolve("copy")).isNotEmptyDirectory();
  }
}
