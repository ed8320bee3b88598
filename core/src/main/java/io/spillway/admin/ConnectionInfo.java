package io.spillway.admin;

/**
 * An open connection.
 *
 * @param user empty if anonymous
 * @param clientId empty if it has none
 * @param address the client's, or {@code in-process}
 */
public record ConnectionInfo(
    long id,
    String user,
    String clientId,
    String address,
    State state,
    int sessions,
    int consumers) {

  /** Whether the application has called {@code Connection.start()}. */
  public enum State {
    NEVER_STARTED,
    STARTED,
    STOPPED
  }
}
