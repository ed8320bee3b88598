package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.AdminException;
import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.ConnectionInfo;
import io.spillway.admin.ConsumerInfo;
import io.spillway.admin.Draft;
import io.spillway.admin.Outcome;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueueQuery;
import io.spillway.admin.QueueRef;
import io.spillway.admin.Selection;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What only a remote administrator meets: rights, lost links, and consumers that fetch ahead. */
class RemoteAdminTest extends RemoteFixture {
  private static final QueueRef SHOP = QueueRef.named("shop.orders");
  private static final String USERS =
      "users.root=r&users.app=a&users.shop=s&allowAnonymous=true&rights.*.send=>&rights.*.consume=>"
          + "&rights.root.manage=>&rights.shop.manage=shop.>&maxDeliveries=1&deadLetterQueue=shop.dead";

  private BrokerAdmin admin(String url, String user, String password) {
    return closeLater(closeLater(new SpillwayConnectionFactory(url)).createAdmin(user, password));
  }

  private static Map<String, Consumer<BrokerAdmin>> callsOn(QueueRef queue) {
    Map<String, Consumer<BrokerAdmin>> calls = new HashMap<>(readsOf(queue));
    calls.putAll(
        Map.of(
            "deleteIfAtMost",
            admin -> admin.deleteIfAtMost(queue, 9),
            "queue",
            admin -> admin.queue(queue),
            "pause",
            admin -> admin.pause(queue),
            "resume",
            admin -> admin.resume(queue),
            "purge",
            admin -> admin.purge(queue, Selection.ALL),
            "delete",
            admin -> admin.delete(queue),
            "move",
            admin -> admin.move(queue, Selection.ALL, "shop.loot"),
            "retry",
            admin -> admin.retry(queue, Selection.ALL)));
    return calls;
  }

  private static Map<String, Consumer<BrokerAdmin>> readsOf(QueueRef queue) {
    return Map.of(
        "browse", admin -> admin.browse(queue, "", "", 1),
        "find", admin -> admin.find(queue, Selection.ALL),
        "holders", admin -> admin.holders(queue, "", 1),
        "findHeld", admin -> admin.findHeld(queue, "4-1"),
        "deadLetters", admin -> admin.deadLetters(queue, ""),
        "previewPurge", admin -> admin.previewPurge(queue, Selection.ALL),
        "previewMove", admin -> admin.previewMove(queue, Selection.ALL, "shop.loot"),
        "previewRetry", admin -> admin.previewRetry(queue, Selection.ALL));
  }

  private Map<String, Consumer<BrokerAdmin>> callsOnTheBroker() {
    return Map.of(
        "overview",
        BrokerAdmin::overview,
        "ioManagers",
        BrokerAdmin::ioManagers,
        "connections",
        BrokerAdmin::connections,
        "transactions",
        BrokerAdmin::transactions,
        "closeConnection",
        admin -> admin.closeConnection(1),
        "decide",
        admin -> admin.decide("1:01:01", true),
        "forget",
        admin -> admin.forget("1:01:01"),
        "makeBackup",
        admin -> admin.makeBackup(directory.resolve("copy").toString()),
        "backup",
        admin -> admin.backup(directory.resolve("copy").toString()));
  }

  private static void assertForbidden(BrokerAdmin admin, Map<String, Consumer<BrokerAdmin>> calls) {
    calls.forEach(
        (name, call) ->
            assertThatThrownBy(() -> call.accept(admin), name)
                .hasMessageFindingMatch("lacks the right ('view' or )?'manage'")
                .isInstanceOfSatisfying(
                    AdminException.class,
                    e -> assertThat(e.reason()).isEqualTo(AdminException.Reason.FORBIDDEN)));
  }

  @Test
  void everyCallIsRefusedWithoutManage() throws JMSException {
    start(USERS);
    fill(SHOP.name(), 2);
    Map<String, Consumer<BrokerAdmin>> calls = new HashMap<>(callsOn(SHOP));
    calls.putAll(callsOnTheBroker());
    calls.put("queues", admin -> admin.queues(QueueQuery.deepest(1)));
    calls.put("totals", BrokerAdmin::totals);
    calls.put("failureQueues", BrokerAdmin::failureQueues);
    calls.put("countJobs", admin -> admin.countJobs(""));
    calls.put(
        "send",
        admin -> admin.send(new Draft(SHOP.name(), false, "", true, 4, "", Map.of(), Map.of())));
    calls.put("topics", BrokerAdmin::topics);
    calls.put("consumers", BrokerAdmin::consumers);
    calls.put("jobs", admin -> admin.jobs("", "", 1));
    calls.put("cancelJobs", admin -> admin.cancelJobs(""));
    calls.put("cancelJob", admin -> admin.cancelJob("ID:1"));
    assertThat(
            Stream.of(BrokerAdmin.class.getMethods())
                .map(Method::getName)
                .filter(name -> !calls.containsKey(name)))
        .containsExactlyInAnyOrder("close", "problem");

    assertForbidden(admin(listener.url(), "app", "a"), calls);
    assertForbidden(admin(listener.url(), null, null), calls);
    assertThatThrownBy(() -> admin(listener.url(), "root", "wrong"))
        .isInstanceOfSatisfying(
            AdminException.class,
            e -> assertThat(e.reason()).isEqualTo(AdminException.Reason.FORBIDDEN));
    assertThat(drain(SHOP.name())).containsExactly("0", "1");
    assertThat(directory.resolve("copy")).doesNotExist();
  }

