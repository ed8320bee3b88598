package io.spillway.client.message;

import java.io.InvalidObjectException;
import java.io.ObjectInputFilter;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Guards the deserialization of one body, and remembers why it refused. Used by one thread. */
final class BodyFilter implements ObjectInputFilter {
  static final int MAX_DEPTH = 200;
  static final long MAX_REFERENCES = 10_000_000;

  /** Hash tables ask for more slots than they have entries, and for some when they have none. */
  private static final int ARRAY_ROOM_PER_BYTE = 2;

  private static final int SPARE_ARRAY_ROOM = 1024;

  /** Enough for a realistic {@code Collections.nCopies}. A forged one can claim two billion. */
  private static final int SPARE_ARRAY_ROOM_IF_ALL_ARE_TRUSTED = 1 << 24;

  private static final String HOW_TO_LIFT =
      " If you trust every sender, set trustAllPackages=true to lift this limit.";

  private final TrustedClasses trusted;
  private final HashingBudget hashing;
  private final IntSupplier position;

  /** Shared by all arrays, or nested ones could each claim the whole body. */
  private long arrayRoom;

  private @Nullable String refusal;

  /** Takes a body, and a way to ask how many of its bytes the stream has read. */
  BodyFilter(TrustedClasses trusted, byte[] bytes, int offset, int length, IntSupplier position) {
    boolean all = trusted.includesAll();
    this.trusted = trusted;
    this.position = position;
    this.hashing = new HashingBudget(new SerialOutline(bytes, offset, length), length, all);
    this.arrayRoom =
        (long) ARRAY_ROOM_PER_BYTE * length
            + (all ? SPARE_ARRAY_ROOM_IF_ALL_ARE_TRUSTED : SPARE_ARRAY_ROOM);
  }

  @Nullable String refusal() {
    return refusal;
  }

  @Override
  public Status checkInput(FilterInfo info) {
    if (refusal == null) {
      refusal = refusalOf(info);
    }
    return refusal == null ? Status.ALLOWED : Status.REJECTED;
  }

  /** Checks each object after it is built, and before its container receives it. */
  void checkObject(@Nullable Object object) throws InvalidObjectException {
    if (refusal == null) {
      refusal = hashing.onObject(object, position.getAsInt());
    }
    if (refusal != null) {
      throw new InvalidObjectException(refusal);
    }
  }

  /** Whether a missing class may be in a field that the application's own class has dropped. */
  boolean maySkipMissingClass() {
    return hashing.hasApplicationClass();
  }

  private @Nullable String refusalOf(FilterInfo info) {
    if (!trusted.includesAll() && info.depth() > MAX_DEPTH) {
      return "The message's object is nested over " + MAX_DEPTH + " deep." + HOW_TO_LIFT;
    }
    if (!trusted.includesAll() && info.references() > MAX_REFERENCES) {
      return "The message's object has over " + MAX_REFERENCES + " references." + HOW_TO_LIFT;
    }
    Class<?> type = info.serialClass();
    if (type == null) {
      return hashing.onReference(position.getAsInt());
    }
    if (info.arrayLength() > 0) {
      arrayRoom -= info.arrayLength() * leastBytesOf(type.getComponentType());
      if (arrayRoom < 0) {
        return "The message's object asks for an array of %s elements, which its body is too short to hold."
            .formatted(info.arrayLength());
      }
      hashing.onArray((int) info.arrayLength(), position.getAsInt());
    }
    hashing.onClass(type);
    return trusted.refusalOf(type);
  }

  private static int leastBytesOf(@Nullable Class<?> element) {
    if (element == long.class || element == double.class) {
      return Long.BYTES;
    }
    return element == int.class || element == float.class ? Integer.BYTES : 1;
  }
}
