package io.spillway.link;

import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** A broker's refusal or failure. Its message is written for the application's user. */
public final class BrokerException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** What went wrong; each maps to one kind of JMS exception. */
  public enum Reason {
    INVALID_DESTINATION,
    INVALID_SELECTOR,
    INVALID_CLIENT_ID,
    /** The call is not allowed now, or its link is closed. */
    ILLEGAL_STATE,
    /** A subscription or temporary destination is in use in a way that forbids the call. */
    IN_USE,
    SECURITY,
    /** A limit was reached. Nothing was done. */
    NO_ROOM,
    /** The transaction was rolled back instead. */
    ROLLED_BACK,
    /** The work may or may not have been done. */
    OUTCOME_UNKNOWN,
    /** The calling thread was interrupted while it waited for room. Its flag is still set. */
    INTERRUPTED,
    /** The broker cannot start or go on. Nothing was done. */
    UNAVAILABLE,
    /** A job's schedule is malformed. Only a client that sends jobs is ever told this. */
    INVALID_MESSAGE,
    /** A body was asked for by pointer, and no message has it any more. */
    BODY_GONE,
    /** The file of a message's body is damaged or missing. */
    BODY_DAMAGED
  }

  private final Reason reason;

  public BrokerException(Reason reason, String message) {
    this(reason, message, null);
  }

  public BrokerException(Reason reason, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.reason = reason;
  }

  /**
   * Returns what a future has failed with, as a new exception that has the caller's stack trace.
   */
  public static BrokerException from(@Nullable Throwable thrown) {
    Throwable cause = thrown instanceof CompletionException ? thrown.getCause() : thrown;
    return cause instanceof BrokerException known
        ? new BrokerException(known.reason, String.valueOf(known.getMessage()), known.getCause())
        : new BrokerException(Reason.UNAVAILABLE, String.valueOf(cause), cause);
  }

  public Reason reason() {
    return reason;
  }

  /** Tells whether a body can never be read, so that delivering its message again is no use. */
  public boolean isAboutBody() {
    return reason == Reason.BODY_GONE || reason == Reason.BODY_DAMAGED;
  }
}
