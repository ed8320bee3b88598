package io.spillway.journal;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * Gives records their positions, and gathers them into batches while earlier ones are written.
 * Guarded by its monitor, which is never held across I/O.
 */
final class AppendBuffer {
  private static final int FIRST_CAPACITY = 16 << 10;

  /** In a small heap it stays under half a region, so that the collector can move the buffers. */
  private static final long MAX_KEPT_CAPACITY =
      Math.min(2 << 20, Runtime.getRuntime().maxMemory() / 300);

  private static final int MAX_KEPT_BUFFERS = 2;

  private final Frames frames;
  private final int segmentSize;
  private final Deque<Batch> batches = new ArrayDeque<>();
  private final Deque<ByteBuffer> keptBuffers = new ArrayDeque<>();
  private volatile long end;
  private volatile long waitingBytes;
  private int segmentToRoll;
  private volatile boolean headerDue = true;

  AppendBuffer(Frames frames, int segmentSize, long end) {
    this.frames = frames;
    this.segmentSize = segmentSize;
    this.end = end;
  }

  long end() {
    return end;
  }

  long waitingBytes() {
    return waitingBytes;
  }

  /** Adds records side by side, all in one segment, and returns the position of the first. */
  synchronized long append(List<? extends Payload> records) {
    int bytes = 0;
    int tailBytes = 0;
    for (int i = 0; i < records.size(); i++) {
      bytes = Math.addExact(bytes, Frames.sizeOf(records.get(i).size()));
      tailBytes += Frames.bytesIn(records.get(i).tail());
    }
    Batch batch = batchWithRoomFor(bytes, bytes - tailBytes);
    long first = batch.end();
    batch.putAll(frames, records);
    end = batch.end();
    waitingBytes = waitingBytes + bytes;
    return first;
  }

  /** Makes the next append start a new segment, if the log is still in this one. */
  synchronized void rollAfter(int segment) {
    segmentToRoll = segment;
  }

  /** Makes the next batch start with a header, to record a sync that has just finished. */
  void requireHeader() {
    headerDue = true;
  }

  /** Moves all the batches gathered so far to a queue. */
  synchronized void drainTo(Deque<Batch> drained, boolean headerNext) {
    while (!batches.isEmpty()) {
      drained.add(batches.element());
      batches.remove();
    }
    waitingBytes = 0;
    if (headerNext) {
      headerDue = true;
    }
  }

  /** Takes back the buffer of a batch that has been written. */
  synchronized void recycle(Batch batch) {
    if (batch.bytes().capacity() <= MAX_KEPT_CAPACITY && keptBuffers.size() < MAX_KEPT_BUFFERS) {
      keptBuffers.add(batch.bytes());
    }
  }

  /** Finds room in a segment for so many bytes, and in a buffer for those that are to be copied. */
  private Batch batchWithRoomFor(int bytes, int copied) {
    // A record larger than a segment gets one to itself, which grows to hold it.
    boolean full =
        Position.offset(end) > SegmentHeader.BYTES
            && Position.offset(end) + Frames.BATCH_HEADER_BYTES + bytes > segmentSize;
    if (full || Position.segment(end) == segmentToRoll) {
      return begin(Position.of(Position.segment(end) + 1, SegmentHeader.BYTES), copied, true);
    }
    // The purpose of an empty append is to write a header.
    boolean header = headerDue || bytes == 0;
    Batch last = batches.peekLast();
    if (last == null) {
      return begin(end, copied, header);
    }
    boolean fits = last.bytes().remaining() >= copied && (last.hasHeader() || !header);
    return fits ? last : begin(end, copied, true);
  }

  private Batch begin(long start, int bytes, boolean header) {
    int needed = Frames.BATCH_HEADER_BYTES + bytes;
    ByteBuffer buffer = keptBuffers.poll();
    if (buffer == null || buffer.capacity() < needed) {
      long ample = Math.max(FIRST_CAPACITY, 2 * (waitingBytes + needed));
      buffer = ByteBuffer.allocate((int) Math.max(needed, Math.min(ample, MAX_KEPT_CAPACITY)));
    }
    var batch =
        new Batch(start, buffer.clear().position(header ? Frames.BATCH_HEADER_BYTES : 0), header);
    batches.add(batch);
    if (header) {
      // A request that races with this is met too, since the header is filled in later.
      headerDue = false;
    }
    end = batch.end();
    return batch;
  }
}
