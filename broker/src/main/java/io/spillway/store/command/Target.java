package io.spillway.store.command;

/**
 * One queue's read state for a message.
 *
 * @param deliveries how many delivery attempts it has used up
 * @param gate 0 if it may be delivered; if positive, the time before which it may not; if negative,
 *     minus the id of the transaction that holds it
 */
public record Target(long queueId, int deliveries, long gate) {
  static final int BYTES = Long.BYTES + Integer.BYTES + Long.BYTES;
}
