package io.spillway.client.message;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;

/**
 * A producer's settings for one send.
 *
 * @param timeToLive in milliseconds; 0 or less for a message that never expires
 * @param deliveryDelay in milliseconds; 0 or less for none
 */
public record SendOptions(
    int deliveryMode,
    int priority,
    long timeToLive,
    long deliveryDelay,
    boolean disableMessageId,
    boolean disableTimestamp) {
  private static final int MAX_PRIORITY = 9;

  public static int validMode(int mode) throws JMSException {
    if (mode != DeliveryMode.PERSISTENT && mode != DeliveryMode.NON_PERSISTENT) {
      throw new JMSException(
          "There is no delivery mode " + mode + ". Use PERSISTENT or NON_PERSISTENT.");
    }
    return mode;
  }

  public static int validPriority(int priority) throws JMSException {
    if (priority < 0 || priority > MAX_PRIORITY) {
      throw new JMSException("There is no priority " + priority + ". Use 0 to 9.");
    }
    return priority;
  }
}
