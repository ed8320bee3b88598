package io.spillway.jms;

import org.jspecify.annotations.Nullable;

/**
 * How many messages a remote consumer fetches ahead, in place of ActiveMQ Classic's {@code
 * ActiveMQPrefetchPolicy}. Each setter does what the URL option {@code prefetchPolicy.NAME} does,
 * for the later connections of every factory that has this policy.
 *
 * <p>The getter of a value that is not set returns Classic's default. A setter throws {@link
 * IllegalArgumentException} for a value that is refused. The policy is safe for several threads.
 */
public final class PrefetchPolicy {
  private final PolicyOptions options = new PolicyOptions("prefetchPolicy.");

  public PrefetchPolicy() {}

  /** Sets the setting {@code prefetch}, which serves every kind of consumer. */
  public void setAll(int count) {
    options.set("all", count);
  }

  public int getQueuePrefetch() {
    String inForce = options.ownersSetting("prefetch");
    return number(inForce != null ? inForce : options.lastGiven("queuePrefetch", "all"), 1000);
  }

  /** Sets the setting {@code prefetch}, which serves every kind of consumer. */
  public void setQueuePrefetch(int count) {
    options.set("queuePrefetch", count);
  }

  public int getTopicPrefetch() {
    return number(options.lastGiven("topicPrefetch", "all"), Short.MAX_VALUE);
  }

  /** Is logged and ignored. */
  public void setTopicPrefetch(int count) {
    options.set("topicPrefetch", count);
  }

  public int getDurableTopicPrefetch() {
    return number(options.lastGiven("durableTopicPrefetch", "all"), 100);
  }

  /** Is logged and ignored. */
  public void setDurableTopicPrefetch(int count) {
    options.set("durableTopicPrefetch", count);
  }

  public int getOptimizeDurableTopicPrefetch() {
    return number(options.lastGiven("optimizeDurableTopicPrefetch", "all"), 1000);
  }

  /** Is logged and ignored. */
  public void setOptimizeDurableTopicPrefetch(int count) {
    options.set("optimizeDurableTopicPrefetch", count);
  }

  public int getQueueBrowserPrefetch() {
    return number(options.lastGiven("queueBrowserPrefetch", "all"), 500);
  }

  /** Is logged and ignored. */
  public void setQueueBrowserPrefetch(int count) {
    options.set("queueBrowserPrefetch", count);
  }

  public int getMaximumPendingMessageLimit() {
    return number(options.lastGiven("maximumPendingMessageLimit"), 0);
  }

  /** Is refused unless it is 0 or -1: the broker's {@code maxMessages} bounds a subscription. */
  public void setMaximumPendingMessageLimit(int count) {
    options.set("maximumPendingMessageLimit", count);
  }

  PolicyOptions options() {
    return options;
  }

  private static int number(@Nullable String text, int byDefault) {
    return text == null ? byDefault : Integer.parseInt(text.strip());
  }
}
