package io.spillway.client.message;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Walks an object as its {@code hashCode} or {@code equals} would, one step to each part, and stops
 * when the steps run out. It knows the JDK's collections and numbers, and records. Any other class
 * counts as one step: it is trusted, or it would not be read.
 */
final class StepCounter {
  private static final int CHARS_PER_STEP = 64;
  private static final int BITS_PER_STEP = 256;

  /** Thrown out of a walk, which may be deep. */
  static final class Exhausted extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Exhausted() {
      super(null, null, false, false);
    }
  }

  /** Whether a collection's, an entry's or a record's hash code is made of those of its parts. */
  private static final ClassValue<Boolean> HASHES_ITS_PARTS =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          try {
            Method hashCode = type.getMethod("hashCode");
            Class<?> owner = hashCode.getDeclaringClass();
            // The compiler makes a record's own methods final.
            return type.isRecord()
                ? Modifier.isFinal(hashCode.getModifiers())
                : owner.getName().startsWith("java.util.");
          } catch (NoSuchMethodException e) {
            throw new IllegalStateException("Every class has a hashCode method.", e);
          }
        }
      };

  private long left;

  StepCounter(long steps) {
    left = steps;
  }

  /** Counts one hashing, and returns its steps. */
  long hash(Object key) {
    long before = left;
    walk(key, false, 1);
    return before - left;
  }

  /** Counts comparisons with some other keys. */
  void compare(Object key, int others) {
    walk(key, true, others);
  }

  void spend(long steps) {
    left -= steps;
    if (left < 0) {
      throw new Exhausted();
    }
  }

  private void walk(@Nullable Object part, boolean comparing, long times) {
    spend(times);
    if (part instanceof String text) {
      spend(comparing ? product(times, text.length() / CHARS_PER_STEP) : 0);
    } else if (part instanceof Number || part instanceof BitSet) {
      spend(product(times, bitsOf(part) / BITS_PER_STEP));
    } else if (part instanceof IdentityHashMap<?, ?> map) {
      spend(product(times, map.size()));
    } else if (part != null && hasParts(part) && HASHES_ITS_PARTS.get(part.getClass())) {
      walkParts(part, comparing, times);
    }
  }

  private void walkParts(Object whole, boolean comparing, long times) {
    if (whole instanceof Map<?, ?> map) {
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        // To compare maps is to look each key up, and twice if its value is null.
        walkKey(entry.getKey(), comparing, times, 2L * map.size());
        walk(entry.getValue(), comparing, times);
      }
    } else if (whole instanceof Set<?> set) {
      for (Object element : set) {
        walkKey(element, comparing, times, set.size());
      }
    } else {
      for (Object part : partsOf(whole)) {
        walk(part, comparing, times);
      }
    }
  }

  /** At worst a look-up compares a key with all others, which multiplies where keys nest. */
  private void walkKey(@Nullable Object key, boolean comparing, long times, long others) {
    walk(key, comparing, comparing && hasParts(key) ? product(times, others) : times);
  }

  private long product(long times, long steps) {
    if (steps > 0 && times > left / steps) {
      throw new Exhausted();
    }
    return times * steps;
  }

  private static boolean hasParts(@Nullable Object value) {
    return value instanceof Collection
        || value instanceof Map
        || value instanceof Map.Entry
        || value instanceof Record;
  }

  private static Collection<?> partsOf(Object whole) {
    if (whole instanceof Record) {
      return componentsOf(whole);
    }
    return whole instanceof Map.Entry<?, ?> entry
        ? Arrays.asList(entry.getKey(), entry.getValue())
        : (Collection<?>) whole;
  }

  private static List<Object> componentsOf(Object record) {
    List<Object> components = new ArrayList<>();
    for (Field field : record.getClass().getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) {
        try {
          components.add(field.get(record));
        } catch (IllegalAccessException e) {
          throw new IllegalStateException("The field was made accessible.", e);
        }
      }
    }
    return components;
  }

  private static int bitsOf(Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal.unscaledValue().bitLength();
    }
    if (value instanceof BitSet bits) {
      return bits.length();
    }
    return value instanceof BigInteger number ? number.bitLength() : 0;
  }
}
