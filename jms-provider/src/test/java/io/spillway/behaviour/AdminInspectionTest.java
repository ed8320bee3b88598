package io.spillway.behaviour;

import static io.spillway.admin.AdminException.Reason.BAD_REQUEST;
import static io.spillway.admin.AdminException.Reason.NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.spillway.admin.DeadLetterGroup;
import io.spillway.admin.DeadLetterPage;
import io.spillway.admin.Draft;
import io.spillway.admin.Holder;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.Selection;
import io.spillway.admin.Sent;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Messages in flight, dead letters by their cause, and a message of the operator's own. */
class AdminInspectionTest extends AdminFixture {
  private static final String REASON = "JMS_Spillway_DeadLetterReason";

  private static List<Integer> numbersOf(Holder holder) {
    return holder.messages().stream()
        .map(each -> Integer.valueOf(each.properties().get(NUMBER)))
        .toList();
  }

  @Test
  void heldMessagesAreShownWhetherTheyAreInMemoryOrOnDisk() throws Exception {
    start("largeTransactionMessages=40");
    fill("q", 120);
    prepare("q", 3, "other", 1);
    pass(1000);
    Session large = transacted();
    try (var consumer = consumer(large, "q")) {
      take(consumer, 100);
    }

    List<Holder> holders = admin().holders(Q, "", 1000);
    assertThat(holders).extracting(Holder::held).containsExactly(3L, 100L);
    assertThat(holders.get(0).name()).startsWith("Prepared XA branch");
    assertThat(numbersOf(holders.get(0))).isEqualTo(range(0, 3));
    assertThat(numbersOf(holders.get(1))).isEqualTo(range(3, 103));
    assertThat(admin().holders(Q, holders.get(1).id(), 2))
        .map(AdminInspectionTest::numbersOf)
        .containsExactly(range(3, 5));

    String position = holders.get(1).messages().get(50).position();
    assertThat(admin().findHeld(Q, position).properties()).containsEntry(NUMBER, "53");
    large.commit();
    assertRefused(NOT_FOUND, "in flight", () -> admin().findHeld(Q, position));
    assertThat(drain("q")).isEqualTo(range(103, 120));
  }

  @Test
  void deadLettersAreGroupedByOriginAndReason() throws JMSException {
    start("maxDeliveries=1");
    Session session = transacted();
    var subscriber = session.createSharedDurableConsumer(session.createTopic("news"), "audit");
    send(session, session.createProducer(session.createTopic("news")), 0, 2);
    send(session, "q", 2, 5);
    session.commit();
    take(subscriber, 2);
    take(consumer(session, "q"), 3);
    session.rollback();
    send(session(), "DLQ", 5, 6);

    assertThat(admin().failureQueues().queues())
        .extracting(QueueInfo::name, QueueInfo::deadLetterQueue)
        .containsExactly(tuple("DLQ", true));
    List<DeadLetterGroup> groups = admin().deadLetters(DLQ, "").groups();
    assertThat(groups)
        .extracting(
            DeadLetterGroup::queue,
            DeadLetterGroup::destination,
            DeadLetterGroup::subscription,
            group -> browseAll(DLQ, group.selector(), 9))
        .containsExactly(
            tuple("q", "", "", range(2, 5)),
            tuple("", "news", "audit", range(0, 2)),
            tuple("", "", "", range(5, 6)));
    assertThat(groups.get(0).reason()).contains("maxDeliveries=1");
  }

  @Test
  void pagesOfGroupsCountEachLetterOnceAndEachSelectorFindsItsOwn() throws JMSException {
    start("");
    var random = new Random(18);
    List<String> endings = List.of("", "'", "100%_!", "😀".repeat(1100), "%_!'".repeat(600));
    fill(
        "DLQ",
        300,
        (message, number) ->
            message.setStringProperty(
                REASON, random.nextInt(30) + endings.get(random.nextInt(endings.size()))));

    Map<String, Long> counts = new HashMap<>();
    int pages = 0;
    String from = "";
    do {
      DeadLetterPage page = admin().deadLetters(DLQ, from);
      assertThat(page.groups()).hasSizeLessThanOrEqualTo(100);
      page.groups().forEach(group -> counts.merge(group.selector(), group.messages(), Long::sum));
      from = page.next();
      pages++;
    } while (!from.isEmpty());

    assertThat(pages).isGreaterThan(1);
    counts.forEach(
        (selector, count) ->
            assertThat(admin().purge(DLQ, Selection.matching(selector)).messages())
                .as(selector)
                .isEqualTo(count));
    assertThat(depth("DLQ")).isZero();
  }

  private static Draft draft(Map<String, String> properties, Map<String, String> types) {
    return new Draft("q ", false, "hello", true, 7, "c1", properties, types);
  }

  @Test
  void anOperatorsMessageIsLikeAClientsAndKeepsItsPropertyTypes() throws JMSException {
    start("");
    Map<String, String> types = Map.of(NUMBER, "int", "rush", "boolean", "sum", "double");
    Sent sent =
        admin().send(draft(Map.of(NUMBER, " 5", "rush", "TRUE", "sum", "1.5", "code", "5"), types));
    assertThat(sent).isEqualTo(new Sent(sent.messageId(), "q", true));
    restart();

    assertThat(admin().find(Q, Selection.ALL).propertyTypes())
        .containsAllEntriesOf(types)
        .containsEntry("code", "string");
    Message message =
        consumer(session(), "q", "n = 5 AND rush AND sum > 1 AND code = '5'").receiveNoWait();
    assertThat(
            List.of(
                message.getJMSMessageID(),
                message.getBody(String.class),
                message.getJMSCorrelationID(),
                message.getJMSPriority()))
        .containsExactly(sent.messageId(), "hello", "c1", 7);
  }

  @Test
  void aDraftWithAMistakeIsRefusedAndCreatesNothing() {
    start("");
    assertRefused(
        BAD_REQUEST,
        "cannot be '1.5'",
        () -> admin().send(draft(Map.of("n", "1.5"), Map.of("n", "int"))));
    assertRefused(
        BAD_REQUEST,
        "cannot be 'yes'",
        () -> admin().send(draft(Map.of("n", "yes"), Map.of("n", "boolean"))));
    assertRefused(
        BAD_REQUEST,
        "type 'date'",
        () -> admin().send(draft(Map.of("n", "1"), Map.of("n", "date"))));
    assertRefused(BAD_REQUEST, "no value", () -> admin().send(draft(Map.of(), Map.of("n", "int"))));
    assertRefused(
        BAD_REQUEST, "needs a name", () -> admin().send(draft(Map.of("", "1"), Map.of())));
    assertThat(admin().totals().queues()).isZero();
  }
}
