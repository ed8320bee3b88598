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

  /** Providers often keep the telling part in the innermost cause. */
  static String describe(Throwable problem) {
    Throwable root = problem;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String outer = String.valueOf(problem.getMessage());
    return problem.getMessage() == null
        ? root.toString()
        : outer.contains(String.valueOf(root.getMessage())) && root.getMessage() != null
            ? outer
            : outer + " (" + root + ")";
  }
}
