package io.spillway.broker.error;

import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import java.util.Objects;

/** Makes a {@link BrokerException} for each of the common {@link Reason}s. */
public final class BrokerErrors {
  private BrokerErrors() {}

  public static BrokerException noRoom(String message) {
    return new BrokerException(Reason.NO_ROOM, message);
  }

  public static BrokerException inUse(String message) {
    return new BrokerException(Reason.IN_USE, message);
  }

  public static BrokerException illegalState(String message) {
    return new BrokerException(Reason.ILLEGAL_STATE, message);
  }

  public static BrokerException invalidDestination(String message) {
    return new BrokerException(Reason.INVALID_DESTINATION, message);
  }

  public static BrokerException invalidMessage(String message) {
    return new BrokerException(Reason.INVALID_MESSAGE, message);
  }

  public static BrokerException security(String message) {
    return new BrokerException(Reason.SECURITY, message);
  }

  /** The same for every cause, so that a refusal gives away no names. */
  public static BrokerException wrongLogin() {
    return security("The user name or password is wrong.");
  }

  public static BrokerException unavailable(String message) {
    return new BrokerException(Reason.UNAVAILABLE, message);
  }

  /** Returns a failure as it is, or as one of the broker's if it is a store's. */
  public static BrokerException of(Throwable failure) {
    String message = Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    return failure instanceof BrokerException own
        ? own
        : new BrokerException(Reason.UNAVAILABLE, message, failure);
  }

  public static BrokerException brokerClosed() {
    return unavailable("The broker has been closed.");
  }
}
