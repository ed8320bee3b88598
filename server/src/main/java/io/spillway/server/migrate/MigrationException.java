package io.spillway.server.migrate;

/** A failure whose message tells the user what happened and what to do. */
final class MigrationException extends Exception {
  private static final long serialVersionUID = 1L;

  MigrationException(String message) {
    super(message);
  }

  MigrationException(String message, Throwable cause) {
    super(message + " " + describe(cause), cause);
  }

  /** Describes a failure with its root cause, where providers often put the useful part. */
  static String describe(Throwable problem) {
    Throwable root = problem;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String outer = problem.getMessage();
    if (outer == null) {
      return root.toString();
    }
    return root.getMessage() != null && outer.contains(root.getMessage())
        ? outer
        : outer + " (" + root + ")";
  }
}
