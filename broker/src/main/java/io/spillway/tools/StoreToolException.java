package io.spillway.tools;

/** A store tool could not do its work. It has left nothing half written. */
public final class StoreToolException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  StoreToolException(String message) {
    super(message);
  }

  StoreToolException(String message, Throwable cause) {
    super(message, cause);
  }
}
