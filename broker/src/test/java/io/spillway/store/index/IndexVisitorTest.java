package io.spillway.store.index;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.index.Index;
import io.spillway.journal.Position;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import io.spillway.platform.Platform;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.command.Command;
import io.spillway.store.command.CommitCommand;
import io.spillway.store.command.DefineCommand;
import io.spillway.store.command.DeleteCommand;
import io.spillway.store.command.HoldMessageCommand;
import io.spillway.store.command.RemoveMessageCommand;
import io.spillway.store.command.ReturnMessageCommand;
import io.spillway.store.command.RollbackCommand;
import io.spillway.store.command.Target;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IndexVisitorTest {
  private static final long QUEUE = 1;
  private static final long OTHER_QUEUE = 2;
  private static final long TRANSACTION = 3;
  private static final EncodedMessage MESSAGE = new MessageBuilder(Address.queue("q")).build();

  private Index pages;
  private Catalogue catalogue;
  private IndexVisitor visitor;
  private long end = Position.of(1, 64);

  @BeforeEach
  void defineTwoQueues(@TempDir Path directory) {
    pages = Index.open(Platform.system().disk(), directory, Index.Safety.DOUBLE_WRITE, 64);
    catalogue = new Catalogue(pages);
    visitor = new IndexVisitor(catalogue, 0);
    apply(define(QUEUE), define(OTHER_QUEUE));
  }

  @AfterEach
  void close() {
    pages.close();
  }

  @Test
  void aMessageThatIsRemovedWhilePendingNeverTouchesAPage() {
    long live = catalogue.usage().liveBytes();
    for (long key = 10; key < 5000; key++) {
      apply(add(key));
      apply(new RemoveMessageCommand(QUEUE, key));
    }
    catalogue.flushPending();

    assertThat(pages.dirtyPages()).isZero();
    assertThat(catalogue.usage().liveBytes()).isEqualTo(live);
  }

  @Test
  void aBacklogMovesIntoPagesWithoutBeingAsked() {
    for (long key = 10; key < 5000; key++) {
      apply(add(key));
    }

    assertThat(pages.dirtyPages()).isPositive();
  }

  @Test
  void entriesComeByPriorityAndThenBySequence() {
    apply(add(MessageKey.of(0, 10)), add(MessageKey.of(9, 12)), add(MessageKey.of(9, 11)));

    assertThat(keys(QUEUE))
        .containsExactly(MessageKey.of(9, 11), MessageKey.of(9, 12), MessageKey.of(0, 10));
    assertThat(visitor.lastNumber()).isEqualTo(12);
  }

  @Test
  void aSharedRecordIsLiveUntilItsLastQueueRemovesIt() {
    long live = catalogue.usage().liveBytes();
    apply(
        new AddMessageCommand(
            10, 0, List.of(new Target(QUEUE, 0, 0), new Target(OTHER_QUEUE, 0, 0)), MESSAGE));

    apply(new RemoveMessageCommand(QUEUE, 10));
    assertThat(keys(OTHER_QUEUE)).containsExactly(10L);
    assertThat(catalogue.usage().liveBytes()).isGreaterThan(live);

    apply(new RemoveMessageCommand(OTHER_QUEUE, 10));
    assertThat(keys(OTHER_QUEUE)).isEmpty();
    assertThat(catalogue.usage().liveBytes()).isEqualTo(live);
  }

  @Test
  void aDelayedReturnHasATimerUntilTheMessageIsRemoved() {
    QueueIndex queue = catalogue.queue(QUEUE);
    apply(add(10), new ReturnMessageCommand(QUEUE, 10, 1, 500));

    assertThat(queue.timers(Timer.Kind.DUE, Timer.FIRST, 9)).containsExactly(new Timer(500, 10));
    assertThat(queue.delayedAfter(499).count()).isOne();
    assertThat(queue.delayedAfter(500).count()).isZero();

    apply(new RemoveMessageCommand(QUEUE, 10));
    assertThat(queue.timers(Timer.Kind.DUE, Timer.FIRST, 9)).isEmpty();
  }

  @Test
  void aCommitAddsWhatWasSentAndRemovesWhatWasHeld() {
    sendOneAndHoldAnother();
    apply(new CommitCommand(TRANSACTION, 100, 1));
    cleanUp();

    assertThat(keys(QUEUE)).containsExactly(100L);
    assertThat(catalogue.transactions()).isEmpty();
  }

  @Test
  void aRollbackDropsWhatWasSentAndReleasesWhatWasHeld() {
    sendOneAndHoldAnother();
    apply(new RollbackCommand(TRANSACTION));
    cleanUp();

    assertThat(keys(QUEUE)).containsExactly(10L);
    assertThat(catalogue.queue(QUEUE).find(10).isDue(0)).isTrue();
    assertThat(catalogue.usage().entries()).isOne();
  }

  @Test
  void aReplayKeepsMessagesThatComeBeforeTheirQueuesDefinition() {
    apply(new AddMessageCommand(10, 0, List.of(new Target(7, 0, 0), new Target(8, 0, 0)), MESSAGE));
    apply(define(7));
    visitor.endReplay();

    assertThat(keys(7)).containsExactly(10L);
    assertThat(catalogue.queue(8)).isNull();
  }

  @Test
  void aDeletedQueueTakesNoMessagesAndFreesItsBytes() {
    visitor.endReplay();
    apply(add(10), new DeleteCommand(QUEUE), new DeleteCommand(OTHER_QUEUE), add(11));
    cleanUp();

    assertThat(catalogue.queues()).isEmpty();
    assertThat(catalogue.usage().liveBytes()).isZero();
    assertThat(catalogue.usage().entries()).isZero();
  }

  @Test
  void randomChangesGiveTheSameEntriesWheneverTheyAreFlushed() {
    var random = new Random(1);
    var deliveries = new TreeMap<Long, Integer>();
    for (int step = 1; step < 5000; step++) {
      long key = 10 + random.nextInt(200);
      if (deliveries.putIfAbsent(key, 0) == null) {
        apply(add(key));
      } else if (random.nextBoolean()) {
        deliveries.remove(key);
        apply(new RemoveMessageCommand(QUEUE, key));
      } else {
        deliveries.put(key, step);
        apply(new ReturnMessageCommand(QUEUE, key, step, 0));
      }
      if (random.nextInt(50) == 0) {
        assertThat(entries(QUEUE))
            .extracting(IndexEntry::deliveries)
            .containsExactlyElementsOf(deliveries.values());
      }
    }
    assertThat(keys(QUEUE)).containsExactlyElementsOf(deliveries.keySet());
    assertThat(catalogue.queue(QUEUE).bytes()).isEqualTo((long) deliveries.size() * MESSAGE.size());
  }

  private void sendOneAndHoldAnother() {
    apply(add(10), new HoldMessageCommand(TRANSACTION, QUEUE, 10));
    apply(new AddMessageCommand(0, TRANSACTION, List.of(new Target(QUEUE, 0, 0)), MESSAGE));
    assertThat(entries(QUEUE)).extracting(IndexEntry::heldBy).containsExactly(TRANSACTION);
  }

  private void cleanUp() {
    var cleaner = new IndexCleaner(catalogue);
    for (int steps = 0; cleaner.step(true); steps++) {
      assertThat(steps).isLessThan(100);
    }
    catalogue.flushPending();
  }

  private void apply(Command... commands) {
    long start = end;
    for (Command command : commands) {
      end = Position.after(end, command.size());
    }
    visitor.applyAppend(List.of(commands), start, end);
  }

  private List<IndexEntry> entries(long queueId) {
    return catalogue.queue(queueId).entries(0, MessageKey.NONE, Integer.MAX_VALUE);
  }

  private List<Long> keys(long queueId) {
    return entries(queueId).stream().map(IndexEntry::key).toList();
  }

  private static Command define(long id) {
    return new DefineCommand(id, ByteBuffer.allocate(1));
  }

  private static Command add(long key) {
    return new AddMessageCommand(
        key, AddMessageCommand.NO_TRANSACTION, List.of(new Target(QUEUE, 0, 0)), MESSAGE);
  }
}
