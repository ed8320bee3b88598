package io.spillway.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.spillway.platform.DiskFile;
import io.spillway.platform.NewerFormatException;
import io.spillway.platform.Platform;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JournalTest {
  private static final int SEGMENT_SIZE = 16 << 10;

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5})
  void recordsComeBackInOrderThroughRollsDiscardsAndReopening(long seed) {
    var random = new Random(seed);
    NavigableMap<Long, byte[]> expected = new TreeMap<>();
    for (int life = 0; life < 4; life++) {
      try (Journal journal = open()) {
        for (int i = 0; i < 100; i++) {
          List<Bytes> records =
              Stream.generate(() -> randomRecord(random)).limit(1 + random.nextInt(3)).toList();
          long position = journal.append(records);
          for (Bytes record : records) {
            expected.put(position, record.value());
            position = Position.after(position, record.size());
          }
          if (random.nextInt(3) == 0) {
            journal.sync(position);
          }
          if (random.nextInt(40) == 0) {
            journal.discardBefore(Position.segment(journal.end()) - 1);
            expected.headMap(journal.start()).clear();
          }
        }
        assertHolds(journal, expected);
        journal.sync(journal.end());
      }
    }
  }

  private static Bytes randomRecord(Random random) {
    byte[] value = new byte[1 + random.nextInt(random.nextInt(50) == 0 ? 3 * SEGMENT_SIZE : 600)];
    random.nextBytes(value);
    return new Bytes(value);
  }

  private static void assertHolds(Journal journal, NavigableMap<Long, byte[]> expected) {
    JournalReader reader = journal.readFrom(journal.start());
    expected.forEach(
        (position, value) -> {
          JournalRecord record = reader.next();
          assertThat(record.position()).isEqualTo(position);
          assertThat(Bytes.copyOf(record.payload())).isEqualTo(value);
          JournalSlice span = journal.read(position, Position.after(position, value.length));
          assertThat(Bytes.copyOf(span.record(position))).isEqualTo(value);
        });
    assertThat(reader.next()).isNull();
  }

  @Test
  void aTornAppendIsCutOffWholeWhereverItIsTorn() throws IOException {
    long start;
    long end;
    try (Journal journal = open()) {
      start = write(journal, "kept");
      write(journal, "first half", "second half");
      end = journal.end();
    }
    byte[] whole = Files.readAllBytes(segment(1));
    for (long cut = Position.after(start, 4); cut < end; cut++) {
      Files.write(segment(1), Arrays.copyOf(whole, (int) Position.offset(cut)));
      try (Journal journal = open()) {
        write(journal, "next");
        assertThat(texts(journal)).containsExactly("kept", "next");
      }
    }
  }

  @Test
  void aValidRecordBeyondATearDoesNotComeBackLater() throws IOException {
    long torn;
    try (Journal journal = open()) {
      torn = journal.append(List.of(Bytes.of("torn")));
      write(journal, "ghost");
    }
    flip(torn);
    try (Journal journal = open()) {
      assertThat(texts(journal)).isEmpty();
      write(journal, "anew");
    }
    try (Journal journal = open()) {
      assertThat(texts(journal)).containsExactly("anew");
    }
  }

  @Test
  void damageBelowASyncedPositionIsReportedAndChangesNothing() throws IOException {
    long damaged;
    try (Journal journal = open()) {
      damaged = write(journal, "old");
      write(journal, "new");
    }
    flip(damaged);
    byte[] before = Files.readAllBytes(segment(1));

    assertThatThrownBy(this::open)
        .isInstanceOf(JournalCorruptException.class)
        .hasMessageContaining(segment(1) + " at offset " + Position.offset(damaged));
    assertThat(segment(1)).hasBinaryContent(before);
  }

  @Test
  void afterAnOrderlyCloseEvenTheLastRecordCannotBeTorn() throws IOException {
    long last;
    try (Journal journal = open()) {
      last = write(journal, "last");
      journal.seal();
    }
    flip(last);

    assertThatThrownBy(this::open).isInstanceOf(JournalCorruptException.class);
  }

  @Test
  void aMissingOldestSegmentIsReported() throws IOException {
    try (Journal journal = open()) {
      while (Position.segment(journal.end()) < 3) {
        write(journal, "x".repeat(4000));
      }
    }
    Files.delete(segment(1));

    assertThatThrownBy(this::open)
        .isInstanceOf(JournalCorruptException.class)
        .hasMessageContaining(segment(1).toString())
        .hasMessageContaining("missing");
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 0, 2})
  void aHeaderThatNamesAnImpossibleOldestSegmentIsReportedAndDeletesNothing(int oldest) {
    long storeId;
    try (Journal journal = open()) {
      write(journal, "kept");
      storeId = journal.storeId();
    }
    try (DiskFile file = Platform.system().disk().open(segment(1))) {
      new SegmentHeader(storeId, 1, 0, oldest).writeTo(file);
    }

    assertThatThrownBy(this::open)
        .isInstanceOf(JournalCorruptException.class)
        .hasMessageContaining("starts at segment " + oldest);
    assertThat(segment(1)).exists();
  }

  @Test
  void aBatchThatNamesAnImpossibleOldestSegmentIsNotBelieved() {
    try (Journal journal = open();
        DiskFile file = Platform.system().disk().open(segment(1))) {
      write(journal, "kept");
      ByteBuffer batch = ByteBuffer.allocate(Frames.BATCH_HEADER_BYTES);
      new Frames(journal.storeId()).putBatchHeader(batch, journal.end(), journal.end(), 2);
      file.write(Position.offset(journal.end()), batch.array(), 0, batch.capacity());
    }

    try (Journal journal = open()) {
      assertThat(journal.readFrom(journal.start()).next()).isNotNull();
    }
  }

  @Test
  void aNewerFormatIsRefused() throws IOException {
    open().close();
    byte[] bytes = Files.readAllBytes(segment(1));
    Files.write(segment(1), ByteBuffer.wrap(bytes).putInt(8, 5).array());

    assertThatThrownBy(this::open)
        .isInstanceOf(NewerFormatException.class)
        .hasMessageContaining("version 5");
  }

  @Test
  void manySmallSyncsMoveTheLogToAFileOfRealZeros() throws IOException {
    int size = 4 << 20;
    try (Journal journal =
        Journal.open(Platform.system(), new Journal.Options(directory, size, true))) {
      await()
          .atMost(Duration.ofMinutes(2))
          .pollDelay(Duration.ZERO)
          .pollInterval(Duration.ofMillis(1))
          .until(() -> Position.segment(write(journal, "small")) == 2);
      assertThat(Files.size(segment(1))).isLessThan(size / 2);
      assertThat(segment(2)).hasSize(size);
    }
  }

  @Test
  void anInterruptedThreadWritesAndReadsAndKeepsItsFlag() {
    Thread.currentThread().interrupt();
    try (Journal journal = open()) {
      write(journal, "one");
      assertThat(texts(journal)).containsExactly("one");
      journal.seal();
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  private Journal open() {
    return Journal.open(Platform.system(), new Journal.Options(directory, SEGMENT_SIZE, true));
  }

  private static long write(Journal journal, String... texts) {
    long position = journal.append(Arrays.stream(texts).map(Bytes::of).toList());
    journal.sync(journal.end());
    return position;
  }

  private static List<String> texts(Journal journal) {
    List<String> texts = new ArrayList<>();
    JournalReader reader = journal.readFrom(journal.start());
    for (JournalRecord record = reader.next(); record != null; record = reader.next()) {
      texts.add(StandardCharsets.UTF_8.decode(record.payload()).toString());
    }
    return texts;
  }

  private Path segment(int number) {
    return directory.resolve("%010d.log".formatted(number));
  }

  private void flip(long record) throws IOException {
    Path file = segment(Position.segment(record));
    byte[] bytes = Files.readAllBytes(file);
    bytes[(int) Position.offset(record) + Frames.PREFIX_BYTES] ^= 1;
    Files.write(file, bytes);
  }

  /** A payload whose bytes after the first few are a tail. */
  private record Tailed(byte[] value, int headBytes) implements Payload {
    @Override
    public int size() {
      return value.length;
    }

    @Override
    public void writeTo(ByteBuffer out) {
      out.put(value);
    }

    @Override
    public void writeHeadTo(ByteBuffer out) {
      out.put(value, 0, headBytes);
    }

    @Override
    public List<ByteBuffer> tail() {
      return List.of(ByteBuffer.wrap(value, headBytes, value.length - headBytes));
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void recordsWithTailsAreStoredAsAnyOtherAndLongOnesComeBackInPieces(long seed) {
    var random = new Random(seed);
    NavigableMap<Long, byte[]> expected = new TreeMap<>();
    try (Journal journal = open()) {
      for (int i = 0; i < 30; i++) {
        List<Tailed> records = new ArrayList<>();
        for (int count = 1 + random.nextInt(3); count > 0; count--) {
          int edge =
              random.nextInt(8) == 0 ? (1 + random.nextInt(2)) * JournalRecord.PIECE_BYTES : 9;
          byte[] value = new byte[edge - 8 + random.nextInt(17)];
          random.nextBytes(value);
          records.add(new Tailed(value, random.nextInt(Math.min(20, value.length + 1))));
        }
        long position = journal.append(records);
        for (Tailed record : records) {
          expected.put(position, record.value());
          position = Position.after(position, record.size());
        }
      }
      journal.sync(journal.end());
    }

    try (Journal journal = open()) {
      assertHolds(journal, expected);
      expected.forEach(
          (position, value) -> {
            JournalRecord record =
                journal.readRecord(position, Position.after(position, value.length));
            assertThat(record.pieces())
                .allMatch(piece -> piece.capacity() <= JournalRecord.PIECE_BYTES);
            assertThat(Bytes.copyOf(record.payload())).isEqualTo(value);
          });
    }
  }
}
