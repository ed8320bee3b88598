package io.spillway.store;

import static io.spillway.store.TestStore.QUEUE;
import static io.spillway.store.TestStore.add;
import static io.spillway.store.TestStore.addIn;
import static io.spillway.store.TestStore.key;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.index.Index;
import io.spillway.journal.JournalRecord;
import io.spillway.message.Address;
import io.spillway.message.Body;
import io.spillway.message.BodyPointer;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.command.CommitCommand;
import io.spillway.store.command.HoldMessageCommand;
import io.spillway.store.command.HorizonCommand;
import io.spillway.store.command.RemoveMessageCommand;
import io.spillway.store.command.ReturnMessageCommand;
import io.spillway.store.command.Target;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SegmentReclaimerTest {
  private TestStore fixture;

  @BeforeEach
  void open(@TempDir Path directory) {
    fixture = new TestStore(directory);
  }

  @AfterEach
  void close() {
    fixture.close();
  }

  private long nextSequence = 1000;

  /** Fills about six segments with messages that are removed at once. */
  private void writeGarbage() {
    for (int i = 0; i < 6 * TestStore.SEGMENT_BYTES / 1000; i++) {
      long sequence = nextSequence++;
      fixture
          .store()
          .submit(List.of(add(sequence), new RemoveMessageCommand(QUEUE, key(sequence))));
    }
    fixture.store().await(fixture.store().end());
  }

  private void reclaimTheFirstSegment() {
    Path first = fixture.segments().get(0);
    writeGarbage();
    fixture.maintain();
    assertThat(first).doesNotExist();
  }

  private void rebuildIndex() {
    fixture.close();
    Index.delete(fixture.platform.disk(), fixture.options.indexDirectory());
    fixture.open();
    assertThat(fixture.store().recovery().rebuiltIndex()).isTrue();
  }

  @Test
  void liveDataIsLeftWhereItIs() {
    for (long sequence = 10; sequence < 400; sequence++) {
      fixture.store().submit(List.of(add(sequence)));
    }
    long end = fixture.store().end();
    fixture.maintain();

    assertThat(fixture.store().end()).isEqualTo(end);
    assertThat(fixture.contents()).hasSize(390);
  }

  @Test
  void aCopyKeepsTheOrderAndDeliveryStateOfAMessage() {
    fixture.commit(add(10), add(11), new HorizonCommand(QUEUE, 11));
    fixture.commit(
        new ReturnMessageCommand(QUEUE, key(10), 2, 5000),
        new HoldMessageCommand(7, QUEUE, key(11)));
    fixture.commit(add(12));

    reclaimTheFirstSegment();
    rebuildIndex();

    assertThat(fixture.contents()).containsExactly(10L, 11L, 12L);
    assertThat(fixture.entry(10).deliveries()).isEqualTo(2);
    assertThat(fixture.entry(10).notBefore()).isEqualTo(5000);
    assertThat(fixture.entry(11).heldBy()).isEqualTo(7);
    assertThat(fixture.store().queues().get(0).horizon()).isEqualTo(11);
  }

  @Test
  void anEntryFromBeforeTheCopyStillFindsItsMessage() {
    fixture.commit(add(10));
    var stale = fixture.entry(10);

    reclaimTheFirstSegment();

    assertThat(fixture.entry(10).location()).isGreaterThan(stale.location());
    assertThat(fixture.store().read(QUEUE, List.of(stale)).get(0).correlationId()).isEqualTo("10");
  }

  @Test
  void anOpenTransactionCanCommitAfterItsMessagesWereCopied() {
    fixture.commit(addIn(5, 0), addIn(5, 1));

    reclaimTheFirstSegment();
    assertThat(fixture.contents()).isEmpty();
    fixture.commit(new CommitCommand(5, 9000, 2));
    rebuildIndex();

    assertThat(fixture.contents()).containsExactly(0L, 1L);
  }

  @Test
  void aCommittedMessageKeepsItsKeyOnceTheCommitRecordIsGone() {
    fixture.commit(addIn(5, 0), new CommitCommand(5, 100, 1));
    fixture.store().mergeCommitted(5, QUEUE, 10);

    reclaimTheFirstSegment();
    rebuildIndex();

    assertThat(fixture.contents()).containsExactly(0L);
    assertThat(fixture.store().entry(QUEUE, key(100))).isPresent();
  }

  @Test
  void sendersReclaimWhenTheWorkerNeverRuns() {
    fixture.commit(add(10));
    for (int i = 0; i < 5; i++) {
      writeGarbage();
    }

    assertThat(fixture.segments()).hasSizeLessThan(8);
    assertThat(fixture.contents()).containsExactly(10L);
  }

  @ParameterizedTest
  @ValueSource(ints = {-200, -120, -60, 0, 1, 700_001})
  void aLongMessageIsCopiedInPiecesAndReadBackWhole(int beyondOnePiece) {
    byte[] body = new byte[JournalRecord.PIECE_BYTES + beyondOnePiece];
    new Random(beyondOnePiece).nextBytes(body);
    EncodedMessage message = new MessageBuilder(Address.queue("q")).body(Body.bytes(body)).build();
    fixture.commit(new AddMessageCommand(key(10), 0, List.of(new Target(QUEUE, 0, 0)), message));
    long location = fixture.entry(10).location();

    for (int i = 0; i < 5; i++) {
      writeGarbage();
    }
    fixture.maintain();
    assertThat(fixture.entry(10).location()).isGreaterThan(location);
    rebuildIndex();

    assertThat(fixture.entry(10).size()).isEqualTo(message.size());
    assertThat(fixture.store().read(QUEUE, List.of(fixture.entry(10))).get(0).bytes())
        .isEqualTo(message.bytes());
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 12, 24, 25, JournalRecord.PIECE_BYTES + 12, 700_001})
  void aBodyPointerBehindLongPropertiesSurvivesACopyAndAReplay(int beyondOnePiece) {
    var pointer = new BodyPointer(new UUID(0x0102030405060708L, 0x1112131415161718L), 600_000);
    int length = JournalRecord.PIECE_BYTES + beyondOnePiece;
    AddMessageCommand add =
        addWithProperty(2 * length - addWithProperty(length, pointer).size(), pointer);
    assertThat(add.size()).isEqualTo(length);
    fixture.commit(add);
    long location = fixture.entry(10).location();

    for (int i = 0; i < 5; i++) {
      writeGarbage();
    }
    fixture.maintain();
    assertThat(fixture.entry(10).location()).isGreaterThan(location);
    assertThat(fixture.entry(10).body()).isEqualTo(pointer);
    rebuildIndex();
    assertThat(fixture.entry(10).body()).isEqualTo(pointer);
  }

  private static AddMessageCommand addWithProperty(int length, BodyPointer pointer) {
    EncodedMessage message =
        new MessageBuilder(Address.queue("q"))
            .properties(Map.of("long", "x".repeat(length)))
            .body(Body.bytes(new byte[1]))
            .build()
            .withBodyPointer(pointer);
    return new AddMessageCommand(key(10), 0, List.of(new Target(QUEUE, 0, 0)), message);
  }
}
