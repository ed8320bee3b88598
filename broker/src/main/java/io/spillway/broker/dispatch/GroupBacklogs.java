package io.spillway.broker.dispatch;

import io.spillway.store.index.MessageKey;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The long stretches of a queue that one cursor skipped while a group waited for a redelivery, and
 * has yet to scan again. It does so a window at a time, as the group makes progress. If it went
 * back over the whole stretch at once, a group that fails at every retry would keep the cursor from
 * ever reaching the messages behind it.
 */
final class GroupBacklogs {
  /** A stretch of no more messages than this is cheap enough to scan again at once. */
  static final int SHORT = 256;

  private static final int MAX_STRETCHES = 256;
  private static final int FIRST_WINDOW = 16;
  private static final int MAX_WINDOW = 8192;

  private final Cursor cursor;
  private final List<Stretch> stretches = new ArrayList<>();

  /** The keys of one bucket, from one up to but not including another. */
  record Stretch(long group, long from, long to, int window) {}

  GroupBacklogs(Cursor cursor) {
    this.cursor = cursor;
  }

  boolean isEmpty() {
    return stretches.isEmpty();
  }

  void add(long group, long from, long to) {
    for (int i = 0; i < stretches.size(); i++) {
      Stretch old = stretches.get(i);
      if (old.group == group && MessageKey.bucket(old.from) == MessageKey.bucket(from)) {
        stretches.set(
            i, new Stretch(group, Math.min(old.from, from), Math.max(old.to, to), FIRST_WINDOW));
        return;
      }
    }
    if (stretches.size() == MAX_STRETCHES) {
      Stretch oldest = stretches.remove(0);
      cursor.revisit(oldest.from, oldest.to);
    }
    stretches.add(new Stretch(group, from, to, FIRST_WINDOW));
  }

  void addAll(GroupBacklogs other) {
    stretches.addAll(other.stretches);
  }

  /** Returns the stretch that starts first among those that a test picks. */
  @Nullable Stretch first(Predicate<Stretch> picked) {
    Stretch first = null;
    for (Stretch each : stretches) {
      if ((first == null || each.from < first.from) && picked.test(each)) {
        first = each;
      }
    }
    return first;
  }

  void remove(Stretch stretch) {
    stretches.remove(stretch);
  }

  /** Sends the cursor back over the start of a stretch. The next window is twice as long. */
  void revisitWindow(Stretch stretch) {
    long end = Math.min(stretch.to, stretch.from + stretch.window);
    cursor.revisit(stretch.from, end);
    stretches.remove(stretch);
    if (end < stretch.to) {
      stretches.add(
          new Stretch(stretch.group, end, stretch.to, Math.min(MAX_WINDOW, 2 * stretch.window)));
    }
  }

  void revisitAll() {
    stretches.forEach(stretch -> cursor.revisit(stretch.from, stretch.to));
    stretches.clear();
  }
}
