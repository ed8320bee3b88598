package io.spillway.link;

import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;

/**
 * The numbered work of one producer, whose client repeats it after a reconnect without asking what
 * became of it. The broker remembers how far it has come, across lost connections and restarts,
 * until it is closed. One thread at a time may call it.
 */
public interface SendSequence extends AutoCloseable {
  /** About how much heap one takes in the broker. */
  int HEAP_BYTES = 640;

  /**
   * Sends outside a transaction, or drops a message whose number has been sent before.
   *
   * @param number above 0
   */
  Completion send(HostSession session, Address destination, EncodedMessage message, long number);

  /** Records that some other work, which has a number, has arrived whole. */
  Completion record(long number);

  /** Tells whether a number had been reached on an earlier connection. */
  boolean wasReached(long number);

  /** Forgets it, since its client will repeat nothing. */
  @Override
  void close();
}
