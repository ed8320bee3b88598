package io.spillway.jms;

import io.spillway.config.Units;

/**
 * How often and how soon a client's messages come again, in place of ActiveMQ Classic's class of
 * this name. Each setter does what the URL option {@code redeliveryPolicy.NAME} does, for the later
 * connections of every factory that has this policy. Times are in milliseconds.
 *
 * <p>What is not set is left to the destination's settings, though its getter returns Classic's
 * default. A setter throws {@link IllegalArgumentException} for a value that is refused. The policy
 * is safe for several threads.
 */
public final class RedeliveryPolicy {
  public static final int NO_MAXIMUM_REDELIVERIES = -1;
  public static final int DEFAULT_MAXIMUM_REDELIVERIES = 6;

  private final PolicyOptions options = new PolicyOptions("redeliveryPolicy.");

  public RedeliveryPolicy() {}

  public int getMaximumRedeliveries() {
    return count(options.get("maximumRedeliveries", "6"));
  }

  /** Sets how many deliveries may follow the first, or -1 for no limit. */
  public void setMaximumRedeliveries(int value) {
    options.set("maximumRedeliveries", value);
  }

  public long getInitialRedeliveryDelay() {
    return millis(options.get("initialRedeliveryDelay", "1000"));
  }

  public void setInitialRedeliveryDelay(long value) {
    options.set("initialRedeliveryDelay", value);
  }

  public long getRedeliveryDelay() {
    return millis(options.get("redeliveryDelay", "1000"));
  }

  public void setRedeliveryDelay(long value) {
    options.set("redeliveryDelay", value);
  }

  public long getMaximumRedeliveryDelay() {
    return millis(options.get("maximumRedeliveryDelay", "-1"));
  }

  /** Sets the longest delay, or -1 for no limit. */
  public void setMaximumRedeliveryDelay(long value) {
    options.set("maximumRedeliveryDelay", value);
  }

  public boolean isUseExponentialBackOff() {
    return Boolean.parseBoolean(options.get("useExponentialBackOff", "false"));
  }

  public void setUseExponentialBackOff(boolean value) {
    options.set("useExponentialBackOff", value);
  }

  public double getBackOffMultiplier() {
    return Double.parseDouble(options.get("backOffMultiplier", "5"));
  }

  public void setBackOffMultiplier(double value) {
    options.set("backOffMultiplier", value);
  }

  public boolean isUseCollisionAvoidance() {
    return Boolean.parseBoolean(options.get("useCollisionAvoidance", "false"));
  }

  /** Is logged and ignored. */
  public void setUseCollisionAvoidance(boolean value) {
    options.set("useCollisionAvoidance", value);
  }

  public short getCollisionAvoidancePercent() {
    return Short.parseShort(options.get("collisionAvoidancePercent", "15"));
  }

  /** Is logged and ignored. */
  public void setCollisionAvoidancePercent(short value) {
    options.set("collisionAvoidancePercent", value);
  }

  public boolean isPreDispatchCheck() {
    return Boolean.parseBoolean(options.get("preDispatchCheck", "true"));
  }

  /** Is logged and ignored. */
  public void setPreDispatchCheck(boolean value) {
    options.set("preDispatchCheck", value);
  }

  /** Is refused: the broker's destination settings give one destination a policy of its own. */
  public void setQueue(String name) {
    options.set("queue", name);
  }

  /** Is refused: the broker's destination settings give one destination a policy of its own. */
  public void setTopic(String name) {
    options.set("topic", name);
  }

  PolicyOptions options() {
    return options;
  }

  private static int count(String text) {
    return (int) Math.min(Long.parseLong(text), Integer.MAX_VALUE);
  }

  /** A URL may give a unit. */
  private static long millis(String text) {
    return text.equals("-1") ? -1 : Units.parseMillis(text);
  }
}
