package io.spillway.benchmarks.load;

import java.util.concurrent.atomic.LongAdder;

/** Compares what was received with what was sent, in constant memory. Thread-safe. */
final class DeliveryCheck {
  private final int copies;
  private final LongAdder due = new LongAdder();
  private final LongAdder delivered = new LongAdder();
  private final LongAdder balance = new LongAdder();

  /** Expects each message to be delivered {@code copies} times. */
  DeliveryCheck(int copies) {
    this.copies = copies;
  }

  /** Hashes a message number, so that a loss and a duplicate cannot cancel out in a sum. */
  static long hash(long number) {
    long mixed = (number + 1) * 0x9E3779B97F4A7C15L;
    return (mixed ^ (mixed >>> 31)) * 0xBF58476D1CE4E5B9L;
  }

  void sent(int messages, long sumOfHashes) {
    balance.add(sumOfHashes * copies);
    due.add((long) messages * copies);
  }

  void received(int messages, long sumOfHashes) {
    balance.add(-sumOfHashes);
    delivered.add(messages);
  }

  long deliveries() {
    return delivered.sum();
  }

  long inFlight() {
    return due.sum() - delivered.sum();
  }

  /** Throws if a message was lost or duplicated. Call it once sending and receiving have ended. */
  void verify() {
    if (inFlight() != 0 || balance.sum() != 0) {
      throw new IllegalStateException(
          "Messages were lost or doubled: %s deliveries were due, and %s came."
              .formatted(due, delivered));
    }
  }
}
