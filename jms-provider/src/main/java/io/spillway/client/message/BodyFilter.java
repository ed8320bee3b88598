package io.spillway.client.message;

import java.io.ObjectInputFilter;
import org.jspecify.annotations.Nullable;

/** Guards the deserialization of one body, and remembers why it refused. Used by one thread. */
final class BodyFilter implements ObjectInputFilter {
  static final int MAX_DEPTH = 200;
  static final long MAX_REFERENCES = 10_000_000;

  /** Hash tables ask for more slots than they have entries, and for some when they have none. */
  private static final int ARRAY_ROOM_PER_BYTE = 2;

  private static final int SPARE_ARRAY_ROOM = 1024;

  private static final String HOW_TO_LIFT =
      " If you trust every sender, set trustAllPackages=true to lift this limit.";

  private final TrustedClasses trusted;

  /** Shared by all arrays, or nested ones could each claim the whole body. */
  private long arrayRoom;

  private @Nullable String refusal;

  BodyFilter(TrustedClasses trusted, int bodyLength) {
    this.trusted = trusted;
    this.arrayRoom = (long) ARRAY_ROOM_PER_BYTE * bodyLength + SPARE_ARRAY_ROOM;
  }

  @Nullable String refusal() {
    return refusal;
  }

  @Override
  public Status checkInput(FilterInfo info) {
    if (refusal == null && !trusted.includesAll()) {
      refusal = objection(info);
    }
    return refusal == null ? Status.ALLOWED : Status.REJECTED;
  }

  private @Nullable String objection(FilterInfo info) {
    if (info.depth() > MAX_DEPTH) {
      return "The message's object is nested over " + MAX_DEPTH + " deep." + HOW_TO_LIFT;
    }
    if (info.references() > MAX_REFERENCES) {
      return "The message's object has over " + MAX_REFERENCES + " references." + HOW_TO_LIFT;
    }
    Class<?> type = info.serialClass();
    if (type == null) {
      return null;
    }
    if (info.arrayLength() > 0) {
      arrayRoom -= info.arrayLength() * leastBytesOf(type.getComponentType());
      if (arrayRoom < 0) {
        return "The message's object asks for an array of "
            + info.arrayLength()
            + " elements, which its body is too short to hold."
            + HOW_TO_LIFT;
      }
    }
    if (!trusted.includes(type)) {
      return "The message's object contains a "
          + type.getName()
          + ", which is not trusted. To accept it, add '"
          + (type.getPackageName().isEmpty() ? type.getName() : type.getPackageName())
          + "' to the setting trustedPackages.";
    }
    return null;
  }

  private static int leastBytesOf(@Nullable Class<?> element) {
    if (element == long.class || element == double.class) {
      return Long.BYTES;
    }
    return element == int.class || element == float.class ? Integer.BYTES : 1;
  }
}
