package io.spillway.store.command;

import java.nio.ByteBuffer;

/**
 * Commits all that was added and held under a transaction's id, however much that is. Each added
 * message's sequence is {@code firstSequence} plus its place in the transaction.
 */
public record CommitCommand(long transactionId, long firstSequence, long count) implements Command {
  static final byte TYPE = 6;

  @Override
  public int size() {
    return 1 + 3 * Long.BYTES;
  }

  @Override
  public void writeTo(ByteBuffer out) {
    out.put(TYPE).putLong(transactionId).putLong(firstSequence).putLong(count);
  }

  @Override
  public void accept(CommandVisitor visitor, long location) {
    visitor.commit(this, location);
  }
}
