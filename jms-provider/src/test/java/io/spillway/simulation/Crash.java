package io.spillway.simulation;

/** Ends the simulated process. It is an error so that no handler in the broker can survive it. */
final class Crash extends Error {
  private static final long serialVersionUID = 1L;

  Crash() {
    super("The simulated process has ended", null, false, false);
  }
}
