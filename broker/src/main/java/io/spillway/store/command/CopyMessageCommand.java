package io.spillway.store.command;

import java.nio.ByteBuffer;

/** Restates a live message and its read state, so that the segment that held it can go. */
public record CopyMessageCommand(AddMessageCommand restated) implements Command {
  static final byte TYPE = 2;

  @Override
  public int size() {
    return restated.size();
  }

  @Override
  public void writeTo(ByteBuffer out) {
    restated.writeAs(TYPE, out);
  }

  @Override
  public void accept(CommandVisitor visitor, long location) {
    visitor.copy(this, location);
  }
}
