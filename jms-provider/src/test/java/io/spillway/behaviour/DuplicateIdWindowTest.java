package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.platform.Platform;
import io.spillway.store.DiskLimits;
import io.spillway.store.MessageStore;
import io.spillway.store.StoreOptions;
import io.spillway.store.StoredQueue;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each destination has a window of duplicate ids of its own. */
class DuplicateIdWindowTest extends AdminFixture {
  private static void sendWithIds(Session session, String queue, int from, int to)
      throws JMSException {
    Setup withId = (message, number) -> message.setStringProperty("_AMQ_DUPL_ID", "id" + number);
    send(session, producer(session, queue), from, to, withId);
  }

  @Test
  void aBusyDestinationDoesNotPushOutTheIdsOfAQuietOne() throws JMSException {
    start("duplicateIdWindow=10");
    sendWithIds(session(), "payments", 0, 1);
    sendWithIds(session(), "clicks", 0, 100);
    sendWithIds(session(), "payments", 0, 1);
    idle();
    restart();
    sendWithIds(session(), "payments", 0, 1);
    sendWithIds(session(), "clicks", 90, 100);
    sendWithIds(session(), "clicks", 89, 90);

    assertThat(drain("payments")).containsExactly(0);
    assertThat(drain("clicks")).hasSize(101).endsWith(99, 89);
  }

  @ParameterizedTest
  @ValueSource(ints = {5, 10_000})
  void norDoesItWithinOneTransaction(int threshold) throws JMSException {
    start("duplicateIdWindow=10&largeTransactionMessages=" + threshold);
    Session session = transacted();
    sendWithIds(session, "payments", 0, 1);
    sendWithIds(session, "clicks", 0, 100);
    pass(2000);
    sendWithIds(session, "payments", 0, 1);
    session.commit();
    idle();
    restart();
    sendWithIds(session(), "payments", 0, 1);

    assertThat(drain("payments")).containsExactly(0);
  }

  @Test
  @Tag("in-process")
  void anIndexThatCannotBeWrittenIsBuiltAgainWithNoIdLost() throws Exception {
    start("memoryLimit=4MB");
    sendWithIds(session(), "payments", 0, 1);
    Session open = transacted();
    sendWithIds(open, "payments", 1, 2);
    // The index has not needed its directory yet, and now cannot make it.
    Path obstacle = Files.createFile(directory.resolve("spill/duplicate-ids"));
    Session clicks = transacted();
    assertThatThrownBy(() -> sendWithIds(clicks, "clicks", 0, 20_000))
        .hasMessageContaining("duplicate-ids");
    clicks.rollback();

    Files.delete(obstacle);
    sendWithIds(session(), "payments", 0, 1);
    open.commit();
    sendWithIds(session(), "payments", 0, 3);
    assertThat(drain("payments")).containsExactly(0, 1, 2);
  }

  @Test
  void idsThatHaveLeftTheirWindowLeaveTheDiskToo() throws JMSException {
    start("duplicateIdWindow=10");
    Session session = session();
    // Each id comes again just after it is forgotten, so nearly all of them are always in use.
    for (int round = 0; round < 30; round++) {
      sendWithIds(session, "q", 0, 11);
    }
    assertThat(drain("q")).hasSize(330);
    idle();
    broker.close();

    var options = StoreOptions.durable(directory, 256 << 10, 256);
    try (var store = MessageStore.open(Platform.system(), options, DiskLimits.NONE)) {
      assertThat(store.queues().stream().mapToLong(StoredQueue::count).sum()).isBetween(10L, 15L);
    }
  }

  @Test
  void anOptionOnAQueuesNameMakesNoOtherWindow() throws JMSException {
    start("");
    sendWithIds(session(), "q", 0, 1);
    sendWithIds(session(), "q?consumer.exclusive=true", 0, 2);

    assertThat(drain("q")).containsExactly(0, 1);
  }
}
