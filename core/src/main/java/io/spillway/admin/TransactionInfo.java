package io.spillway.admin;

/**
 * An open transaction or XA branch, or a session with unacknowledged messages.
 *
 * @param id an XA branch's Xid as {@code FORMAT:GLOBAL:QUALIFIER} in hex, or a session's number
 * @param connectionId 0 for an XA branch, which any connection may complete
 * @param user empty if anonymous
 * @param ageMillis since a branch began or was recovered, or a session took the first message it
 *     holds
 */
public record TransactionInfo(
    String id,
    State state,
    long connectionId,
    String user,
    long sent,
    long received,
    long ageMillis) {

  /** What kind of work it is, and how far it has come. */
  public enum State {
    /** A session that is not transacted, and has yet to acknowledge. */
    UNACKNOWLEDGED,
    LOCAL,
    XA_ACTIVE,
    XA_PREPARED,
    XA_COMMITTED_BY_HAND,
    XA_ROLLED_BACK_BY_HAND
  }
}
