package io.spillway.store.index;

import org.jspecify.annotations.Nullable;

/**
 * A hash map from message keys, which allocates nothing for an entry. Every message passes through
 * a few of these. MapDB's collections would do, but checking their jar's signature slows a start.
 *
 * <p>It probes linearly, and is at most half full. Used under its owner's lock.
 */
public final class KeyMap<V> {
  private static final int FIRST_SLOTS = 4;
  private static final long GOLDEN_RATIO = 0x9E37_79B9_7F4A_7C15L;

  private long[] keys = new long[FIRST_SLOTS];
  private @Nullable Object[] values = new Object[FIRST_SLOTS];
  private int size;

  public int size() {
    return size;
  }

  /** Returns how many entries it can hold before it grows. It never shrinks. */
  public int capacity() {
    return keys.length / 2;
  }

  public @Nullable V get(long key) {
    return valueAt(slotOf(key));
  }

  public void put(long key, V value) {
    if (size == capacity()) {
      grow();
    }
    int slot = slotOf(key);
    size += values[slot] == null ? 1 : 0;
    keys[slot] = key;
    values[slot] = value;
  }

  /** Returns the value that the key had; null if it had none. */
  public @Nullable V remove(long key) {
    int slot = slotOf(key);
    V value = valueAt(slot);
    if (value != null) {
      size--;
      closeGap(slot);
    }
    return value;
  }

  /** Returns the slot that has a key, or else the free one where it belongs. */
  private int slotOf(long key) {
    int slot = homeOf(key);
    while (values[slot] != null && keys[slot] != key) {
      slot = wrap(slot + 1);
    }
    return slot;
  }

  /** Empties a slot, and moves back the entries that a search could then no longer reach. */
  private void closeGap(int emptied) {
    int gap = emptied;
    for (int slot = wrap(gap + 1); values[slot] != null; slot = wrap(slot + 1)) {
      if (wrap(slot - homeOf(keys[slot])) >= wrap(slot - gap)) {
        keys[gap] = keys[slot];
        values[gap] = values[slot];
        gap = slot;
      }
    }
    values[gap] = null;
  }

  private void grow() {
    long[] oldKeys = keys;
    @Nullable Object[] oldValues = values;
    long[] newKeys = new long[2 * oldKeys.length]; // If the heap runs out, nothing has changed.
    values = new Object[newKeys.length];
    keys = newKeys;
    for (int old = 0; old < oldKeys.length; old++) {
      if (oldValues[old] != null) {
        int slot = slotOf(oldKeys[old]);
        keys[slot] = oldKeys[old];
        values[slot] = oldValues[old];
      }
    }
  }

  private int homeOf(long key) {
    return (int) ((key * GOLDEN_RATIO) >>> Long.numberOfLeadingZeros(keys.length - 1));
  }

  private int wrap(int slot) {
    return slot & (keys.length - 1);
  }

  @SuppressWarnings("unchecked") // Only put stores values.
  private @Nullable V valueAt(int slot) {
    return (V) values[slot];
  }
}
