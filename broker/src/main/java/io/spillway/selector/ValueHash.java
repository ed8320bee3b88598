package io.spillway.selector;

import java.util.HashSet;
import java.util.Set;

/**
 * Hashes values for an index. The hash of a number depends on its exact value and not on its type,
 * so 5, 5L and 5.0 share one. Hashes are the same in every JVM.
 *
 * <p>Promotion can also make different values equal: a long equals the float that it rounds to.
 * Hashing that float would put billions of neighbouring ids under one key, so instead a literal has
 * several hashes, one for each value that can equal it.
 */
final class ValueHash {
  private static final long WHOLE = 0x243F6A8885A308D3L;
  private static final long FRACTIONAL = 0x13198A2E03707344L;
  private static final long STRING = 0xA4093822299F31D0L;
  private static final long BOOLEAN = 0x082EFA98EC4E6C89L;

  private ValueHash() {}

  static long of(Object value) {
    if (value instanceof String string) {
      long hash = STRING;
      for (int i = 0; i < string.length(); i++) {
        hash = Long.rotateLeft((hash ^ string.charAt(i)) * 0x9E3779B97F4A7C15L, 31);
      }
      return mix(hash ^ string.length());
    }
    if (value instanceof Number number) {
      return isWhole(number) ? mix(WHOLE ^ number.longValue()) : ofDouble(number.doubleValue());
    }
    return mix(BOOLEAN ^ value.hashCode());
  }

  /** The hashes of all values that equal the literal; none if there are too many to list. */
  static Set<Long> ofAllEqualTo(Object literal) {
    Set<Long> hashes = new HashSet<>();
    if (literal instanceof Number number && isWhole(number)) {
      hashes.add(ofDouble(number.floatValue()));
      hashes.add(ofDouble(number.doubleValue()));
    }
    // From these magnitudes on, several whole numbers round to the one literal.
    boolean coarse =
        (literal instanceof Float f && Math.abs(f) >= 0x1p24)
            || (literal instanceof Double d && Math.abs(d) >= 0x1p53);
    if (!coarse) {
      hashes.add(of(literal));
    }
    return hashes;
  }

  private static boolean isWhole(Number number) {
    return !(number instanceof Float || number instanceof Double);
  }

  private static long ofDouble(double value) {
    boolean isLong = value == Math.rint(value) && value >= -0x1p63 && value < 0x1p63;
    return mix(isLong ? WHOLE ^ (long) value : FRACTIONAL ^ Double.doubleToLongBits(value));
  }

  /** The finalizer of SplitMix64: a bijection in which every bit affects every other. */
  private static long mix(long bits) {
    long mixed = (bits ^ (bits >>> 30)) * 0xBF58476D1CE4E5B9L;
    mixed = (mixed ^ (mixed >>> 27)) * 0x94D049BB133111EBL;
    return mixed ^ (mixed >>> 31);
  }
}
