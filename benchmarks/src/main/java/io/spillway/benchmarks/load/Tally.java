package io.spillway.benchmarks.load;

import java.util.concurrent.atomic.LongAdder;

/** Holds what was received against what was sent, in constant room. Safe for several threads. */
final class Tally {
  private final int copies;
  private final LongAdder due = new LongAdder();
  private final LongAdder delivered = new LongAdder();
  private final LongAdder balance = new LongAdder();

  /** Expects each message to be delivered so many times. */
  Tally(int copies) {
    this.copies = copies;
  }

  /** Scrambles a number, so that in a sum a lost message cannot cancel a doubled one. */
  static long mark(long number) {
    long mixed = (number + 1) * 0x9E3779B97F4A7C15L;
    return (mixed ^ (mixed >>> 31)) * 0xBF58476D1CE4E5B9L;
  }

  void sent(int messages, long sumOfMarks) {
    balance.add(sumOfMarks * copies);
    due.add((long) messages * copies);
  }

  void received(int messages, long sumOfMarks) {
    balance.add(-sumOfMarks);
    delivered.add(messages);
  }

  long deliveries() {
    return delivered.sum();
  }

  long inFlight() {
    return due.sum() - delivered.sum();
  }

  /** Throws unless each message has come as often as it should. Call it when all is at rest. */
  void verify() {
    if (inFlight() != 0 || balance.sum() != 0) {
      throw new IllegalStateException(
          "Messages were lost or doubled: "
              + due
              + " deliveries were due, and "
              + delivered
              + " came.");
    }
  }
}
