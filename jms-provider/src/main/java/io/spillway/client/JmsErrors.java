package io.spillway.client;

import io.spillway.link.BrokerException;
import jakarta.jms.IllegalStateException;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.TransactionRolledBackException;
import java.util.function.Supplier;

/** The one place where a broker's failures become the exceptions that JMS names. */
final class JmsErrors {
  private JmsErrors() {}

  /** Converts a failure. The error code is the name of its reason. */
  static JMSException from(BrokerException failure) {
    String text = failure.getMessage();
    String code = failure.reason().name();
    JMSException converted =
        switch (failure.reason()) {
          case INVALID_DESTINATION -> new InvalidDestinationException(text, code);
          case INVALID_SELECTOR -> new InvalidSelectorException(text, code);
          case INVALID_MESSAGE -> new MessageFormatException(text, code);
          case INVALID_CLIENT_ID -> new InvalidClientIDException(text, code);
          case ILLEGAL_STATE, IN_USE -> new IllegalStateException(text, code);
          case SECURITY -> new JMSSecurityException(text, code);
          case NO_ROOM -> new ResourceAllocationException(text, code);
          case ROLLED_BACK -> new TransactionRolledBackException(text, code);
          case OUTCOME_UNKNOWN, INTERRUPTED, UNAVAILABLE, BODY_GONE, BODY_DAMAGED ->
              new JMSException(text, code);
        };
    converted.initCause(failure);
    converted.setLinkedException(failure);
    return converted;
  }

  /** Makes a call to the broker, and converts its failure. */
  static <T> T get(Supplier<T> call) throws JMSException {
    try {
      return call.get();
    } catch (BrokerException e) {
      throw from(e);
    }
  }

  static void run(Runnable call) throws JMSException {
    try {
      call.run();
    } catch (BrokerException e) {
      throw from(e);
    }
  }

  static IllegalStateException closed(String what) {
    return new IllegalStateException("The " + what + " is closed. Create a new one.");
  }

  /** Reports an interrupted wait, and sets the thread's flag again. */
  static JMSException interrupted(String awaited, InterruptedException cause) {
    Thread.currentThread().interrupt();
    String text = "The thread was interrupted while it waited for " + awaited + ".";
    return from(new BrokerException(BrokerException.Reason.INTERRUPTED, text, cause));
  }
}
