package io.spillway.broker.paging;

import java.util.Collections;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;

/**
 * The ranges of message keys that a scan has been over. Each includes its start and not its end.
 * Past a fixed number the shortest is forgotten, which only means scanning it again.
 */
public final class KeyRanges {
  private static final int MAX_RANGES = 64;

  private final TreeMap<Long, Long> ends = new TreeMap<>();

  public boolean isEmpty() {
    return ends.isEmpty();
  }

  /** Returns the first key, from a given one on, that is in no range. */
  public long skip(long key) {
    Map.Entry<Long, Long> range = ends.floorEntry(key);
    return range == null ? key : Math.max(key, range.getValue());
  }

  public void add(long from, long to) {
    if (from < to) {
      Map.Entry<Long, Long> before = ends.floorEntry(from);
      long start = before != null && before.getValue() >= from ? before.getKey() : from;
      long end = skip(to);
      ends.subMap(start, true, end, true).clear();
      ends.put(start, end);
      forgetShortest();
    }
  }

  public void addAll(KeyRanges other) {
    other.ends.forEach(this::add);
  }

  public void remove(long from, long to) {
    long end = skip(to);
    Map.Entry<Long, Long> before = ends.lowerEntry(from);
    if (before != null && before.getValue() > from) {
      ends.put(before.getKey(), from);
    }
    ends.subMap(from, to).clear();
    if (end > to) {
      ends.put(to, end);
      forgetShortest();
    }
  }

  private void forgetShortest() {
    if (ends.size() > MAX_RANGES) {
      Comparator<Map.Entry<Long, Long>> byLength =
          Comparator.comparingLong(range -> range.getValue() - range.getKey());
      ends.remove(Collections.min(ends.entrySet(), byLength).getKey());
    }
  }
}
