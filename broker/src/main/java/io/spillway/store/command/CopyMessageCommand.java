package io.spillway.store.command;

import java.nio.ByteBuffer;
import java.util.List;

/**
 * Writes a live message again with its current delivery state, so that reclaim can discard the
 * segment that held it.
 */
public record CopyMessageCommand(AddMessageCommand original) implements Command {
  static final byte TYPE = 2;

  @Override
  public int size() {
    return original.size();
  }

  @Override
  public void writeTo(ByteBuffer out) {
    original.writeAs(TYPE, out);
  }

  @Override
  public List<ByteBuffer> tail() {
    return original.tail();
  }

  @Override
  public void writeHeadTo(ByteBuffer out) {
    original.writeHeadAs(TYPE, out);
  }

  @Override
  public void accept(CommandVisitor visitor, long location) {
    visitor.copy(this, location);
  }
}
