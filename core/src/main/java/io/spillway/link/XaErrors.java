package io.spillway.link;

import javax.transaction.xa.XAException;

/** Makes {@link XAException}s that have both a code and a message. */
public final class XaErrors {
  private XaErrors() {}

  public static XAException of(int code, String message) {
    var exception = new XAException(message);
    exception.errorCode = code;
    return exception;
  }

  /** Tells whether a session is out of its branch after {@code end} has failed like this. */
  public static boolean endsBranch(XAException failure) {
    // These two refuse the call and change nothing.
    return failure.errorCode != XAException.XAER_PROTO
        && failure.errorCode != XAException.XAER_INVAL;
  }

  public static XAException of(int code, RuntimeException cause) {
    XAException exception = of(code, String.valueOf(cause.getMessage()));
    exception.initCause(cause);
    return exception;
  }
}
