package io.spillway.config;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one queue, or of each subscription to one topic. {@link Setting} says what each
 * means. A limit that is not set has the largest value of its type.
 *
 * @param deadLetterQueue the text of a {@link NameTemplate}
 * @param expiryQueue the same; null if expired messages are discarded
 * @param ackTimeout zero if there is none
 * @param lastValueKey null unless it is a last-value queue
 */
public record QueueSettings(
    int highWatermark,
    int lowWatermark,
    long maxMessages,
    long maxBytes,
    WhenFull whenFull,
    int maxDeliveries,
    Duration redeliveryDelay,
    double redeliveryMultiplier,
    Duration maxRedeliveryDelay,
    String deadLetterQueue,
    boolean exclusive,
    @Nullable String expiryQueue,
    Duration ackTimeout,
    @Nullable String lastValueKey) {
  /** Enough for a replay of a hundred thousand queues. */
  private static final long MAX_ADVISORY_BYTES = 64 * Units.MB;

  /** Returns these settings, but with expired messages discarded. */
  public QueueSettings withoutExpiryQueue() {
    return discardingExpired(maxMessages, maxBytes, whenFull);
  }

  /** Returns the settings of a topic's retained messages, whose own limits refuse no send. */
  public QueueSettings forRetained() {
    return discardingExpired(Long.MAX_VALUE, Long.MAX_VALUE, whenFull);
  }

  /** Returns the settings of a subscription to advisories, which have no sender that could wait. */
  public QueueSettings forAdvisories() {
    return discardingExpired(
        maxMessages, Math.min(maxBytes, MAX_ADVISORY_BYTES), WhenFull.DROP_OLDEST);
  }

  /**
   * Returns these settings for a queue that is in use with others. It keeps those that its present
   * consumers, their messages and its index depend on.
   */
  public QueueSettings replacing(QueueSettings old) {
    return new QueueSettings(
        highWatermark,
        lowWatermark,
        maxMessages,
        maxBytes,
        whenFull,
        maxDeliveries,
        redeliveryDelay,
        redeliveryMultiplier,
        maxRedeliveryDelay,
        deadLetterQueue,
        old.exclusive,
        expiryQueue,
        old.ackTimeout,
        old.lastValueKey);
  }

  private QueueSettings discardingExpired(long messageLimit, long byteLimit, WhenFull atLimit) {
    return new QueueSettings(
        highWatermark,
        lowWatermark,
        messageLimit,
        byteLimit,
        atLimit,
        maxDeliveries,
        redeliveryDelay,
        redeliveryMultiplier,
        maxRedeliveryDelay,
        deadLetterQueue,
        exclusive,
        null,
        ackTimeout,
        lastValueKey);
  }
}
