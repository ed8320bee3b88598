package io.spillway.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.config.Settings;
import io.spillway.link.AssignedConsumer;
import io.spillway.link.AssignedConsumer.Assignment;
import io.spillway.link.AssignedConsumer.Ids;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.HeapAccount;
import io.spillway.link.HostLink;
import io.spillway.link.HostSession;
import io.spillway.link.Seen;
import io.spillway.link.SendSequence;
import io.spillway.link.SessionLink;
import io.spillway.link.SessionLink.Acknowledgement;
import io.spillway.message.Address;
import io.spillway.message.Body;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import io.spillway.platform.Platform;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The broker interface as a protocol uses it that settles messages by id. */
class AssignedConsumerTest {
  private static final Address QUEUE = Address.queue("q");

  @TempDir Path directory;
  private Broker broker;
  private HostLink link;
  private HostSession session;

  @BeforeEach
  void open() {
    Settings settings =
        Settings.none().with("dataDir", directory.toString()).with("journalFileSize", "1MB");
    broker = Broker.open(Platform.system(), settings.broker("test"));
    link = broker.connectAs(null, failure -> {});
    session = link.openSession(SessionLink.Mode.DIRECT);
  }

  @AfterEach
  void close() {
    broker.close();
  }

  private static EncodedMessage message(String text) {
    return new MessageBuilder(QUEUE).persistent(true).body(Body.text(text)).build();
  }

  private AssignedConsumer consumer() {
    return session.openAssignedConsumer(
        ConsumerSpec.of(QUEUE, null, false), () -> {}, HeapAccount.UNLIMITED);
  }

  private static List<Assignment> takeAll(AssignedConsumer consumer) {
    return Stream.generate(() -> consumer.next(false, bytes -> true))
        .takeWhile(next -> next != null)
        .toList();
  }

  private static List<String> describe(List<Assignment> assignments) {
    return assignments.stream()
        .map(Assignment::delivery)
        .map(each -> each.message().textBody() + each.deliveryCount())
        .toList();
  }

  @Test
  void eachMessageIsSettledInItsOwnWay() {
    for (String text : List.of("a", "b", "c", "d", "e", "f")) {
      session.send(QUEUE, message(text)).await();
    }
    AssignedConsumer consumer = consumer();
    List<Ids> ids = takeAll(consumer).stream().map(each -> Ids.of(each.id())).toList();
    consumer.reject(ids.get(5), "No.");
    consumer.accept(ids.get(0));
    consumer.flushAccepted(Acknowledgement.EXPLICIT).await();
    consumer.release(ids.get(1), Seen.NO);
    consumer.release(ids.get(2), Seen.YES);
    consumer.releaseAfter(ids.get(3), Duration.ofHours(1));
    HostSession transaction = link.openTransaction();
    consumer.accept(ids.get(4), transaction);
    assertThat(consumer.count(Ids.ALL)).isZero();
    transaction.rollback();

    assertThat(consumer.count(ids.get(4))).isEqualTo(1);
    assertThat(describe(takeAll(consumer))).containsExactly("b1", "c2");
    assertThat(broker.statistics("q").depth()).isEqualTo(4);
    assertThat(broker.statistics("DLQ").depth()).isEqualTo(1);

    consumer.accept(ids.get(4), transaction);
    consumer.close();
    transaction.rollback();
    assertThat(describe(takeAll(consumer()))).containsExactly("b1", "c2", "e2");
  }

  @Test
  void aSequenceDropsWhatItHasHadAndNeverReportsARefusedSendAsDone() {
    SendSequence sequence = link.openSequence("p");
    for (long number : List.of(3, 4, 1, 2, 3)) {
      sequence.send(session, QUEUE, message("m"), number).await();
    }
    assertThat(broker.statistics("q").depth()).isEqualTo(4);
    Address gone = Address.temporary(Address.Kind.TEMPORARY_QUEUE, "gone");
    assertThatThrownBy(() -> sequence.send(session, gone, message("m"), 5))
        .hasMessageContaining("has been deleted");
    sequence.send(session, QUEUE, message("m"), 6).await();
    close();
    open();

    SendSequence resumed = link.openSequence("p");
    assertThatThrownBy(() -> resumed.send(session, gone, message("m"), 5))
        .hasMessageContaining("may or may not");
    resumed.send(session, QUEUE, message("m"), 6).await();
    resumed.send(session, QUEUE, message("m"), 7).await();
    assertThat(broker.statistics("q").depth()).isEqualTo(6);
  }
}
