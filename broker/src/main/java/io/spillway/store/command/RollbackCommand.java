package io.spillway.store.command;

import java.nio.ByteBuffer;

/** Drops the messages that a transaction added, and releases those that it still holds. */
public record RollbackCommand(long transactionId) implements Command {
  static final byte TYPE = 7;

  @Override
  public int size() {
    return 1 + Long.BYTES;
  }

  @Override
  public void writeTo(ByteBuffer out) {
    out.put(TYPE).putLong(transactionId);
  }

  @Override
  public void accept(CommandVisitor visitor, long location) {
    visitor.rollback(this);
  }
}
