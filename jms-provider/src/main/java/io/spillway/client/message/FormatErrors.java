package io.spillway.client.message;

import jakarta.jms.MessageFormatException;

/** Makes the exceptions that have a cause, for which the JMS API offers no constructor. */
final class FormatErrors {
  private FormatErrors() {}

  static MessageFormatException causedBy(Exception cause, String message) {
    MessageFormatException error = new MessageFormatException(message);
    error.setLinkedException(cause);
    error.initCause(cause);
    return error;
  }
}
