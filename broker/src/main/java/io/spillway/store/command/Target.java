package io.spillway.store.command;

/**
 * A queue that a message is stored for, with the message's delivery state in that queue.
 *
 * @param deliveries how many delivery attempts the message has used up
 * @param notBefore the time before which the message may not be delivered, or 0
 * @param heldBy the id of the open transaction that has received the message, or 0
 */
public record Target(long queueId, int deliveries, long notBefore, long heldBy) {

  static final int BYTES = Long.BYTES + Integer.BYTES + Long.BYTES;

  /** Describes a message that no transaction holds. */
  public Target(long queueId, int deliveries, long notBefore) {
    this(queueId, deliveries, notBefore, 0);
  }

  /**
   * Returns the one word that stores both values on disk. A held message is never delayed, so a
   * positive word is a time and a negative word is minus a transaction's id.
   */
  public static long pack(long notBefore, long heldBy) {
    return heldBy != 0 ? -heldBy : notBefore;
  }

  public static long unpackNotBefore(long word) {
    return Math.max(0, word);
  }

  public static long unpackHeldBy(long word) {
    return Math.max(0, -word);
  }
}
