package io.spillway.broker.dispatch;

import io.spillway.broker.dispatch.GroupBacklogs.Stretch;
import io.spillway.broker.paging.Backlog;
import io.spillway.broker.paging.LookupTree;
import io.spillway.broker.paging.LookupTrees;
import io.spillway.broker.paging.MessageCache;
import io.spillway.broker.paging.PriorityBucket;
import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.paging.StoredEntry;
import io.spillway.broker.paging.Timers;
import io.spillway.broker.storage.VolumeStalledException;
import io.spillway.link.PrefetchConsumer.Want;
import io.spillway.selector.Equality;
import io.spillway.store.index.MessageKey;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One search for the first message that a consumer may receive. It starts with the most urgent
 * bucket, and searches its cache and then its backlog, so the answer does not depend on what is in
 * memory. It does a bounded amount of work, and leaves the consumer's cursor where it stopped.
 */
public final class Dispatcher {
  private static final int MAX_STRIDE_BYTES = 1 << 20;
  private static final int MAX_LOOKUPS = 64;
  private static final long RETRY_MILLIS = 1000;

  /** A smaller message is read without asking the consumer's budget first. */
  private static final int LARGE_BYTES = 64 << 10;

  private final Source source;
  private final MessageCache cache;
  private final Backlog backlog;
  private final LookupTrees lookups;
  private final Timers timers;
  private final Consumers consumers;
  private final QueueConsumer consumer;
  private final LongPredicate admit;
  private final long now;
  private Outcome outcome = Outcome.NOTHING;

  /** Why a search has returned no message. */
  private enum Outcome {
    NOTHING,
    /** It has done its share of work, and should be made again. */
    UNFINISHED,
    /** The consumer's budget has no room for the next message. */
    NOT_ADMITTED
  }

  /** The changes that a search may have to make to its queue. */
  public interface Source {
    long depth();

    /** Places some of the messages whose delays have ended, and tells whether any had. */
    boolean releaseDue(long now);

    /** Merges some more of a large commit that may have messages before a key; false if none. */
    boolean mergeBefore(long key);

    /** Deals with a waiting message that has expired, and tells whether it has left the queue. */
    boolean expire(QueueEntry entry);
  }

  /** Prepares a search. It asks {@code admit} with the size of what it is about to read or take. */
  public Dispatcher(
      Source source,
      MessageCache cache,
      Backlog backlog,
      LookupTrees lookups,
      Timers timers,
      Consumers consumers,
      QueueConsumer consumer,
      LongPredicate admit,
      long now) {
    this.source = source;
    this.cache = cache;
    this.backlog = backlog;
    this.lookups = lookups;
    this.timers = timers;
    this.consumers = consumers;
    this.consumer = consumer;
    this.admit = admit;
    this.now = now;
  }

  /** Tells whether the search stopped for having done its share of work, and must be repeated. */
  public boolean isUnfinished() {
    return outcome == Outcome.UNFINISHED;
  }

  /**
   * Returns the consumer's next message, which is left in its place. If there is none, returns
   * null, and has the consumer wait for a wake-up if it wants one.
   */
  public @Nullable QueueEntry next(Want want) {
    consumer.asked(now);
    QueueEntry entry;
    try {
      entry = consumers.isPaused() ? null : search();
    } catch (VolumeStalledException e) {
      awaitWakeUpIf(want); // It is woken when the volume answers again.
      return null;
    }
    if (isUnfinished()) {
      return null;
    }
    if (entry != null && backlog.isBodyOnStalledVolume(entry)) {
      cache.trim();
      awaitWakeUpIf(want); // Or it would fail to read the body, and take the message again at once.
      return null;
    }
    if (entry != null && mayTake(entry, want)) {
      if (!consumers.giveWay(consumer, entry, now)) {
        return entry;
      }
      cache.trim();
      awaitWakeUpIf(want);
      return null;
    }
    if (entry != null || outcome == Outcome.NOT_ADMITTED) {
      cache.trim();
      consumers.wakeOne(); // This consumer may have been woken for the message that it declines.
      return null;
    }
    consumer.cursor().resetSkippedInARow();
    if (!consumers.isPaused()) {
      consumer.foundNothing();
    }
    awaitWakeUpIf(want);
    return null;
  }

  /** A message is not prefetched if another consumer may turn out to have a better claim to it. */
  private boolean mayTake(QueueEntry entry, Want want) {
    return !want.isAhead()
        || !(consumers.decidesGroup(consumer, entry)
            || consumers.isOutranked(consumer, entry, now));
  }

