package io.spillway.broker.statistics;

import io.spillway.broker.storage.QueueDescription;
import io.spillway.message.EncodedMessage;

/** Hears of each message that expires or becomes a dead letter. It is called under any lock. */
public interface FailureObserver {
  /** Tells whether it wants to hear now, which may cost a read of each message from disk. */
  boolean isWatching();

  void failed(QueueDescription queue, MessageEvent event, EncodedMessage message);
}
