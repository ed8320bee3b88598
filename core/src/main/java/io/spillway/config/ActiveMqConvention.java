package io.spillway.config;

import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Names and properties that ActiveMQ gives a meaning, and Spillway does not. They are legal, so
 * they cannot be refused, but a program that relies on one would wait for messages in vain. The
 * first use of each kind is logged.
 */
public enum ActiveMqConvention {
  NOTIFICATIONS("gets no notifications. Use the advisory topics, ActiveMQ.Advisory.>."),
  DEAD_LETTERS("gets no dead letters unless the setting deadLetterQueue names it."),
  LAST_VALUE("is an ordinary property, unless the destination's lastValueKey names it.");

  private final String difference;

  @SuppressWarnings("ImmutableEnumChecker") // Each convention is logged once in a JVM.
  private final AtomicBoolean logged = new AtomicBoolean();

  ActiveMqConvention(String difference) {
    this.difference = difference;
  }

  /** Logs a destination's name, if it is the first of a kind that ActiveMQ reads otherwise. */
  public static void noticeName(String name, boolean isQueue) {
    ActiveMqConvention convention = ofName(name, isQueue);
    if (convention != null) {
      convention.logOnce(name);
    }
  }

  static @Nullable ActiveMqConvention ofName(String name, boolean isQueue) {
    if (!isQueue) {
      return name.equals("activemq.notifications") ? NOTIFICATIONS : null;
    }
    return name.equals("ActiveMQ.DLQ") ? DEAD_LETTERS : null;
  }

  /** The same for the name of a message's property. */
  public static void noticeProperty(String name) {
    if (name.equals("_AMQ_LVQ_NAME")) {
      LAST_VALUE.logOnce(name);
    }
  }

  private void logOnce(String name) {
    if (!logged.getAndSet(true)) {
      LoggerFactory.getLogger(ActiveMqConvention.class)
          .warn("Unlike in ActiveMQ, {} {}", Printable.quote(name), difference);
    }
  }
}
