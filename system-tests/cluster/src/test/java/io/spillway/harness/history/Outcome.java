package io.spillway.harness.history;

/** What a client was told about its operation. */
public enum Outcome {
  COMMITTED,
  ROLLED_BACK,
  /** The call failed in a way that allows either, or promised nothing. */
  UNKNOWN
}
