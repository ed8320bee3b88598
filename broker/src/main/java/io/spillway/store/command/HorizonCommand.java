package io.spillway.store.command;

import java.nio.ByteBuffer;

/** Says that a queue's messages up to a sequence may have been delivered, and none beyond it. */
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
