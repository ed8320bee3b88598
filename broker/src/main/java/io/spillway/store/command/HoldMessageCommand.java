package io.spillway.store.command;

import java.nio.ByteBuffer;

/** Records that a transaction has received a message, which its commit will remove. */
public record HoldMessageCommand(long transactionId, long queueId, long key) implements Command {
  static final byte TYPE = 5;

  @Override
  public int size() {
    return 1 + 3 * Long.BYTES;
  }

  @Override
  public void writeTo(ByteBuffer out) {
    out.put(TYPE).putLong(transactionId).putLong(queueId).putLong(key);
  }

  @Override
  public void accept(CommandVisitor visitor, long location) {
    visitor.hold(this);
  }
}
