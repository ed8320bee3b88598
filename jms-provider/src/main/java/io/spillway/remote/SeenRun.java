package io.spillway.remote;

import io.spillway.link.Delivery;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;

/**
 * The loans that one consumer has handed to the application since the last frame, so that one more
 * frame can report them all. Guarded by its outbox.
 */
final class SeenRun {
  private final int session;
  private final int consumer;
  private int seen;
  private int acknowledged;
  private long lastQueueId;
  private long lastKey;

  SeenRun(int session, int consumer) {
    this.session = session;
    this.consumer = consumer;
  }

  boolean isOf(int otherConsumer) {
    return consumer == otherConsumer;
  }

  void add(Delivery delivery) {
    seen++;
    lastQueueId = delivery.queueId();
    lastKey = delivery.key();
  }

  /** Takes the acknowledgement of its newest loan, if it has those of all before that. */
  boolean acknowledge(int ofSession, Delivery delivery) {
    boolean next =
        ofSession == session
            && acknowledged == seen - 1
            && delivery.queueId() == lastQueueId
            && delivery.key() == lastKey;
    acknowledged += next ? 1 : 0;
    return next;
  }

  FrameWriter toFrame() {
    return new FrameWriter(Op.DELIVERED, session)
        .putInt(consumer)
        .putInt(seen)
        .putInt(acknowledged);
  }
}
