package io.spillway.broker.admin;

import io.spillway.admin.AdminException;

/** Makes the exceptions with which an operator's request is refused. */
final class Refusal {
  private Refusal() {}

  static AdminException badRequest(String message) {
    return new AdminException(AdminException.Reason.BAD_REQUEST, message);
  }

  static AdminException notFound(String message) {
    return new AdminException(AdminException.Reason.NOT_FOUND, message);
  }

  static AdminException unavailable(String message) {
    return new AdminException(AdminException.Reason.UNAVAILABLE, message);
  }

  static AdminException conflict(String message) {
    return new AdminException(AdminException.Reason.CONFLICT, message);
  }
}
