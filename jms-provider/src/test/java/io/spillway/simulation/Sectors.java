package io.spillway.simulation;

import java.util.Arrays;

/** A sparse file's bytes. A sector is replaced and never changed, so copies can share them. */
final class Sectors {
  static final int BYTES = 512;

  private static final byte[] ZEROS = new byte[BYTES];

  private byte[][] sectors = new byte[0][];
  private long size;
  private int allocated;

  Sectors copy() {
    var copy = new Sectors();
    copy.sectors = sectors.clone();
    copy.size = size;
    copy.allocated = allocated;
    return copy;
  }

  long size() {
    return size;
  }

  long allocatedBytes() {
    return (long) allocated * BYTES;
  }

  boolean isAllocated(int number) {
    return number < sectors.length && sectors[number] != null;
  }

  byte[] get(int number) {
    return isAllocated(number) ? sectors[number] : ZEROS;
  }

  void set(int number, byte[] sector) {
    if (number >= sectors.length) {
      sectors = Arrays.copyOf(sectors, number + 1 + Math.min(number, 256));
    }
    allocated += sectors[number] == null ? 1 : 0;
    sectors[number] = sector;
  }

  void growTo(long end) {
    size = Math.max(size, end);
  }

  void truncate(long end) {
    int last = (int) (end / BYTES);
    int kept = (int) (end % BYTES);
    if (kept > 0 && isAllocated(last)) {
      sectors[last] = Arrays.copyOf(Arrays.copyOf(sectors[last], kept), BYTES);
    }
    for (int number = kept > 0 ? last + 1 : last; number < sectors.length; number++) {
      allocated -= sectors[number] == null ? 0 : 1;
      sectors[number] = null;
    }
    size = end;
  }

  int read(long position, byte[] into, int offset, int length) {
    int count = (int) Math.max(0, Math.min(length, size - position));
    for (int done = 0; done < count; ) {
      int within = (int) ((position + done) % BYTES);
      int piece = Math.min(count - done, BYTES - within);
      System.arraycopy(get((int) ((position + done) / BYTES)), within, into, offset + done, piece);
      done += piece;
    }
    return count;
  }
}
