package io.spillway.protocol.openwire.codec;

import io.spillway.link.BrokerException;
import java.util.Objects;
import javax.transaction.xa.XAException;

/** An error for a client. It travels as the name of a class and a text, with no stack trace. */
public record Failure(Kind kind, String text) {
  /** A char takes up to three bytes, and a string in a frame less than 32 KB. */
  private static final int MAX_TEXT_LENGTH = 10_000;

  /** The exception that the client throws. */
  public enum Kind {
    GENERAL("JMSException"),
    INVALID_DESTINATION("InvalidDestinationException"),
    INVALID_SELECTOR("InvalidSelectorException"),
    INVALID_CLIENT_ID("InvalidClientIDException"),
    INVALID_MESSAGE("MessageFormatException"),
    ILLEGAL_STATE("IllegalStateException"),
    NO_ROOM("ResourceAllocationException"),
    ROLLED_BACK("TransactionRolledBackException"),
    /** The client throws a {@code JMSSecurityException}, and disconnects if it was logging in. */
    SECURITY("java.lang.SecurityException"),
    XA("javax.transaction.xa.XAException");

    private final String className;

    Kind(String className) {
      this.className = className;
    }

    String className(WireFormat format) {
      return className.contains(".") ? className : format.jmsPackage() + "." + className;
    }
  }

  public Failure {
    // The end stays, since an XA code is there.
    if (text.length() > MAX_TEXT_LENGTH) {
      int kept = MAX_TEXT_LENGTH / 2;
      text = text.substring(0, kept - 3) + "..." + text.substring(text.length() - kept);
    }
  }

  public static Failure of(BrokerException refusal) {
    Kind kind =
        switch (refusal.reason()) {
          case INVALID_DESTINATION -> Kind.INVALID_DESTINATION;
          case INVALID_SELECTOR -> Kind.INVALID_SELECTOR;
          case INVALID_CLIENT_ID -> Kind.INVALID_CLIENT_ID;
          case INVALID_MESSAGE -> Kind.INVALID_MESSAGE;
          case ILLEGAL_STATE, IN_USE -> Kind.ILLEGAL_STATE;
          case SECURITY -> Kind.SECURITY;
          case NO_ROOM -> Kind.NO_ROOM;
          case ROLLED_BACK -> Kind.ROLLED_BACK;
          case OUTCOME_UNKNOWN, INTERRUPTED, UNAVAILABLE, BODY_GONE, BODY_DAMAGED -> Kind.GENERAL;
        };
    return new Failure(kind, String.valueOf(refusal.getMessage()));
  }

  /** The protocol has no field for the code, so the client looks for it at the end of the text. */
  public static Failure of(XAException refusal) {
    String text = Objects.requireNonNullElse(refusal.getMessage(), "The XA call failed.");
    return new Failure(Kind.XA, text + " xaErrorCode:" + refusal.errorCode);
  }

  public static Failure unsupported(String text) {
    return new Failure(Kind.GENERAL, text);
  }
}
