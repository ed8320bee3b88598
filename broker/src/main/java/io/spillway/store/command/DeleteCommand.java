package io.spillway.store.command;

import java.nio.ByteBuffer;

/** Deletes a definition, and any messages in the queue that it defined. */
public record DeleteCommand(long id) implements Command {
  static final byte TYPE = 9;

  @Override
  public int size() {
    return 1 + Long.BYTES;
  }

  @Override
  public void writeTo(ByteBuffer out) {
    out.put(TYPE).putLong(id);
  }

  @Override
  public void accept(CommandVisitor visitor, long location) {
    visitor.delete(this);
  }
}
