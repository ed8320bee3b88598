package io.spillway.journal;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import io.spillway.platform.Platform;
import io.spillway.platform.Scheduler;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * An append-only log. An append only fills a buffer, and {@link #sync} makes it durable.
 * Thread-safe.
 *
 * <p>A disk failure is thrown as an {@link UncheckedIOException}, and what a crash would then keep
 * is unknown. A failed write is retried by the next sync. After a failed sync the journal takes no
 * more writes.
 */
public final class Journal implements AutoCloseable {
  private static final int FIRST_SEGMENT = 1;
  private static final int WRITE_AHEAD_BYTES = 64 << 10;
  private static final int WRITE_BEHIND_BYTES = 512 << 10;

  /** The most that gathers in memory while the disk refuses writes. */
  private static final int MAX_STALLED_BYTES = 16 << 20;

  /** After this many small syncs in one segment, it pays to zero the next segment in advance. */
  private static final int SMALL_SYNCS_WORTH_A_SPARE = 64;

  private static final int SMALL_SYNC_BYTES = 512 << 10;

  /**
   * Where and how a log is kept.
   *
   * @param durable false for a log that is thrown away after a crash: nothing is synced, zeroed or
   *     recycled until it is closed
   */
  public record Options(Path directory, int segmentSize, boolean durable) {}

  private final Disk disk;
  private final Options options;
  private final SegmentFiles files;
  private final SpareFiles spares;
  private final DiscardedSegments discarded;
  private final Frames frames;
  private final AppendBuffer buffer;
  private final SegmentWriter writer;
  private final GroupCommit groupCommit;
  private final Scheduler.@Nullable Worker spareFiller;
  private final int firstUnsyncedSegment;
  private final ReadWriteLock retention = new ReentrantReadWriteLock();
  private int smallSyncs; // Owned by the group commit's leader.

  private Journal(
      Platform platform,
      Options options,
      SegmentFiles files,
      SpareFiles spares,
      long storeId,
      JournalTail tail) {
    this.disk = platform.disk();
    this.options = options;
    this.files = files;
    this.spares = spares;
    this.frames = new Frames(storeId);
    this.buffer = new AppendBuffer(frames, options.segmentSize(), tail.end());
    this.writer = new SegmentWriter(disk, options, files, spares, frames, buffer, tail);
    this.groupCommit = new GroupCommit(this::syncAll, tail.end());
    this.discarded = new DiscardedSegments(disk, options, files, spares, tail.oldestSegment());
    this.firstUnsyncedSegment = Position.segment(tail.end());
    this.spareFiller =
        options.durable()
            ? platform.scheduler().start("spillway-journal", this::prepareSpare)
            : null;
  }

  /**
   * Opens a log, creating it if the directory holds none, and cuts off a torn tail.
   *
   * @throws JournalCorruptException if synced bytes are damaged or a segment is missing
   * @throws NewerFormatException if a later release wrote it
   */
  public static Journal open(Platform platform, Options options) {
    Disk disk = platform.disk();
    var files = new SegmentFiles(disk, options.directory());
    var spares = new SpareFiles(disk, options.directory(), options.segmentSize());
    try {
      if (files.list().isEmpty()) {
        disk.createDirectories(options.directory());
        spares.deleteAll();
        long storeId = ThreadLocalRandom.current().nextLong();
        var header = new SegmentHeader(storeId, FIRST_SEGMENT, 0, FIRST_SEGMENT);
        SegmentWriter.begin(
            disk, spares.take(), files.path(FIRST_SEGMENT), header, options.durable());
      }
      List<Integer> segments = files.list();
      SegmentHeader last = files.header(segments.get(segments.size() - 1));
      JournalTail tail = JournalTail.find(files, last);
      requireAll(files, segments, tail.oldestSegment(), last.number());
      spares.deleteAll();
      if (options.durable()) {
        // A killed process may have left its last segment's name in the page cache only.
        disk.syncDirectory(options.directory());
      }
      var journal = new Journal(platform, options, files, spares, last.storeId(), tail);
      journal.writer.setVersion(Math.max(last.version(), SegmentHeader.VERSION));
      if (last.version() < SegmentHeader.VERSION) {
        // An older release must refuse the log before it meets a record that it would misread.
        journal.buffer.rollAfter(last.number());
      }
      segments.stream()
          .filter(number -> number < tail.oldestSegment())
          .forEach(number -> disk.delete(files.path(number)));
      return journal;
    } catch (RuntimeException e) {
      files.close();
      throw e;
    }
  }

  /** Throws {@link NewerFormatException} if a later release wrote this log. Changes nothing. */
  public static void checkVersion(Disk disk, Path directory) {
    try (var files = new SegmentFiles(disk, directory)) {
      List<Integer> segments = files.list();
      if (!segments.isEmpty()) {
        files.header(segments.get(segments.size() - 1));
      }
    }
  }

  private static void requireAll(SegmentFiles files, List<Integer> present, int oldest, int last) {
    Set<Integer> numbers = Set.copyOf(present);
    for (int number = oldest; number < last; number++) {
      if (!numbers.contains(number)) {
        throw files.corrupt(Position.of(number, 0), "the file is missing");
      }
    }
  }

  /** Returns the random number that tells this log from any other. */
  public long storeId() {
    return frames.storeId();
  }

  /** Returns the position before the oldest record. */
  public long start() {
    return Position.of(writer.oldestSegment(), 0);
  }

  /** Returns the format version of the oldest segment. */
  public int oldestVersion() {
    return files.header(writer.oldestSegment()).version();
  }

  /** Returns the position after the newest record. */
  public long end() {
    return buffer.end();
  }

  public long synced() {
    return groupCommit.synced();
  }

  /**
   * Appends adjacent records atomically: after a crash, all are there or none is. This only fills
   * the buffer, even while writes are failing, until the buffer reaches its limit.
   *
   * @return the position of the first; {@link Position#after} gives each next one
   */
  public long append(List<? extends Payload> records) {
    writer.throwIfStopped();
    // A write barrier may be waiting for this very append.
    if (writer.isStalled()
        && buffer.waitingBytes() > MAX_STALLED_BYTES
        && !writer.hasWriteBarrier()) {
      writer.flush();
    }
    return buffer.append(records);
  }

  /**
   * Sets what each write first waits for. It must return only once all that has been appended may
   * reach the file. If it throws, nothing more is ever written.
   */
  public void setWriteBarrier(Runnable barrier) {
    writer.setWriteBarrier(barrier);
  }

  /** Makes releases that know nothing of replication refuse the log, from the next append on. */
  public void markReplicated() {
    if (writer.version() < SegmentHeader.REPLICATED_VERSION) {
      writer.setVersion(SegmentHeader.REPLICATED_VERSION);
      buffer.rollAfter(Position.segment(end()));
    }
  }

  /** Returns the log's files as reclaim, a scrub or another machine reads them. */
  public SyncedSegments syncedSegments() {
    return new SyncedSegments(this, files, frames, retention.readLock());
  }

  /** Throws unless the disk is taking writes. If the last one failed, it is tried again. */
  public void checkWritable() {
    writer.throwIfStopped();
    if (writer.isStalled()) {
      writer.flush();
    }
  }

  /** Tells whether a sync has failed, so that only opening the log again can help. */
  public boolean isStopped() {
    return writer.failure() != null;
  }

  /** Tells why the disk is not taking writes, as of the last attempt; empty if it is. */
  public Optional<String> fault() {
    RuntimeException failure = writer.failure();
    if (failure != null) {
      return Optional.of(
          "The journal takes no more writes after this failure: %s. Check the disk, and restart the broker."
              .formatted(failure.getMessage()));
    }
    return writer.isStalled()
        ? Optional.of("The files in " + options.directory() + " cannot be written. Check the disk.")
        : Optional.empty();
  }

  /**
   * Writes the buffer out, without a sync, if it has grown large. It first waits for any sync under
   * way, so that a slow disk also slows the writers that do not wait for syncs.
   */
  public void writeBehind() {
    if (buffer.waitingBytes() >= WRITE_BEHIND_BYTES) {
      writer.awaitSyncUnderWay();
      writer.flush();
    }
  }

  /**
   * Returns once everything before a position is in the file, where it outlives this process but
   * not a power cut. It does not wait for another thread's sync, except to begin a new segment.
   */
  public void writeUpTo(long position) {
    writer.writeUpTo(position);
  }

  /** Returns once everything before a position is on stable storage. */
  public void sync(long position) {
    if (buffer.waitingBytes() >= WRITE_AHEAD_BYTES) {
      writer.writeUpTo(position); // While another sync is under way, so the next need not write it.
    }
    groupCommit.await(position);
  }

  /** Reads the bytes between two positions of one segment; null if it has been discarded. */
  public @Nullable JournalSlice read(long from, long to) {
    writeUpTo(to);
    ByteBuffer bytes = ByteBuffer.allocate(Math.toIntExact(to - from));
    int count = files.read(from, bytes.array(), bytes.capacity());
    return count < 0 ? null : new JournalSlice(files, frames, from, bytes.limit(count));
  }

  /** Reads the one record between two positions; null if it has been discarded. */
  public @Nullable JournalRecord readRecord(long from, long to) {
    writeUpTo(to);
    return JournalRecord.read(files, frames, from, to);
  }

  /** Returns a reader from a position to the log's present end. */
  public JournalReader readFrom(long position) {
    long end = end();
    writeUpTo(end);
    return new JournalReader(files, frames, position, end);
  }

  /** Returns the error for a position that is known to have been synced and lies past the end. */
  public JournalCorruptException missing(long position) {
    return files.corrupt(position, "the log ends before this point, which had been synced");
  }

  /** Copies the log as it is now to a new directory, while appends go on. Reports segments done. */
  public void copyTo(Path directory, BiConsumer<Long, Long> progress) {
    retention.readLock().lock();
    try {
      long end = end();
      sync(end);
      files.copy(start(), end, directory, progress);
    } finally {
      retention.readLock().unlock();
    }
  }

  /**
   * Discards the segments before this one, unless the log is being copied or read through. Their
   * files stay until they are removed from {@link #discarded}.
   */
  public void discardBefore(int segment) {
    if (retention.writeLock().tryLock()) {
      try {
        discard(segment);
      } finally {
        retention.writeLock().unlock();
      }
    }
  }

  private void discard(int segment) {
    if (segment <= discarded.end()) {
      return;
    }
    writer.setOldestSegment(Math.max(segment, writer.oldestSegment()));
    // The log must say where it starts before a file goes, or that file would count as lost.
    if (options.durable()) {
      syncMarker();
    } else {
      writer.flush();
    }
    files.forgetBefore(writer.oldestSegment());
    discarded.extendTo(segment);
  }

  public DiscardedSegments discarded() {
    return discarded;
  }

  /** Ends the last segment now, so that it can be discarded. */
  public void roll() {
    buffer.rollAfter(Position.segment(end()));
    append(List.of());
    writer.flush();
  }

  /** Frees the disk space that was preallocated to make syncs faster. */
  public void freePreallocatedSpace() {
    spares.deleteReady();
    writer.trim();
  }

  /** Syncs everything and records that it did, so that any later damage counts as corruption. */
  public void seal() {
    sync(end());
    syncMarker();
    writer.trim();
    if (!options.durable()) {
      int first = Math.max(firstUnsyncedSegment, writer.oldestSegment());
      for (int number = first; number <= Position.segment(end()); number++) {
        try (DiskFile file = disk.open(files.path(number))) {
          file.sync();
        }
      }
      disk.syncDirectory(options.directory());
    }
    discarded.removeAll();
  }

  /** Releases the files. What was not synced may be lost; {@link #seal} makes an orderly end. */
  @Override
  public void close() {
    if (spareFiller != null) {
      spareFiller.close();
    }
    try (files;
        writer) {
      spares.deleteAll();
    }
  }

  /** Writes and syncs a new batch header, which records the synced position and oldest segment. */
  private void syncMarker() {
    sync(append(List.of()));
  }

  private long syncAll() {
    long before = groupCommit.synced();
    writer.flushAndSync();
    long after = writer.synced();
    if (Position.segment(after) != Position.segment(before)) {
      smallSyncs = 0;
    } else if (after - before < SMALL_SYNC_BYTES
        && ++smallSyncs == SMALL_SYNCS_WORTH_A_SPARE
        && spareFiller != null) {
      spareFiller.wake();
    }
    return after;
  }

  private long prepareSpare() {
    if (spares.fillSome()) {
      return 0;
    }
    long written = writer.written();
    if (spares.hasReady()
        && writer.isGrowing()
        && Position.offset(written) < options.segmentSize() / 2) {
      buffer.rollAfter(Position.segment(written));
    }
    return Scheduler.UNTIL_WOKEN;
  }
}
