package io.spillway.journal;

import io.spillway.platform.Disk;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads a closed journal without changing it, and goes on past damage. It is what checking and
 * salvaging are built on.
 */
public final class JournalSurvey {
  private static final int MAX_REMAINS_BYTES = 4 << 20;

  /**
   * Damaged bytes often look like record lengths, and each costs a checksum to rule out. After this
   * many bytes, the search looks only for batch headers.
   */
  private static final long MAX_PROBED_BYTES = 256 << 20;

  /** Receives what a survey finds, in log order. */
  public interface Observer {
    /** Takes a sound record, whose payload is valid during this call. */
    void record(ByteBuffer payload, boolean endsAppend);

    void damage(Damage damage);

    void progress(long segmentsDone, long segments);
  }

  /**
   * Bytes that had been synced and cannot be trusted.
   *
   * @param remains what look like the payloads of the records that were there, which may be wrong
   */
  public record Damage(
      Path file, long offset, long length, String what, List<ByteBuffer> remains) {}

  /** What a segment's batch headers record, regardless of any damage between them. */
  private record HeaderSummary(long synced, int oldestSegment) {}

  private final SegmentFiles files;
  private final Observer observer;
  private final Map<Integer, SegmentHeader> headers = new HashMap<>();
  private final List<Integer> numbers;
  private final Frames frames;
  private long probedBytes;

  private JournalSurvey(SegmentFiles files, Observer observer) {
    this.files = files;
    this.observer = observer;
    this.numbers = files.list();
    Map<Long, Integer> votes = new HashMap<>();
    for (int number : numbers) {
      try {
        headers.put(number, files.header(number));
        votes.merge(files.header(number).storeId(), 2, Integer::sum);
      } catch (JournalCorruptException e) {
        ByteBuffer header = read(Position.of(number, 0), SegmentHeader.BYTES);
        votes.merge(header.clear().getLong(SegmentHeader.STORE_ID_OFFSET), 1, Integer::sum);
      }
    }
    var winner = votes.entrySet().stream().max(Map.Entry.comparingByValue());
    this.frames = new Frames(winner.map(Map.Entry::getKey).orElse(0L));
    headers.values().removeIf(header -> header.storeId() != frames.storeId());
  }

  /** Surveys the journal in a directory. A torn tail is not damage, and is passed over. */
  public static void run(Disk disk, Path directory, Observer observer) {
    try (var files = new SegmentFiles(disk, directory)) {
      new JournalSurvey(files, observer).run();
    }
  }

  private void run() {
    if (numbers.isEmpty()) {
      return;
    }
    int oldest = summarizeHeaders(numbers.get(numbers.size() - 1)).oldestSegment();
    int expected = oldest > 0 ? oldest : numbers.get(0);
    for (int i = 0; i < numbers.size(); i++) {
      int number = numbers.get(i);
      if (number > expected) {
        int others = number - expected - 1;
        String what = "it is missing" + (others > 0 ? ", and so are the next " + others : "");
        report(Position.of(expected, 0), 0, what, List.of());
      }
      if (number >= expected) {
        survey(number);
        expected = number + 1;
      }
      observer.progress(i + 1L, numbers.size());
    }
  }

  private HeaderSummary summarizeHeaders(int segment) {
    SegmentHeader header = headers.get(segment);
    long synced = 0;
    int oldest = header == null ? 0 : header.oldestSegment();
    for (FrameScanner scanner = scan(segment, files.endOfFile(segment));
        scanner.seekBatchHeader();
        scanner.skipFrame()) {
      synced = Math.max(synced, Frames.syncedPosition(scanner.payload()));
      oldest = Math.max(oldest, Frames.oldestSegment(scanner.payload()));
    }
    return new HeaderSummary(synced, oldest);
  }

  private void survey(int segment) {
    if (!headers.containsKey(segment)) {
      String what = "its header is damaged, or is another store's";
      report(Position.of(segment, 0), SegmentHeader.BYTES, what, List.of());
    }
    SegmentHeader next = headers.get(segment + 1);
    boolean endIsKnown = next != null && Position.segment(next.previousEnd()) == segment;
    long synced =
        next != null && endIsKnown ? next.previousEnd() : summarizeHeaders(segment).synced();
    // As in JournalTail, a last frame that has lost some of its padding is torn.
    long limit =
        endIsKnown
            ? Math.min(synced, files.endOfFile(segment))
            : files.endOfFile(segment) & -Frames.ALIGNMENT;
    FrameScanner scanner = scan(segment, limit);
    probedBytes = 0;
    while (true) {
      for (; scanner.atValidFrame(); scanner.skipFrame()) {
        if (!scanner.isBatchHeader()) {
          observer.record(scanner.payload(), !scanner.continues());
        }
      }
      long start = scanner.position();
      if (start >= synced) {
        return;
      }
      boolean found = seekValidFrame(scanner);
      long length = (found ? scanner.position() : synced) - start;
      String what = "records that had been synced fail their checksums";
      report(start, length, what, remainsAt(start, length));
      if (!found) {
        return;
      }
    }
  }

  private boolean seekValidFrame(FrameScanner scanner) {
    while (probedBytes < MAX_PROBED_BYTES && scanner.skipWord()) {
      probedBytes += scanner.plausibleLength();
      if (scanner.atValidFrame()) {
        return true;
      }
    }
    return scanner.seekBatchHeader();
  }

  private List<ByteBuffer> remainsAt(long start, long length) {
    ByteBuffer bytes = read(start, (int) Math.min(length, MAX_REMAINS_BYTES));
    List<ByteBuffer> remains = new ArrayList<>();
    for (int at = 0; at + Frames.PREFIX_BYTES < bytes.limit(); ) {
      int word = bytes.getInt(at);
      int size = Math.min(Frames.lengthOf(word), bytes.limit() - at - Frames.PREFIX_BYTES);
      if (size == 0) {
        break;
      }
      if (word != Frames.BATCH_MARK) {
        remains.add(bytes.slice(at + Frames.PREFIX_BYTES, size));
      }
      at += Frames.sizeOf(size);
    }
    return remains;
  }

  private ByteBuffer read(long position, int length) {
    byte[] bytes = new byte[length];
    return ByteBuffer.wrap(bytes, 0, files.read(position, bytes, length));
  }

  private FrameScanner scan(int segment, long limit) {
    return new FrameScanner(files, frames, Position.of(segment, SegmentHeader.BYTES), limit);
  }

  private void report(long position, long length, String what, List<ByteBuffer> remains) {
    Path file = files.path(Position.segment(position));
    observer.damage(new Damage(file, Position.offset(position), length, what, remains));
  }
}
