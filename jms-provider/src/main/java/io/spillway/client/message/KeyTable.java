package io.spillway.client.message;

import java.io.StreamCorruptedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Counts the steps that one of the JDK's containers will take to insert its keys as it is read. */
final class KeyTable {
  private static final int SHORT_STRING = 256;

  private enum Layout {
    /** A bucket becomes a tree, ordered by hash code and then, if it can be, by the keys. */
    TREES,
    /** A bucket is a list. */
    CHAINS,
    /** A key takes the next free slot. */
    PROBES,
    /** A key is compared with a neighbour, and never hashed. */
    SORTED
  }

  /** The keys of one hash code so far. */
  private static final class Collisions {
    int count;
    long steps;
  }

  /** The offset in the body at which the container starts to read its contents. */
  final int start;

  private final Layout layout;
  private final boolean hasValues;
  private int declaredLength;
  private int @Nullable [] slots;
  private @Nullable Map<Integer, Collisions> byHash;

  /** All keys so far, for as long as a tree can order them, so that collisions cost nothing. */
  private @Nullable List<Object> ordered;

  private KeyTable(Layout layout, boolean hasValues, int start) {
    this.layout = layout;
    this.hasValues = hasValues;
    this.start = start;
  }

  /**
   * Returns the table for a class's part of an object, or null if that part has no keys.
   *
   * @param onlyInt its one primitive field, or -1 if it has others
   */
  static @Nullable KeyTable of(String className, int onlyInt, int start)
      throws StreamCorruptedException {
    return switch (className) {
      case "java.util.HashSet" -> new KeyTable(Layout.TREES, false, start);
      case "java.util.HashMap", "java.util.concurrent.ConcurrentHashMap" ->
          new KeyTable(Layout.TREES, true, start);
      case "java.util.Hashtable" -> new KeyTable(Layout.CHAINS, true, start);
      case "java.util.PriorityQueue" -> new KeyTable(Layout.SORTED, false, start);
      case "java.util.concurrent.ConcurrentSkipListMap" -> new KeyTable(Layout.SORTED, true, start);
      // The serial form of List.of, Set.of and Map.of, with a tag that says which.
      case "java.util.CollSer" ->
          switch (onlyInt & 0xff) {
            case 1, 4 -> null;
            case 2 -> new KeyTable(Layout.PROBES, false, start);
            case 3 -> new KeyTable(Layout.PROBES, true, start);
            default -> throw new StreamCorruptedException();
          };
      default -> null;
    };
  }

  boolean isKey(int objectsBefore) {
    return !hasValues || objectsBefore % 2 == 0;
  }

  /** Takes the length of the array that the container has asked the filter for. */
  void declare(int length) {
    declaredLength = length;
  }

  void insert(Object key, StepCounter counter) {
    if (layout == Layout.SORTED) {
      counter.compare(key, 1);
    } else if (layout != Layout.TREES || byHash != null || !staysOrdered(key)) {
      hash(key, counter);
    }
  }

  /** Lets go of the counts, once the container has been read. */
  void finish() {
    slots = null;
    byHash = null;
    ordered = null;
  }

  private boolean staysOrdered(Object key) {
    List<Object> earlier = ordered == null ? new ArrayList<>() : ordered;
    if (isCheapToOrder(key) && (earlier.isEmpty() || earlier.get(0).getClass() == key.getClass())) {
      earlier.add(key);
      ordered = earlier;
      return true;
    }
    ordered = null;
    earlier.forEach(one -> collisionsOf(one.hashCode()).count++);
    return false;
  }

  private static boolean isCheapToOrder(Object key) {
    if (key instanceof String text) {
      return text.length() <= SHORT_STRING;
    }
    return key instanceof Integer
        || key instanceof Long
        || key instanceof UUID
        || (key instanceof Comparable
            && !TrustedClasses.isBuiltIn(key.getClass())
            && !(key instanceof Record));
  }

  private void hash(Object key, StepCounter counter) {
    long steps = counter.hash(key);
    int hash = key.hashCode();
    Collisions same = collisionsOf(hash);
    if (same.count > 0) {
      counter.compare(key, same.count);
      // Comparing two sets hashes the elements of either.
      counter.spend(same.steps);
    }
    same.count++;
    same.steps += steps - 1;
    if (layout != Layout.TREES && declaredLength > 0) {
      counter.spend(layout == Layout.CHAINS ? chain(hash) : probe(hash) * steps);
    }
  }

  private Collisions collisionsOf(int hash) {
    if (byHash == null) {
      byHash = new HashMap<>();
    }
    return byHash.computeIfAbsent(hash, unseen -> new Collisions());
  }

  /** Returns how many keys are in the bucket already. */
  private long chain(int hash) {
    int[] buckets = slots(declaredLength);
    return buckets[(hash & Integer.MAX_VALUE) % buckets.length]++;
  }

  /** Returns how many taken slots the key passes. There are two slots for each key. */
  private long probe(int hash) {
    int[] taken = slots(hasValues ? declaredLength : 2 * declaredLength);
    int slot = Math.floorMod(hash, taken.length);
    int passed = 0;
    while (taken[slot] != 0 && passed < taken.length) {
      slot = slot + 1 == taken.length ? 0 : slot + 1;
      passed++;
    }
    taken[slot] = 1;
    return passed;
  }

  private int[] slots(int length) {
    if (slots == null) {
      slots = new int[length];
    }
    return slots;
  }
}
