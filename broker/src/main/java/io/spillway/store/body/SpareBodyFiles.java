package io.spillway.store.body;

import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Files whose bodies have gone, kept while more bodies are coming. Each already has the name of a
 * new id, and that name is synced. Overwriting one changes nothing but its data, so it takes one
 * quick sync, where a new file takes two that wait for the file system's own journal.
 *
 * <p>Any thread may {@link #take}. The other methods belong to the {@link BodyCollector}.
 */
final class SpareBodyFiles {
  /** Spares are kept only this long after a body was last begun. */
  static final long KEEP_MILLIS = 1000;

  private static final long MAX_FILE_BYTES = 8 << 20;
  private static final long MAX_BYTES = 32 << 20;
  private static final int MAX_FILES = 64;
  private static final double REFILL_SHARE = 0.3;

  private final BodyFiles files;
  private final BodyHolds holds;
  private final InstantSource clock;
  private final List<Spare> unsynced = new ArrayList<>();
  private final Deque<Spare> ready = new ArrayDeque<>(); // Guarded by this.
  private long bytes; // Guarded by this.

  /** How much of a full stock has been taken since the last {@link #publish}. Guarded by this. */
  private double shareTaken;

  private volatile long lastWantedMillis = Long.MIN_VALUE / 2;

  private record Spare(UUID id, long bytes) {}

  SpareBodyFiles(BodyFiles files, BodyHolds holds, InstantSource clock) {
    this.files = files;
    this.holds = holds;
    this.clock = clock;
  }

  /** Returns the id of a spare, whose hold passes to the caller; null if there is none. */
  synchronized @Nullable UUID take() {
    lastWantedMillis = clock.millis();
    Spare spare = ready.poll();
    if (spare == null) {
      return null;
    }
    bytes -= spare.bytes();
    shareTaken += Math.max(1.0 / MAX_FILES, (double) spare.bytes() / MAX_BYTES);
    return spare.id();
  }

  /** Tells whether spares are going so fast that they must be replaced ahead of time. */
  synchronized boolean areRunningOut() {
    return shareTaken >= REFILL_SHARE;
  }

  boolean areWanted() {
    return Math.abs(clock.millis() - lastWantedMillis) < KEEP_MILLIS;
  }

  /** Renames a file that nothing points to, if it is worth keeping, and tells whether it has. */
  boolean keep(UUID old) {
    if (!areWanted() || !files.disk().mayOverwrite(files.pathOf(old))) {
      return false;
    }
    var spare = new Spare(files.newId(), files.sizeOf(old));
    if (!reserve(spare.bytes())) {
      return false;
    }
    holds.hold(spare.id()); // Or a sweep would take it for an orphan.
    try {
      files.disk().rename(files.pathOf(old), files.pathOf(spare.id()));
    } catch (RuntimeException e) {
      giveUp(spare);
      throw e;
    }
    unsynced.add(spare);
    return true;
  }

  private synchronized boolean reserve(long size) {
    boolean fits =
        size <= MAX_FILE_BYTES
            && bytes + size <= MAX_BYTES
            && ready.size() + unsynced.size() < MAX_FILES;
    bytes += fits ? size : 0;
    return fits;
  }

  /** Syncs the new names, all at once, and lets those files be taken. */
  void publish() {
    synchronized (this) {
      shareTaken = 0;
    }
    if (!unsynced.isEmpty()) {
      files.syncNames();
      synchronized (this) {
        ready.addAll(unsynced);
      }
      unsynced.clear();
    }
  }

  synchronized boolean isEmpty() {
    return ready.isEmpty() && unsynced.isEmpty();
  }

  /** Hands every spare back to the collector, and keeps no more until a body is begun. */
  void giveUpAll() {
    List<Spare> all = new ArrayList<>(unsynced);
    unsynced.clear();
    synchronized (this) {
      lastWantedMillis = Long.MIN_VALUE / 2;
      all.addAll(ready);
      ready.clear();
    }
    all.forEach(this::giveUp);
  }

  private void giveUp(Spare spare) {
    synchronized (this) {
      bytes -= spare.bytes();
    }
    holds.letGo(spare.id());
  }
}
