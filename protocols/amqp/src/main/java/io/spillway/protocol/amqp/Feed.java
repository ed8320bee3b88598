package io.spillway.protocol.amqp;

import io.spillway.link.BrokerException;

/** Where an outgoing link's messages come from: a consumer or a browser. */
sealed interface Feed permits ServedConsumer, ServedBrowser {
  /** Asks for a turn, in which it sends a message if the link is ready for one. */
  void wake();

  /** Returns the delivery id of a message whose first frame is about to go. */
  int begin(long messageId);

  /** Learns that a message's last frame has gone. */
  void finish(long messageId);

  /** Gives up a message that the client cannot be sent. */
  void giveUp(long messageId, BrokerException cause);

  /**
   * Takes no more messages.
   *
   * @param afterError whether the client may have had no chance to settle those that it has used
   */
  void stop(boolean afterError);

  /** Gives back what it has in the broker, as {@link Link#close} does. */
  void close(boolean forGood);
}
