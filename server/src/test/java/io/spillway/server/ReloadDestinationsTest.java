package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueRef;
import io.spillway.config.Setting;
import io.spillway.config.SettingsChange;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a reload does to queues that are in use. */
class ReloadDestinationsTest extends ReloadFixture {
  private BrokerAdmin remoteAdmin() {
    return closeLater(closeLater(new SpillwayConnectionFactory(listener.url())).createAdmin());
  }

  @Test
  void aNewLimitAppliesAtOnceAndRemovesNothing() throws Exception {
    start("");
    Session session = session();
    send(session, "q", "1", "2", "3");

    reload("destination.q.maxMessages=2&whenFull=fail");
    assertThatThrownBy(() -> send(session, "q", "4")).hasMessageContaining("maxMessages=2");
    reload("destination.q.maxMessages=2&whenFull=dropOldest");

    assertThat(drain("q")).containsExactly("1", "2", "3");
  }

  @Test
  void aRaisedLimitLetsAWaitingSenderGoOn() throws Exception {
    start("sendTimeout=10m&maxMessages=1");
    Session session = session();
    send(session, "q", "1");
    Future<Session> second =
        inAnotherThread(
            () -> {
              send(session, "q", "2");
              return session;
            });
    BrokerAdmin admin = remoteAdmin();
    eventually().until(() -> admin.queue(QueueRef.named("q")).toString().contains("1 sender"));

    reload("sendTimeout=10m");

    eventually().until(second::isDone);
    assertThat(drain("q")).containsExactly("1", "2");
  }

  @Test
  @Tag("slow")
  void limitsThatComeAndGoUnderSendersLoseNoMessageAndNoRoom() throws Exception {
    start("");
    List<Future<Integer>> senders = new ArrayList<>();
    for (int mode : List.of(Session.AUTO_ACKNOWLEDGE, Session.SESSION_TRANSACTED)) {
      for (int delivery : List.of(DeliveryMode.PERSISTENT, DeliveryMode.NON_PERSISTENT)) {
        Session session = session(mode);
        senders.add(inAnotherThread(() -> sendMany(session, delivery)));
      }
    }
    List<String> choices = List.of("", "maxMessages=5000", "maxBytes=9MB&highWatermark=7");
    for (int i = 0; !senders.stream().allMatch(Future::isDone); i++) {
      reload(choices.get(i % choices.size()));
    }
    int sent = 0;
    for (Future<Integer> sender : senders) {
      sent += sender.get();
    }
    BrokerAdmin admin = remoteAdmin();
    eventually().until(() -> admin.queue(QueueRef.named("q")).depth(), Long.valueOf(sent)::equals);

    reload("whenFull=fail&maxMessages=" + (sent + 1));
    send(session(), "q", "fits");
    assertThatThrownBy(() -> send(session(), "q", "x")).hasMessageContaining("is full");
    assertThat(drain("q")).hasSize(sent + 1);
  }

  private static int sendMany(Session session, int deliveryMode) throws JMSException {
    int count = 300;
    MessageProducer producer = session.createProducer(session.createQueue("q"));
    producer.setDeliveryMode(deliveryMode);
    for (int i = 1; i <= count; i++) {
      producer.send(session.createTextMessage("m"));
      if (session.getTransacted() && i % 3 == 0) {
        session.commit();
      }
    }
    return count;
  }

  @Test
  void aLowerWatermarkSpillsInOrder() throws Exception {
    start("");
    fill("q", 50);

    reload("highWatermark=10");
    send(session(), "q", "50");

    assertThat(remoteAdmin().queue(QueueRef.named("q")).inMemory()).isLessThanOrEqualTo(10);
    assertThat(drain("q")).isEqualTo(numbers(0, 51));
  }

  @Test
  void deadLettersGoToTheNewQueueWhichAWildcardThenLeavesAlone() throws Exception {
    start("queues=shop.dead");
    Session session = session(Session.SESSION_TRANSACTED);
    MessageConsumer all = consumer(session, "shop.*");
    send(session(), "shop.orders", "poison");
    take(all);

    reload("queues=shop.dead&maxDeliveries=1&deadLetterQueue=shop.dead");
    session.rollback();

    assertThat(all.receiveNoWait()).isNull();
    assertThat(drain("shop.dead")).containsExactly("poison");
  }

  @Test
  void anExpiryQueueCanComeAndGo() throws Exception {
    start("expiryQueue=none&queues=q");
    Session session = session();
    MessageProducer producer = session.createProducer(session.createQueue("q"));
    producer.setTimeToLive(1);
    BrokerAdmin admin = remoteAdmin();

    for (String name : List.of("late", "none")) {
      reload("queues=q&expiryQueue=" + name);
      producer.send(session.createTextMessage(name));
      eventually().until(() -> admin.queue(QueueRef.named("q")).depth() == 0);
    }

    eventually().until(() -> admin.overview().depth() == 1);
    assertThat(drain("late")).containsExactly("late");
  }

  @Test
  void destinationsCanBeDeclaredWhereNoneIsCreatedByUse() throws Exception {
    start("");
    Session session = session();
    reload("autoCreate=false");
    assertThatThrownBy(() -> send(session, "q", "x"))
        .isInstanceOf(InvalidDestinationException.class);

    reload("autoCreate=false&queues=q&topics=t");

    send(session, "q", "x");
    session.createProducer(session.createTopic("t")).send(session.createMessage());
    assertThat(drain("q")).containsExactly("x");
  }

  @Test
  void aQueueInUseKeepsItsLastValueKeyAndANewOneGetsIt() throws Exception {
    start("queues=prices.old");

    var report = reload("queues=prices.old&destination.prices.*.lastValueKey=symbol");

    assertThat(report.needsRestart()).singleElement().asString().contains("'prices.old'");
    assertThat(afterTwoPrices("prices.old")).containsExactly("1", "2");
    assertThat(afterTwoPrices("prices.new")).containsExactly("2");
  }

  private List<String> afterTwoPrices(String queue) throws JMSException {
    Session session = session();
    for (String price : List.of("1", "2")) {
      Message message = session.createTextMessage(price);
      message.setStringProperty("symbol", "tea");
      session.createProducer(session.createQueue(queue)).send(message);
    }
    return drain(queue);
  }

  @Test
  void theManualNamesEverySettingThatAReloadApplies() throws Exception {
    String page = Files.readString(Path.of("../docs/reference/reload.md"));
    String table = page.substring(page.indexOf("## What it applies"), page.indexOf("Every other"));

    assertThat(Stream.of(Setting.values()).filter(it -> table.contains("`" + it.key() + "`")))
        .containsExactlyElementsOf(
            Stream.of(Setting.values())
                .filter(SettingsChange::isReloadable)
                .filter(it -> !it.key().startsWith("listener."))
                .toList());
  }
}
