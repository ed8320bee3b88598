package io.spillway.store.command;

import java.nio.ByteBuffer;

/**
 * Ends each append that a cluster has replicated. The numbers run on from one leader to the next,
 * so a node that reads the Raft log again can skip exactly what its journal has.
 */
public record AppendNumberCommand(long number) implements Command {
  static final byte TYPE = 11;

  @Override
  public int size() {
    return 1 + Long.BYTES;
  }

  @Override
  public void writeTo(ByteBuffer out) {
    out.put(TYPE).putLong(number);
  }

  @Override
  public void accept(CommandVisitor visitor, long location) {
    visitor.appendNumber(this, location);
  }
}
