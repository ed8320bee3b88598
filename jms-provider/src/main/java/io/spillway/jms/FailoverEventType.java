package io.spillway.jms;

/** What a {@link FailoverEventListener} is told. */
public enum FailoverEventType {
  /**
   * The connection has lost its broker. One of the other two events follows, unless it is closed.
   */
  FAILURE_DETECTED,
  /** The connection has reconnected. */
  FAILOVER_COMPLETED,
  /** The connection has failed for good. */
  FAILOVER_FAILED
}
