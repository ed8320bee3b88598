package io.spillway.broker.dispatch;

import io.spillway.store.index.MessageKey;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The cursors of one queue that have moved. The last one to close is kept, since frameworks open a
 * new consumer for every poll, which would otherwise scan the backlog from its start each time.
 */
final class Cursors {
  private static final int WORTH_KEEPING = 64;
  private static final int MAX_KEPT_SELECTOR_LENGTH = 1000;
  private static final int MAX_CANDIDATES = 16;

  private final Set<Cursor> moved = new LinkedHashSet<>();
  private final long[] furthest = new long[MessageKey.BUCKETS];
  private @Nullable Cursor kept;
  private @Nullable Cursor lastMoved;
  private boolean mayHaveGroupBacklogs;

  boolean isEmpty() {
    return moved.isEmpty();
  }

  /** Notes that a cursor has moved in a bucket. */
  void moved(Cursor cursor, int bucket) {
    if (!cursor.equals(lastMoved)) {
      moved.add(cursor);
      lastMoved = cursor;
    }
    furthest[bucket] = Math.max(furthest[bucket], cursor.at(bucket));
  }

  /** Starts a new cursor where one with the same selector stands, and tells whether it did. */
  boolean inherit(Cursor cursor) {
    Predicate<Cursor> alike =
        other ->
            !other.excludesAny() && Objects.equals(other.selectorText(), cursor.selectorText());
    Cursor donor =
        kept != null && alike.test(kept)
            ? kept
            : moved.stream().limit(MAX_CANDIDATES).filter(alike).findFirst().orElse(null);
    if (donor != null) {
      cursor.moveTo(donor);
      moved.add(cursor);
    }
    return donor != null;
  }

  void close(Cursor cursor) {
    String selector = cursor.selectorText();
    if (cursor.skipped() >= WORTH_KEEPING
        && !cursor.excludesAny()
        && (selector == null || selector.length() <= MAX_KEPT_SELECTOR_LENGTH)) {
      dropKept();
      kept = cursor;
      cursor.dropSelector();
    } else {
      moved.remove(cursor);
    }
    lastMoved = null;
  }

  void dropKept() {
    if (kept != null) {
      moved.remove(kept);
      kept = null;
    }
  }

  /** Tells whether any cursor may be past a key. */
  boolean havePassed(long key) {
    return key < furthest[MessageKey.bucket(key)];
  }

  /** Has the cursors that a test picks look again at some keys of one bucket. */
  void revisit(long from, long to, Predicate<Cursor> concerned) {
    for (Cursor cursor : moved) {
      if (concerned.test(cursor)) {
        cursor.revisit(from, to);
      }
    }
  }

  void revisit(SkippedKeys keys) {
    moved.forEach(cursor -> cursor.revisit(keys));
  }

  void revisitGradually(long group, SkippedKeys keys) {
    moved.forEach(cursor -> cursor.revisitGradually(group, keys));
    mayHaveGroupBacklogs = true;
  }

  boolean haveGroupBacklogs() {
    mayHaveGroupBacklogs =
        mayHaveGroupBacklogs && moved.stream().anyMatch(cursor -> cursor.groupBacklogs() != null);
    return mayHaveGroupBacklogs;
  }
}
