package io.spillway.admin;

/**
 * One part of a queue's diagnosis.
 *
 * @param problem whether it keeps messages or senders waiting until somebody acts
 * @param text a sentence for the operator
 */
public record Finding(Cause cause, boolean problem, String text) {
  /** What has been found. */
  public enum Cause {
    STORE_FAILED,
    DISK_AT_FLOOR,
    PAUSED,
    NO_CONSUMER,
    NOT_STARTED,
    NO_SELECTOR_MATCHES,
    GROUP_HELD,
    HELD,
    STALLED,
    FULL,
    DELAYED,
    FLOWING,
    EMPTY
  }
}
