package io.spillway.simulation;

/** The fate of one operation. Until it is certain, a crash may undo it, but only as a whole. */
final class Outcome {
  private boolean certain;

  boolean isCertain() {
    return certain;
  }

  void confirm() {
    certain = true;
  }
}
