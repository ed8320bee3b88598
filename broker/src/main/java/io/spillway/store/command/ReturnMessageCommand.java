package io.spillway.store.command;

import java.nio.ByteBuffer;

/**
 * Puts a delivered message back in its place.
 *
 * @param deliveries how many delivery attempts it has now used up
 * @param notBefore the time before which it may not be delivered again, or 0
 */
public record ReturnMessageCommand(long queueId, long key, int deliveries, long notBefore)
    implements Command {
  static final byte TYPE = 4;

  @Override
  public int size() {
    return 1 + 3 * Long.BYTES + Integer.BYTES;
  }

  @Override
  public void writeTo(ByteBuffer out) {
    out.put(TYPE).putLong(queueId).putLong(key).putInt(deliveries).putLong(notBefore);
  }

  @Override
  public void accept(CommandVisitor visitor, long location) {
    visitor.returnMessage(this);
  }
}
