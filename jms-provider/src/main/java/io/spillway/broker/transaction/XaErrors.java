package io.spillway.broker.transaction;

import javax.transaction.xa.XAException;

/** Makes {@link XAException}s that have both a code and a message. */
public final class XaErrors {
  private XaErrors() {}

  public static XAException of(int code, String message) {
    var exception = new XAException(message);
    exception.errorCode = code;
    return exception;
  }

  static XAException of(int code, RuntimeException cause) {
    XAException exception = of(code, String.valueOf(cause.getMessage()));
    exception.initCause(cause);
    return exception;
  }
}
