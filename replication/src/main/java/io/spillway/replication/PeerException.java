package io.spillway.replication;

/** A call on another node has failed. */
final class PeerException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  enum Kind {
    UNREACHABLE,
    TLS_FAILED,
    /** It has answered, and the message is its reason. */
    REFUSED,
    /** Its own copy of what was asked for is missing or damaged. */
    DAMAGED
  }

  private final Kind kind;

  PeerException(Kind kind, String message) {
    super(message);
    this.kind = kind;
  }

  Kind kind() {
    return kind;
  }
}
