package io.spillway.broker;

import io.spillway.link.Completion;

/** An acknowledgement whose sync nobody waits for, though its write can be waited for. */
record UnsyncedAcknowledgement(Completion acknowledgement) implements Completion {
  static Completion of(Completion acknowledgement) {
    return acknowledgement.equals(DONE) ? DONE : new UnsyncedAcknowledgement(acknowledgement);
  }

  @Override
  public boolean isDone() {
    return true;
  }

  @Override
  public void await() {}

  @Override
  public void awaitWritten() {
    Failures.run(acknowledgement::awaitWritten);
  }
}
