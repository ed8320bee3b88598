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
  private static final int MAX_KEPT_CAPACITY = 2 << 20;
  private static final int MAX_KEPT_BUFFERS = 2;

  private final Frames frames;
  private final int segmentSize;
  private final Deque<Batch> batches = new ArrayDeque<>();
  private final Deque<ByteBuffer> keptBuffers = new ArrayDeque<>();
  private volatile long end;
  private volatile long waitingBytes;
  private int segmentToLeave;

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
    for (Payload record : records) {
      bytes = Math.addExact(bytes, Frames.sizeOf(record.size()));
    }
    Batch batch = batchWithRoomFor(bytes);
    ByteBuffer out = batch.bytes();
    long first = batch.end();
    int before = out.position();
    try {
      for (int i = 0; i < records.size(); i++) {
        frames.putRecord(out, batch.end(), records.get(i), i + 1 < records.size());
      }
    } catch (RuntimeException e) {
      out.position(before);
      throw e;
    }
    end = batch.end();
    waitingBytes = waitingBytes + bytes;
    return first;
  }

  /** Makes the next append start a new segment, if the log is still in this one. */
  synchronized void leave(int segment) {
    segmentToLeave = segment;
  }

  /** Removes and returns all the batches gathered so far. */
  synchronized List<Batch> drain() {
    List<Batch> drained = List.copyOf(batches);
    batches.clear();
    waitingBytes = 0;
    return drained;
  }

  /** Takes back the buffer of a batch that has been written. */
  synchronized void recycle(Batch batch) {
    if (batch.bytes().capacity() <= MAX_KEPT_CAPACITY && keptBuffers.size() < MAX_KEPT_BUFFERS) {
      keptBuffers.add(batch.bytes());
    }
  }

  private Batch batchWithRoomFor(int bytes) {
    // A record larger than a segment gets one to itself, which grows to hold it.
    boolean full =
        Position.offset(end) > SegmentHeader.BYTES
            && Position.offset(end) + Frames.BATCH_HEADER_BYTES + bytes > segmentSize;
    if (full || Position.segment(end) == segmentToLeave) {
      return begin(Position.of(Position.segment(end) + 1, SegmentHeader.BYTES), bytes);
    }
    Batch last = batches.peekLast();
    return last != null && last.bytes().remaining() >= bytes ? last : begin(end, bytes);
  }

  private Batch begin(long start, int bytes) {
    int needed = Frames.BATCH_HEADER_BYTES + bytes;
    ByteBuffer buffer = keptBuffers.poll();
    if (buffer == null || buffer.capacity() < needed) {
      long ample = Math.max(FIRST_CAPACITY, 2 * (waitingBytes + needed));
      buffer = ByteBuffer.allocate((int) Math.max(needed, Math.min(ample, MAX_KEPT_CAPACITY)));
    }
    var batch = new Batch(start, buffer.clear().position(Frames.BATCH_HEADER_BYTES));
    batches.add(batch);
    end = batch.end();
    return batch;
  }
}
