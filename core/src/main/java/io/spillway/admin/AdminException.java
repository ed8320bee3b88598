package io.spillway.admin;

/** A refusal or failure of {@link BrokerAdmin}. Its message is written for the operator. */
public final class AdminException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** What went wrong. */
  public enum Reason {
    /** An argument is wrong. */
    BAD_REQUEST,
    /** The login is wrong, or the user lacks the right {@code manage}. */
    FORBIDDEN,
    NOT_FOUND,
    /** It cannot be done as things are: a queue is in use, say, or full. */
    CONFLICT,
    /** The broker or its disk failed, and part of the work may have been done. */
    UNAVAILABLE
  }

  private final Reason reason;

  public AdminException(Reason reason, String message) {
    super(message);
    this.reason = reason;
  }

  public Reason reason() {
    return reason;
  }
}
