package io.spillway.store.index;

import io.spillway.index.Index;
import io.spillway.index.Tree;
import io.spillway.journal.Position;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** How many bytes of each journal segment are still needed. */
public final class SegmentUsage {
  private final Tree tree;
  private final NavigableMap<Integer, Segment> segments = new TreeMap<>();
  private final Set<Segment> changed = new LinkedHashSet<>();
  private @Nullable Segment recent;
  private long liveBytes;
  private long totalBytes;
  private long entries;

  private static final class Segment {
    final int number;
    long live;
    long size;

    Segment(int number) {
      this.number = number;
    }
  }

  SegmentUsage(Index index) {
    tree = TreeLayout.usage(index);
    TreeLayout.forEach(
        tree,
        3,
        row -> {
          var segment = new Segment((int) row[0]);
          segment.live = row[1];
          segment.size = row[2];
          segments.put(segment.number, segment);
          liveBytes += segment.live;
          totalBytes += segment.size;
        });
  }

  public long liveBytes() {
    return liveBytes;
  }

  /** Returns how many messages are stored, counting each once for every queue that it is in. */
  public long entries() {
    return entries;
  }

  void countEntries(long change) {
    entries += change;
  }

  public long liveBytesIn(int number) {
    Segment segment = segments.get(number);
    return segment == null ? 0 : segment.live;
  }

  public long garbageBytes() {
    return totalBytes - liveBytes;
  }

  /** Returns the oldest segment with live data, or {@code limit} if none before it has any. */
  public int firstLiveSegment(int limit) {
    for (Segment segment : segments.headMap(limit, false).values()) {
      if (segment.live != 0) {
        return segment.number;
      }
    }
    return limit;
  }

  void add(long location, long bytes) {
    if (bytes != 0) {
      change(location).live += bytes;
      liveBytes += bytes;
    }
  }

  /** Notes that the log has reached a position. */
  void extendTo(long position) {
    Segment segment = change(position);
    totalBytes += Position.offset(position) - segment.size;
    segment.size = Position.offset(position);
  }

  /** Writes what changed to the tree, and forgets the segments before a given one. */
  void save(int firstKept) {
    for (Segment segment : changed) {

      tree.put(new long[] {segment.number, segment.live, segment.size});
    }
    changed.clear();
    recent = null;
    Map<Integer, Segment> gone = segments.headMap(firstKept, false);
    for (Segment segment : gone.values()) {
      totalBytes -= segment.size;
      tree.remove(new long[] {segment.number, 0, 0});
    }
    gone.clear();
  }

  private Segment change(long position) {
    int number = Position.segment(position);
    Segment segment = recent;
    if (segment == null || segment.number != number) {
      segment = segments.computeIfAbsent(number, Segment::new);
      recent = segment;
      changed.add(segment);
    }
    return segment;
  }
}
