package io.spillway.store.command;

import java.nio.ByteBuffer;

/**
 * Defines an id as a queue, a subscription or a prepared transaction. A later definition of the
 * same id replaces this one.
 *
 * @param definition bytes that only the broker understands
 */
public record DefineCommand(long id, ByteBuffer definition) implements Command {
  static final byte TYPE = 8;

  @Override
  public int size() {
    return 1 + Long.BYTES + definition.remaining();
  }

  @Override
  public void writeTo(ByteBuffer out) {
    out.put(TYPE).putLong(id).put(definition.duplicate());
  }

  static DefineCommand read(ByteBuffer in) {
    long id = in.getLong();
    return new DefineCommand(id, ByteBuffer.allocate(in.remaining()).put(in).flip());
  }

  @Override
  public void accept(CommandVisitor visitor, long location) {
    visitor.define(this, location);
  }
}
