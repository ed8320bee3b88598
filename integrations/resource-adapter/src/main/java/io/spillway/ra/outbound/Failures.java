package io.spillway.ra.outbound;

import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.resource.ResourceException;

/** Converts between the container's exceptions and JMS exceptions, and builds the refusals. */
final class Failures {
  private Failures() {}

  static ResourceException forContainer(JMSException e) {
    return e instanceof JMSSecurityException
        ? new jakarta.resource.spi.SecurityException(e.getMessage(), e)
        : new jakarta.resource.spi.EISSystemException(e.getMessage(), e);
  }

  /** Returns the provider's own exception if the container has only wrapped one. */
  static JMSException forApplication(ResourceException e) {
    for (Throwable cause = e; cause != null; cause = cause.getCause()) {
      if (cause instanceof JMSException original) {
        return original;
      }
    }
    var failure = new JMSException("The container failed the call. " + e.getMessage(), null, e);
    failure.initCause(e);
    return failure;
  }

  /** Refuses what section 12.2 of the specification forbids in a web or bean container. */
  static jakarta.jms.IllegalStateException forbidden(String what, String instead) {
    return new jakarta.jms.IllegalStateException(
        what + " is not allowed in a web or enterprise bean container. " + instead);
  }

  static jakarta.jms.IllegalStateException noListeners(String what) {
    return forbidden(what, "Use a message-driven bean.");
  }

  static jakarta.jms.IllegalStateException noAsyncSend() {
    return forbidden("An asynchronous send", "Send without a CompletionListener.");
  }

  static jakarta.jms.IllegalStateException closed(String what) {
    return new jakarta.jms.IllegalStateException("The " + what + " is closed. Create a new one.");
  }
}