  private void awaitWakeUpIf(Want want) {
    if (want.awaitsWakeUp()) {
      consumers.awaitWakeUp(consumer);
    }
  }

  private @Nullable QueueEntry search() {
    if (source.releaseDue(now)) {
      return stop(Outcome.UNFINISHED);
    }
    if (!consumers.hasTurn(consumer)) {
      return null;
    }
    QueueEntry entry = searchWaiting();
    if (outcome != Outcome.NOT_ADMITTED && goesBackForGroup(entry)) {
      return stop(Outcome.UNFINISHED);
    }
    if (outcome == Outcome.NOTHING
        && source.mergeBefore(entry != null ? entry.key() : MessageKey.NONE)) {
      // A committed transaction may have a message that comes before this one.
      return stop(Outcome.UNFINISHED);
    }
    return entry == null || mustWaitForRedelivery(entry) || !isAdmitted(entry.message().size())
        ? null
        : entry;
  }

  private @Nullable QueueEntry stop(Outcome why) {
    outcome = why;
    return null;
  }

  private boolean isAdmitted(long bytes) {
    outcome = admit.test(bytes) ? outcome : Outcome.NOT_ADMITTED;
    return outcome != Outcome.NOT_ADMITTED;
  }

  private boolean mayRead(Backlog.Page page) {
    return page.entries().size() != 1 || page.bytes() < LARGE_BYTES || isAdmitted(page.bytes());
  }

  /** Sends the cursor back if a resumed group may have a message before what it has reached. */
  private boolean goesBackForGroup(@Nullable QueueEntry found) {
    GroupBacklogs backlogs = consumer.cursor().groupBacklogs();
    if (backlogs == null) {
      return false;
    }
    if (source.depth() <= GroupBacklogs.SHORT) {
      backlogs.revisitAll();
      return true;
    }
    Predicate<Stretch> reached =
        each -> hasReached(each.from(), found) && consumers.mayOwn(consumer, each.group());
    for (Stretch next = backlogs.first(reached); next != null; next = backlogs.first(reached)) {
      if (!consumers.isHeldUp(next.group(), next.from())
          || !consumers.isHeldUp(next.group(), next.to() - 1)) {
        backlogs.revisitWindow(next);
        return true;
      }
      backlogs.remove(next); // The group has failed again, and its new delay has noted the stretch.
    }
    return false;
  }

  private boolean hasReached(long key, @Nullable QueueEntry found) {
    return found != null
        ? key < found.key()
        : outcome == Outcome.NOTHING || key <= consumer.cursor().at(MessageKey.bucket(key));
  }

  private boolean mustWaitForRedelivery(QueueEntry entry) {
    DelayedRedeliveries delayed = consumers.delayedRedeliveriesFor(consumer, entry);
    if (delayed == null) {
      return false;
    }
    long firstKey = consumer.isExclusive() ? delayed.firstKey() : MessageKey.NONE;
    if (delayed.isLost()) {
      timers.add(0, 0, now + RETRY_MILLIS); // When this timer ends, the trees are built again.
    } else if (!delayed.isComplete()) {
      delayed.scan(backlog, timers.nextDue());
      outcome = Outcome.UNFINISHED;
    } else {
      return firstKey < entry.key();
    }
    return true;
  }

  private @Nullable QueueEntry searchWaiting() {
    Equality equality = consumer.equality();
    LookupTree tree = equality == null ? null : lookups.find(equality.identifier());
    if (equality != null && tree != null && tree.isBuilt()) {
      return lookUp(tree, equality.valueHashes());
    }
    QueueEntry entry = scan(tree);
    if (equality != null && tree == null && consumer.cursor().skippedInARow() > LookupTrees.DEEP) {
      consumer.cursor().resetSkippedInARow();
      lookups.start(equality.identifier(), false);
    }
    return entry;
  }

  private @Nullable QueueEntry scan(@Nullable LookupTree unbuilt) {
    for (int number = 0; number < MessageKey.BUCKETS && outcome == Outcome.NOTHING; number++) {
      PriorityBucket bucket = cache.bucket(number);
      QueueEntry entry = bucket.size() == 0 ? null : scanCache(bucket, number);
      if (entry == null && bucket.isSpilled()) {
        entry =
            bucket.size() == 0 && consumer.cursor().at(number) <= bucket.spilledFrom()
                ? readBack(bucket, number)
                : scanBacklog(bucket, number, unbuilt);
      }
      if (entry != null) {
        return entry;
      }
    }
    return null;
  }

