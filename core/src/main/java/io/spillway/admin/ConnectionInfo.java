package io.spillway.admin;

/**
 * An open connection.
 *
 * @param id the time at which it was opened, in milliseconds, or a little later to make it unique
 * @param user empty if anonymous
 * @param clientId empty if it has none
 * @param address the client's, or {@code in-process}
 * @param protocol {@code spillway}, {@code openwire}, {@code amqp}, {@code stomp} or {@link
 *     #EMBEDDED}
 * @param prefetched the messages that its consumers have been sent ahead of their application
 */
public record ConnectionInfo(
    long id,
    String user,
    String clientId,
    String address,
    State state,
    int sessions,
    int consumers,
    @Since(2) String protocol,
    @Since(2) long prefetched) {

  /** What stands for the protocol of a {@code vm://} connection. */
  public static final String EMBEDDED = "embedded";

  /** Whether the application has called {@code Connection.start()}. */
  public enum State {
    NEVER_STARTED,
    STARTED,
    STOPPED
  }
}
