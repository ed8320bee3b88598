package io.spillway.journal;

import io.spillway.platform.Disk;
import java.nio.file.Path;

/**
 * The segments that are no longer part of the log, and whose files are still on disk. A long
 * backlog may leave hundreds at once, so their files are removed one at a time.
 */
public final class DiscardedSegments {
  private final Disk disk;
  private final Journal.Options options;
  private final SegmentFiles files;
  private final SpareFiles spares;
  private volatile int first; // Changed under this object's monitor.
  private volatile int end; // Changed under the journal's retention lock.

  DiscardedSegments(
      Disk disk, Journal.Options options, SegmentFiles files, SpareFiles spares, int oldest) {
    this.disk = disk;
    this.options = options;
    this.files = files;
    this.spares = spares;
    this.first = oldest;
    this.end = oldest;
  }

  /** Returns the first segment that has not been discarded. */
  int end() {
    return end;
  }

  /** Takes the segments before this one. The log must say, durably, that it starts after them. */
  void extendTo(int segment) {
    end = segment;
  }

  public boolean isEmpty() {
    return first == end;
  }

  /** Returns about how much space their files take. */
  public long bytes() {
    return (long) Math.max(0, end - first) * options.segmentSize();
  }

  /** Deletes the oldest file, or keeps it as a spare. Does nothing if there is none. */
  public synchronized void removeOldest() {
    int segment = first;
    if (segment == end) {
      return;
    }
    Path file = files.path(segment);
    if (options.durable() && disk.exists(file)) {
      spares.recycle(file);
    } else {
      disk.deleteInPieces(file);
    }
    first = segment + 1;
  }

  public void removeAll() {
    while (!isEmpty()) {
      removeOldest();
    }
  }
}