  @Test
  void anyUserMayAskForHealthButOnlyAManagerIsToldWhy() {
    start(USERS + "&diskFloor=1000TB");
    assertThat(admin(listener.url(), "app", "a").problem())
        .isNotEmpty()
        .doesNotContain("diskFloor");
    assertThat(admin(listener.url(), "shop", "s").problem()).contains("diskFloor");
  }

  @Test
  void aManagerOfSomeQueuesSeesAndReachesNoOthers() throws JMSException {
    start(USERS);
    fill(SHOP.name(), 1);
    fill("payroll", 2);
    Session session = session(Session.SESSION_TRANSACTED);
    take(consumer(session, "payroll"));
    session.rollback();
    BrokerAdmin root = admin(listener.url(), "root", "r");
    BrokerAdmin shop = admin(listener.url(), "shop", "s");

    assertThat(shop.queues(QueueQuery.deepest(9)).queues())
        .extracting(QueueInfo::name)
        .containsExactly("shop.dead", "shop.orders");
    assertThat(shop.totals().depth()).as("without payroll's").isEqualTo(2);
    assertThat(shop.consumers()).isEmpty();
    assertForbidden(shop, callsOnTheBroker());
    assertForbidden(shop, callsOn(QueueRef.named("payroll")));
    assertForbidden(shop, callsOn(QueueRef.named("no such queue")));
    assertForbidden(shop, callsOn(QueueRef.withId(root.queue(QueueRef.named("payroll")).id())));
    assertForbidden(shop, Map.of("move out", admin -> admin.move(SHOP, Selection.ALL, "payroll")));
    assertThat(shop.retry(QueueRef.named("shop.dead"), Selection.ALL))
        .extracting(Outcome::messages, Outcome::skipped)
        .containsExactly(0L, 1L);
    assertThat(root.retry(QueueRef.named("shop.dead"), Selection.ALL)).isEqualTo(Outcome.of(1));
    assertThat(shop.move(SHOP, Selection.ALL, "shop.later").messages()).isOne();
  }

  @Test
  void whatAConsumerHasFetchedAheadCanBePausedAndPurged() throws JMSException {
    start("");
    fill(SHOP.name(), 580);
    BrokerAdmin admin = admin(listener.url(), null, null);
    MessageConsumer consumer = consumer(session(), SHOP.name());
    for (int i = 0; i < 500; i++) {
      take(consumer);
    }
    admin.pause(SHOP);
    eventually().until(() -> admin.queue(SHOP).inFlight() == 0);
    assertThat(consumer.receiveNoWait()).isNull();
    assertThat(admin.purge(SHOP, Selection.ALL).messages()).isEqualTo(80);
  }

  @Test
  void aFailoverClientComesBackStartedAndSoDoesItsAdmin() throws Exception {
    start("");
    var proxy = closeLater(new CuttingProxy(listener.port()));
    Connection connection = connect(proxy.failoverUrl("clientId=app"));
    MessageConsumer consumer = consumer(connection.createSession(), "q");
    BrokerAdmin admin = admin(proxy.failoverUrl(""), null, null);
    long first = admin.consumers().get(0).connection().id();

    admin.closeConnection(first);
    proxy.cut();
    eventually()
        .ignoreException(AdminException.class)
        .untilAsserted(
            () ->
                assertThat(admin.consumers())
                    .extracting(ConsumerInfo::connection)
                    .singleElement()
                    .matches(
                        each -> each.id() != first && each.state() == ConnectionInfo.State.STARTED)
                    .matches(each -> each.address().startsWith("127.0.0.1:")));
    fill("q", 1);
    assertThat(take(consumer)).isEqualTo("0");
  }

  @Test
  @Tag("slow")
  void aListingMayBeLargerThanAnyMessage() throws JMSException {
    start("maxMessageSize=16KB");
    Session session = session();
    for (int i = 0; i < 100; i++) {
      consumer(session, i + "x".repeat(4000)).close();
    }
    BrokerAdmin admin = admin(listener.url(), null, null);
    assertThat(admin.queues(QueueQuery.deepest(100)).queues()).hasSize(100);
    admin.close();
    assertThatThrownBy(admin::overview)
        .isInstanceOf(AdminException.class)
        .hasMessageContaining("closed");
  }

  @Test
  void movesThatWaitForRoomHoldUpNoOtherCallAndOneTooManyIsRefused() throws Exception {
    start("destination.full.maxMessages=1&sendTimeout=2m");
    fill("full", 1);
    fill("other", 3);
    BrokerAdmin admin = admin(listener.url(), null, null);
    List<Future<Outcome>> moves = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      QueueRef source = QueueRef.named("source" + i);
      fill(source.name(), 1);
      moves.add(inAnotherThread(() -> admin.move(source, Selection.ALL, "full")));
    }

    eventually().until(() -> moves.stream().anyMatch(Future::isDone));
    Future<Outcome> refused = moves.stream().filter(Future::isDone).findAny().orElseThrow();
    assertThatThrownBy(refused::get)
        .hasMessageContaining("4 moves, retries or backups are running");
    assertThat(admin.purge(QueueRef.named("other"), Selection.ALL).messages()).isEqualTo(3);
    assertThat(admin.connections()).isNotEmpty();

    moves.remove(refused);
    MessageConsumer consumer = consumer(session(), "full");
    for (int i = 0; i < 5; i++) {
      take(consumer);
    }
    for (Future<Outcome> move : moves) {
      assertThat(move.get().messages()).isEqualTo(1);
    }
  }
}
