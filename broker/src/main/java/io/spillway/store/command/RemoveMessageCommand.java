package io.spillway.store.command;

import java.nio.ByteBuffer;

/** Removes a message from one queue for good. */
public record RemoveMessageCommand(long queueId, long key) implements Command {
  static final byte TYPE = 3;

  @Override
  public int size() {
    return 1 + 2 * Long.BYTES;
  }

  @Override
  public void writeTo(ByteBuffer out) {
    out.put(TYPE).putLong(queueId).putLong(key);
  }

  @Override
  public void accept(CommandVisitor visitor, long location) {
    visitor.remove(this);
  }
}
