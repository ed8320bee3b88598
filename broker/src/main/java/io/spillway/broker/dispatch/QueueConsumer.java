package io.spillway.broker.dispatch;

import io.spillway.broker.statistics.QueueSnapshot;
import io.spillway.selector.Equality;
import io.spillway.selector.Selector;
import org.jspecify.annotations.Nullable;

/** A consumer of one queue. Guarded by the queue's monitor, except for {@link #awaitsWakeUp}. */
public final class QueueConsumer {
  private final @Nullable Selector selector;
  private final @Nullable Equality equality;
  private final boolean exclusive;
  private final Runnable onReady;
  private final int priority;
  private GroupOwner owner;
  private final Cursor cursor;
  private volatile boolean awaitsWakeUp;
  private boolean byWildcard;
  private boolean staysReady;
  private long placeInLine;
  private long lastStall;
  private long stalledUntilMillis;

  // What a diagnosis shows.
  private long delivered;
  private long deliveredAtMillis;
  private long askedAtMillis;
  private boolean foundNothing;
  private PrefetchGauge prefetch = new PrefetchGauge();

  /** Describes a consumer. Its {@code onReady} may run under the queue's lock. */
  public QueueConsumer(
      long sessionId, @Nullable Selector selector, boolean exclusive, Runnable onReady) {
    this(sessionId, selector, exclusive, 0, onReady);
  }

  /** Describes a consumer that comes before those of a lower priority. */
  public QueueConsumer(
      long sessionId,
      @Nullable Selector selector,
      boolean exclusive,
      int priority,
      Runnable onReady) {
    this.priority = priority;
    this.selector = selector;
    this.equality = selector == null ? null : selector.equality().orElse(null);
    this.exclusive = exclusive;
    this.onReady = onReady;
    this.owner = new GroupOwner(sessionId, this);
    this.cursor = new Cursor(selector);
  }

  /** Notes, before it is added to its queue, that it did not name that queue. */
  public QueueConsumer byWildcard() {
    byWildcard = true;
    return this;
  }

  /** Sets, before it is added to its queue, what shows its prefetched messages. */
  public QueueConsumer showing(PrefetchGauge gauge) {
    prefetch = gauge;
    return this;
  }

  /** Notes, before its first take, that each message is followed by a take or a withdrawal. */
  public void keepReadyBetweenTakes() {
    staysReady = true;
  }

  boolean staysReady() {
    return staysReady;
  }

  public PrefetchGauge prefetch() {
    return prefetch;
  }

  public boolean isByWildcard() {
    return byWildcard;
  }

  /** Tells whether its last request asked for a wake-up, which may have come since. */
  public boolean awaitsWakeUp() {
    return awaitsWakeUp;
  }

  void setAwaitsWakeUp(boolean value) {
    awaitsWakeUp = value;
  }

  public boolean isClosed() {
    return owner.consumer() == null;
  }

  /** Tells whether there may be messages that it does not take. */
  boolean isSelective() {
    return selector != null || cursor.excludesAny();
  }

  /** Returns the part of its selector that an index can serve; null if there is none. */
  @Nullable Equality equality() {
    return equality;
  }

  long placeInLine() {
    return placeInLine;
  }

  void setPlaceInLine(long place) {
    placeInLine = place;
  }

  boolean isExclusive() {
    return exclusive;
  }

  Runnable onReady() {
    return onReady;
  }

  GroupOwner owner() {
    return owner;
  }

  /** Makes it a new owner, so that its groups and its turn can pass to others. */
  GroupOwner replaceOwner() {
    GroupOwner former = owner;
    owner = new GroupOwner(former.sessionId(), this);
    former.consumerClosed();
    return former;
  }

  int priority() {
    return priority;
  }

  /** Returns its priority, or less than any for a while after it has held a message too long. */
  long rank(long now) {
    return now < stalledUntilMillis ? Long.MIN_VALUE : priority;
  }

  /** Returns a number that is greater the later it last stalled, or 0 if it never has. */
  long lastStall() {
    return lastStall;
  }

  void stall(long number, long untilMillis) {
    lastStall = number;
    stalledUntilMillis = untilMillis;
  }

  long askedAtMillis() {
    return askedAtMillis;
  }

  Cursor cursor() {
    return cursor;
  }

  void opened(long now) {
    deliveredAtMillis = now;
    askedAtMillis = now;
  }

  void asked(long now) {
    askedAtMillis = now;
    foundNothing = false;
  }

  void foundNothing() {
    foundNothing = true;
  }

  void received(long now) {
    delivered++;
    deliveredAtMillis = now;
  }

  QueueSnapshot.ConsumerState describe(boolean hasTurn, boolean waiting, long now) {
    return new QueueSnapshot.ConsumerState(
        owner.sessionId(),
        selector == null ? "" : selector.text(),
        exclusive,
        priority,
        hasTurn,
        delivered,
        Math.max(0, now - deliveredAtMillis),
        Math.max(0, now - askedAtMillis),
        waiting,
        foundNothing,
        prefetch.messages());
  }
}
