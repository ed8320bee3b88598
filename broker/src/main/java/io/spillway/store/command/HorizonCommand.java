package io.spillway.store.command;

import java.nio.ByteBuffer;

/**
 * Records a queue's delivery horizon. Messages up to this sequence may have been delivered, so
 * after a crash they are flagged as redelivered. Later ones have not been.
 */
public record HorizonCommand(long queueId, long sequence) implements Command {
  static final byte TYPE = 10;

  @Override
  public int size() {
    return 1 + 2 * Long.BYTES;
  }

  @Override
  public void writeTo(ByteBuffer out) {
    out.put(TYPE).putLong(queueId).putLong(sequence);
  }

  @Override
  public void accept(CommandVisitor visitor, long location) {
    visitor.horizon(this);
  }
}