  private @Nullable QueueEntry scanCache(PriorityBucket bucket, int number) {
    for (int index = bucket.ceiling(consumer.cursor().at(number));
        index < bucket.size();
        index = bucket.ceiling(consumer.cursor().at(number))) {
      QueueEntry entry = bucket.get(index);
      if (offer(entry)) {
        return entry;
      }
    }
    return null;
  }

  private @Nullable QueueEntry readBack(PriorityBucket bucket, int number) {
    Backlog.Page page = cache.planReadBack(bucket, now);
    if (!mayRead(page)) {
      return null;
    }
    cache.fill(bucket, page);
    QueueEntry entry = scanCache(bucket, number);
    if (entry == null) {
      cache.trim();
      outcome = cache.bucket(number).isSpilled() ? Outcome.UNFINISHED : outcome;
    }
    return entry;
  }

  private @Nullable QueueEntry scanBacklog(
      PriorityBucket bucket, int number, @Nullable LookupTree unbuilt) {
    Cursor cursor = consumer.cursor();
    long fromKey = Math.max(cursor.at(number), bucket.spilledFrom());
    Backlog.Page page = backlog.page(fromKey, cursor.stride(), MAX_STRIDE_BYTES, now);
    if (!mayRead(page)) {
      return null;
    }
    List<QueueEntry> entries = backlog.load(page.entries());
    boolean added = unbuilt != null && unbuilt.addPage(fromKey, entries, page.nextKey());
    cursor.lengthenStride();
    for (QueueEntry entry : entries) {
      if (!cursor.isPast(entry.key()) && offer(entry)) {
        return entry;
      }
    }
    if (page.nextKey() == MessageKey.NONE) {
      return null;
    }
    consumers.advance(consumer, page.nextKey());
    if (unbuilt != null && !added) {
      // Many consumers that scan one backlog then share the work of building its tree.
      lookups.build(unbuilt);
    }
    return stop(Outcome.UNFINISHED);
  }

  /** Tells whether the consumer takes a waiting message, and moves its cursor past it if not. */
  private boolean offer(QueueEntry entry) {
    if (entry.hasExpired(now)) {
      if (source.expire(entry)) {
        return false; // It has gone, so the cursor can stay.
      }
    } else if (consumers.accepts(consumer, entry)) {
      return true;
    }
    consumers.skip(consumer, entry.key());
    return false;
  }

  private @Nullable QueueEntry lookUp(LookupTree tree, long[] hashes) {
    for (int i = 0; i < MAX_LOOKUPS; i++) {
      long key = MessageKey.NONE;
      long keyHash = 0;
      for (long hash : hashes) {
        long candidate = firstUnseen(tree, hash);
        if (candidate < key) {
          key = candidate;
          keyHash = hash;
        }
      }
      if (tree.isLost()) {
        break; // It has failed, or has gone with the queue's last message.
      }
      QueueEntry entry = key == MessageKey.NONE ? null : fetch(tree, keyHash, key);
      if (key == MessageKey.NONE || outcome == Outcome.NOT_ADMITTED) {
        return null;
      }
      if (entry == null) {
        consumers.skip(consumer, key);
      } else if (offer(entry)) {
        return entry;
      }
    }
    return stop(Outcome.UNFINISHED);
  }

  private long firstUnseen(LookupTree tree, long hash) {
    Cursor cursor = consumer.cursor();
    long key = tree.firstKey(hash, cursor.at(0));
    while (key != MessageKey.NONE && cursor.isPast(key)) {
      key = tree.firstKey(hash, cursor.at(MessageKey.bucket(key)));
    }
    return key;
  }

  /** Returns the message that a row names if it is waiting, and otherwise drops the row. */
  private @Nullable QueueEntry fetch(LookupTree tree, long hash, long key) {
    PriorityBucket bucket = cache.bucketOf(key);
    QueueEntry entry = bucket.find(key);
    if (entry != null) {
      return entry;
    }
    StoredEntry stored = backlog.find(key);
    if (stored == null || key < bucket.spilledFrom() || !backlog.isWaiting(stored, now)) {
      tree.remove(hash, key);
      return null;
    }
    var page = new Backlog.Page(List.of(stored), key + 1);
    return mayRead(page) ? backlog.load(page.entries()).get(0) : null;
  }
}
