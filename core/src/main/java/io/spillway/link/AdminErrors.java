package io.spillway.link;

import io.spillway.admin.AdminException;
import io.spillway.admin.AdminException.Reason;
import java.util.Objects;

/** The one place where a broker's failures become the admin interface's. */
public final class AdminErrors {
  private AdminErrors() {}

  public static AdminException from(RuntimeException failure) {
    if (failure instanceof AdminException known) {
      return known;
    }
    Reason reason = failure instanceof BrokerException known ? reasonOf(known) : Reason.UNAVAILABLE;
    String text = Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    var converted = new AdminException(reason, text);
    converted.initCause(failure);
    return converted;
  }

  public static AdminException closed() {
    return new AdminException(
        Reason.UNAVAILABLE, "This admin interface has been closed. Create a new one.");
  }

  private static Reason reasonOf(BrokerException failure) {
    return switch (failure.reason()) {
      case INVALID_DESTINATION, INVALID_SELECTOR, INVALID_MESSAGE, INVALID_CLIENT_ID ->
          Reason.BAD_REQUEST;
      case SECURITY -> Reason.FORBIDDEN;
      case ILLEGAL_STATE, IN_USE, NO_ROOM, ROLLED_BACK, BODY_GONE -> Reason.CONFLICT;
      case OUTCOME_UNKNOWN, INTERRUPTED, UNAVAILABLE, BODY_DAMAGED -> Reason.UNAVAILABLE;
    };
  }
}
