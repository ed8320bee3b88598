package io.spillway.link;

import io.spillway.admin.AdminException;
import java.util.Objects;

/** The one place where a broker's failures become the admin interface's. */
public final class AdminErrors {
  private AdminErrors() {}

  public static AdminException from(RuntimeException failure) {
    if (failure instanceof AdminException known) {
      return known;
    }
    var converted =
        new AdminException(
            failure instanceof BrokerException known
                ? reasonOf(known)
                : AdminException.Reason.UNAVAILABLE,
            Objects.requireNonNullElse(failure.getMessage(), failure.toString()));
    converted.initCause(failure);
    return converted;
  }

  public static AdminException closed() {
    return new AdminException(
        AdminException.Reason.UNAVAILABLE,
        "This admin interface has been closed. Create a new one.");
  }

  private static AdminException.Reason reasonOf(BrokerException failure) {
    return switch (failure.reason()) {
      case INVALID_DESTINATION, INVALID_SELECTOR, INVALID_CLIENT_ID ->
          AdminException.Reason.BAD_REQUEST;
      case SECURITY -> AdminException.Reason.FORBIDDEN;
      case ILLEGAL_STATE, IN_USE, NO_ROOM, ROLLED_BACK -> AdminException.Reason.CONFLICT;
      case OUTCOME_UNKNOWN, INTERRUPTED, UNAVAILABLE -> AdminException.Reason.UNAVAILABLE;
    };
  }
}
