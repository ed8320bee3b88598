package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.Connection;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.nio.file.Files;
import java.util.List;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** What the console's pages show, and that all of it can be read in a narrow window too. */
class ConsolePagesTest extends ConsoleFixture {
  private static final String LONG =
      "com.example.billing.invoices.europe.west.reconciliation.requests.v";

  private void look(String name, String... texts) throws Exception {
    browser.sees(texts);
    assertThat(browser.clipped()).as(name).isEmpty();
    browser.narrow(() -> assertThat(browser.clipped()).as(name + " at 360 px").isEmpty());
    browser.photograph(name);
  }

  @Test
  void everyPageIsReadableWithLongNamesAndAt360Pixels() throws Exception {
    serve(
        "maxDeliveries=1&ioManager.bulk.dir="
            + Files.createDirectory(directory.resolve("bulk"))
            + "&destination.video.ioManager=bulk");
    deadLetters(LONG + "1", "{\"invoice\": 17}", "{\"invoice\": 18}");
    deadLetters(LONG + "2", "{\"invoice\": 19}");
    fill(LONG + "2", 30);
    Session session = connect(listener.url() + "?clientID=" + LONG + "3").createSession();
    session.createDurableConsumer(session.createTopic(LONG + "4"), "main");
    Message video = session.createTextMessage("frame ".repeat(500_000));
    video.setLongProperty("frames", 500_000);
    session.createProducer(session.createQueue("video")).send(video);
    Message job = session.createTextMessage("Monthly report");
    job.setStringProperty("AMQ_SCHEDULED_CRON", "0 0 1 7 *");
    session.createProducer(session.createQueue(LONG + "1")).send(job);
    prepare(1, "video");
    Connection classic = new ActiveMQConnectionFactory(listener.url()).createConnection();
    closeLater(classic).start();
    take(consumer(classic.createSession(false, Session.CLIENT_ACKNOWLEDGE), LONG + "2"));
    eventually()
        .until(() -> get("/api/queue?name=" + LONG + "2").json().get("inFlight").asInt() == 30);

    open("");
    look("overview", "I/O managers", "bulk", "1 body file", "Needs attention");
    open("queues");
    look("queues", LONG + "1", LONG + "2", LONG + "3");
    open("queue?name=" + LONG + "2");
    look("queue", "OpenWire", "No message is waiting");
    open("held?name=" + LONG + "2");
    look("held", "30 messages for", "The first 10 of 30");
    open("queue?name=DLQ");
    look("dead-letter-queue", "invoice", "maxDeliveries=1");
    open("dead-letters");
    look("dead-letters", "3 messages in 2 groups", "Oldest");
    open("queue?name=video");
    browser.sees("2.9 MB", "frame frame");
    browser.all("td a").get(0).click();
    look("large-message", "frames", "long", "only the start");
    open("topics");
    look("topics", LONG + "4");
    open("jobs");
    look("jobs", "Monthly report");
    open("connections");
    look("connections", "OpenWire", "Spillway", LONG + "3");
    open("transactions");
    look("transactions", "XA prepared", "Unacknowledged");
    assertThat(browser.complaints()).isEmpty();
  }

  @Test
  void aTestMessageIsSentWithTypedProperties() throws Exception {
    serve("");
    MessageConsumer consumer = consumer(session(), "orders");
    open("queue?name=orders");
    browser.click("Send…");
    browser.sees("Send a test message");
    browser.press("tea");
    browser.click("Add a property");
    browser.press("cups", Keys.TAB, "int", Keys.TAB, "two", Keys.ENTER);
    look("send", "has the type int, and so cannot be 'two'");
    browser.all(".properties input").get(1).clear();
    browser.all(".properties input").get(1).sendKeys("2", Keys.ENTER);
    browser.sees("Sent ID:");

    Message message = consumer.receive(PATIENCE_MILLIS);
    assertThat(message.getBody(String.class)).isEqualTo("tea");
    assertThat(message.getObjectProperty("cups")).isEqualTo(2);
  }

  @Test
  void whatAStuckConsumerHoldsIsShownAndCanBeFreed() throws Exception {
    serve("");
    send(session(), "q", "poison", "next");
    Session stuck =
        connect(listener.url() + "?clientID=worker").createSession(Session.CLIENT_ACKNOWLEDGE);
    take(consumer(stuck, "q"));
    open("queue?name=q");
    browser.click("See the messages in flight");
    browser.sees("client id 'worker'", "poison");
    browser.all("td a").get(0).click();
    browser.sees("It has been delivered and not acknowledged", "poison");
    assertThat(browser.all("main button")).isEmpty();

    browser.click("See who holds it");
    browser.click("Close connection…");
    browser.sees("of client “worker”", "1 unacknowledged message");
    browser.click("Close connection");
    browser.sees("No message is in flight.");
    assertThat(drain("q")).containsExactly("poison", "next");
  }

  @Test
  void oneGroupOfDeadLettersIsRetried() throws Exception {
    serve("maxDeliveries=1");
    deadLetters("orders", "1", "2");
    deadLetters("mail", "3");
    open("dead-letters");
    browser.click("Retry…");
    browser.sees("This sends 2 messages of this group in “DLQ”");
    browser.click("Retry 2");
    browser.sees("1 message in 1 group");
    assertThat(List.of(drain("orders"), drain("DLQ")))
        .containsExactly(List.of("1", "2"), List.of("3"));
  }
}
