package io.spillway.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** One file, as the page cache has it and as the platter does, with the changes between the two. */
final class Inode {
  private static final int TRUNCATION = -1;

  /** A sector as one write left it, with where that write ended in it; or a new length. */
  private record Change(int number, byte[] sector, long end) {
    void applyTo(Sectors target) {
      if (number == TRUNCATION) {
        target.truncate(end);
      } else {
        target.set(number, sector);
        target.growTo(end);
      }
    }
  }

  private final List<Change> unsynced = new ArrayList<>();
  private Sectors cached = new Sectors();
  private Sectors stable = new Sectors();

  /** Returns a file that holds, durably, what a reader of this one would see. */
  Inode copy() {
    var copy = new Inode();
    copy.cached = cached.copy();
    copy.stable = cached.copy();
    return copy;
  }

  Sectors contents() {
    return cached;
  }

  /** Writes as much as fits in the free space, and returns how much that was. */
  int write(long position, byte[] from, int offset, int length, long freeBytes) {
    long allocatedBefore = cached.allocatedBytes();
    int done = 0;
    while (done < length) {
      int number = (int) ((position + done) / Sectors.BYTES);
      if (!cached.isAllocated(number)
          && cached.allocatedBytes() - allocatedBefore + Sectors.BYTES > freeBytes) {
        break;
      }
      int within = (int) ((position + done) % Sectors.BYTES);
      int piece = Math.min(length - done, Sectors.BYTES - within);
      byte[] sector = cached.get(number).clone();
      System.arraycopy(from, offset + done, sector, within, piece);
      done += piece;
      change(new Change(number, sector, position + done));
    }
    return done;
  }

  void truncate(long size) {
    change(new Change(TRUNCATION, null, size));
  }

  private void change(Change change) {
    change.applyTo(cached);
    unsynced.add(change);
  }

  void sync() {
    unsynced.forEach(change -> change.applyTo(stable));
    unsynced.clear();
  }

  /** Does as Linux does: sectors that it failed to save stay readable, and count as clean. */
  void failSync(BooleanSupplier saved) {
    unsynced.removeIf(change -> change.number() != TRUNCATION && !saved.getAsBoolean());
    sync();
    stable.growTo(cached.size());
  }

  void cutPower(BooleanSupplier survives) {
    for (Change change : unsynced) {
      if (survives.getAsBoolean()) {
        change.applyTo(stable);
      } else if (change.number() != TRUNCATION && survives.getAsBoolean()) {
        stable.growTo(change.end()); // The length landed without the bytes.
      }
    }
    unsynced.clear();
    cached = stable.copy();
  }

  void flipBit(long position, int bit) {
    int number = (int) (position / Sectors.BYTES);
    byte[] sector = cached.get(number).clone();
    sector[(int) (position % Sectors.BYTES)] ^= (byte) (1 << bit);
    cached.set(number, sector);
    stable.set(number, sector);
  }
}
