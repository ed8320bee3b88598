package io.spillway.client.message;

import io.spillway.client.message.SerialOutline.Item;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the hashing that the sets and maps of one body do as they are read. Keys that share their
 * parts take exponential time and keys that collide take quadratic time, in a body that no filter
 * would find large or deep. This follows the stream through the body's {@link SerialOutline}, and
 * counts each key's steps just before its container takes them. Used by one thread.
 */
final class HashingBudget {
  private static final long STEPS = 20_000_000;
  private static final long STEPS_PER_BYTE = 16;
  private static final long STEPS_PER_BYTE_IF_ALL_ARE_TRUSTED = 256;

  private final SerialOutline outline;
  private final long limit;
  private final StepCounter counter;
  private int nextItem;
  private int nextTable;
  private boolean hasApplicationClass;

  HashingBudget(SerialOutline outline, int bodyLength, boolean trustsAll) {
    this.outline = outline;
    limit = STEPS + bodyLength * (trustsAll ? STEPS_PER_BYTE_IF_ALL_ARE_TRUSTED : STEPS_PER_BYTE);
    counter = new StepCounter(limit);
  }

  void onClass(Class<?> type) {
    hasApplicationClass = hasApplicationClass || !TrustedClasses.isBuiltIn(type);
  }

  /**
   * Whether the stream may differ from the outline. An application's class may write its fields in
   * its own way, or skip a field whose class is missing. The JDK's classes do neither, unless
   * forged.
   */
  boolean hasApplicationClass() {
    return hasApplicationClass;
  }

  /** The first array that is asked for after a container's start is its table. */
  void onArray(int length, int position) {
    KeyTable started = null;
    while (nextTable < outline.tables.size() && outline.tables.get(nextTable).start <= position) {
      started = outline.tables.get(nextTable++);
    }
    if (started != null) {
      started.declare(length);
    }
  }

  /** Returns why the body must be refused, now that a back reference has been read, or null. */
  @Nullable String onReference(int position) {
    Item item = itemAt(position);
    if (item == null || !item.isReference()) {
      return null;
    }
    nextItem++;
    return item.handle().isUnfinishedJdkObject()
        ? "The message's object has a collection that is part of one of its own keys."
        : charge(item);
  }

  /** As {@link #onReference}, for an object that has just been made. */
  @Nullable String onObject(@Nullable Object object, int position) {
    int expected = nextItem;
    Item item = itemAt(position);
    boolean inStep = item != null && !item.isReference();
    if (!hasApplicationClass && (!inStep || nextItem != expected)) {
      return "The message's object is malformed near byte " + position + ".";
    }
    if (item == null || !inStep) {
      return null;
    }
    nextItem++;
    item.handle().finish(object);
    return charge(item);
  }

  /** Skips the items before a position, and returns the item that ends there, if any. */
  private @Nullable Item itemAt(int position) {
    for (; nextItem < outline.items.size(); nextItem++) {
      Item item = outline.items.get(nextItem);
      if (item.end() >= position) {
        return item.end() == position ? item : null;
      }
    }
    return null;
  }

  private @Nullable String charge(Item item) {
    Object key = item.handle().value;
    if (item.keyOf() == null || key == null) {
      return null;
    }
    try {
      item.keyOf().insert(key, counter);
      return null;
    } catch (StepCounter.Exhausted e) {
      return "The sets and maps in the message's object would take over "
          + limit
          + " steps to hash, because their keys are nested, shared or colliding. Give them"
          + " simpler keys.";
    }
  }
}
