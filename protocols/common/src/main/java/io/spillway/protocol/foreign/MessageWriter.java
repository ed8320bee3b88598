package io.spillway.protocol.foreign;

import io.spillway.link.AssignedConsumer.Assignment;
import io.spillway.message.EncodedMessage;

/** Turns the messages of one consumer or browser into its protocol's frames. */
@FunctionalInterface
public interface MessageWriter {
  /**
   * Adds a message to the socket's outbound frames, with no flush.
   *
   * @param whole the assignment's message, with its body inline
   */
  void write(EncodedMessage whole, Assignment assignment);
}
