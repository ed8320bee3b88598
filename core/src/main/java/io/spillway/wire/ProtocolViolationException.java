package io.spillway.wire;

/** The other end has broken the protocol, and the link must be closed. */
public final class ProtocolViolationException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Says what is wrong, in words that can follow a colon. */
  public ProtocolViolationException(String problem) {
    super(problem);
  }
}
