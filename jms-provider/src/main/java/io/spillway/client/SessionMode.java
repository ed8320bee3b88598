package io.spillway.client;

import jakarta.jms.JMSException;
import jakarta.jms.Session;

/** How a session acknowledges what it receives. */
public enum SessionMode {
  TRANSACTED(Session.SESSION_TRANSACTED),
  AUTO(Session.AUTO_ACKNOWLEDGE),
  CLIENT(Session.CLIENT_ACKNOWLEDGE),
  DUPS_OK(Session.DUPS_OK_ACKNOWLEDGE),
  /** One message at a time, by the number that ActiveMQ Classic gives it. */
  INDIVIDUAL(4),
  /** The same, by the number that Artemis gives it. */
  ARTEMIS_INDIVIDUAL(101);

  private final int number;

  SessionMode(int number) {
    this.number = number;
  }

  public static SessionMode of(int number) throws JMSException {
    for (SessionMode mode : values()) {
      if (mode.number == number) {
        return mode;
      }
    }
    throw new JMSException(
        "There is no session mode "
            + number
            + ". Use one of Session's constants, or 4 or 101 for individual acknowledgement.");
  }

  public int number() {
    return number;
  }

  boolean isAutomatic() {
    return this == AUTO || this == DUPS_OK;
  }

  boolean isIndividual() {
    return this == INDIVIDUAL || this == ARTEMIS_INDIVIDUAL;
  }
}
