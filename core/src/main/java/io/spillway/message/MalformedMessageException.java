package io.spillway.message;

/** Bytes that were offered as a message are not one. */
public final class MalformedMessageException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  MalformedMessageException(String reason) {
    super("The message is malformed: " + reason + ".");
  }
}
