package io.spillway.broker.queue;

import io.spillway.broker.queue.GroupBacklogs.Stretch;
import io.spillway.selector.Equality;
import io.spillway.store.index.MessageKey;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One search for the first message that a consumer may have: the most urgent lane first, and within
 * it the head and then the backlog, so that the answer is the same whatever is in memory. It does a
 * bounded amount of work, and leaves the consumer's cursor where it stopped.
 */
final class Dispatcher {
  private static final int MAX_STRIDE_BYTES = 1 << 20;
  private static final int MAX_LOOKUPS = 64;

  /** A smaller message is read without asking the consumer's budget first. */
  private static final int LARGE_BYTES = 64 << 10;

  private final MessageQueue queue;
  private final Contents contents;
  private final MessageCache head;
  private final Backlog backlog;
  private final QueueConsumer consumer;
  private final LongPredicate admit;
  private final long now;
  private Outcome outcome = Outcome.NOTHING;

  /** Why a search has returned no message. */
  enum Outcome {
    NOTHING,
    /** It has done its share of work, and should be made again. */
    UNFINISHED,
    /** The consumer's budget has no room for the next message. */
    NOT_ADMITTED
  }

  Dispatcher(MessageQueue queue, QueueConsumer consumer, LongPredicate admit, long now) {
    this.queue = queue;
    this.contents = queue.contents;
    this.head = contents.head;
    this.backlog = contents.backlog;
    this.consumer = consumer;
    this.admit = admit;
    this.now = now;
  }

  Outcome outcome() {
    return outcome;
  }

  /** Returns the message, which is left in its place; null if none has been found. */
  @Nullable QueueEntry search() {
    if (queue.timers.releaseDue(now)) {
      return stop(Outcome.UNFINISHED);
    }
    if (!contents.consumers.hasTurn(consumer)) {
      return null;
    }
    QueueEntry entry = searchPresent();
    if (outcome != Outcome.NOT_ADMITTED && goesBackForGroup(entry)) {
      return stop(Outcome.UNFINISHED);
    }
    if (outcome == Outcome.NOTHING
        && queue.merger.frontier() < (entry != null ? entry.key() : MessageKey.NONE)) {
      // A committed transaction may have a message that comes before this one.
      queue.merger.step();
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
    GroupBacklogs backlogs = consumer.cursor.groupBacklogs();
    if (backlogs == null) {
      return false;
    }
    if (contents.capacity.count() <= GroupBacklogs.SHORT) {
      backlogs.revisitAll();
      return true;
    }
    Predicate<Stretch> reached =
        each -> hasReached(each.from(), found) && contents.consumers.mayOwn(consumer, each.group());
    DelayedRedeliveries delayed = contents.delayedRedeliveries;
    for (Stretch next = backlogs.first(reached); next != null; next = backlogs.first(reached)) {
      if (delayed == null
          || !delayed.holdsUp(next.group(), next.from())
          || !delayed.holdsUp(next.group(), next.to() - 1)) {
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
        : outcome == Outcome.NOTHING || key <= consumer.cursor.at(MessageKey.bucket(key));
  }

  private boolean mustWaitForRedelivery(QueueEntry entry) {
    if (!contents.mayDelayRedeliveries
        || (!consumer.exclusive && entry.message().groupId() == null)) {
      return false;
    }
    DelayedRedeliveries delayed = contents.trackDelayedRedeliveries();
    long firstKey = consumer.exclusive ? delayed.firstKey() : MessageKey.NONE;
    if (delayed.isLost()) {
      queue.timers.retryDelayedRedeliveries(now);
    } else if (!delayed.isComplete()) {
      delayed.scan();
      outcome = Outcome.UNFINISHED;
    } else {
      return firstKey < entry.key();
    }
    return true;
  }

  private @Nullable QueueEntry searchPresent() {
    Equality equality = consumer.equality;
    LookupTree tree = equality == null ? null : contents.lookups.find(equality.identifier());
    if (equality != null && tree != null && tree.isBuilt()) {
      return lookUp(tree, equality.valueHashes());
    }
    QueueEntry entry = scan(tree);
    if (equality != null && tree == null && consumer.skippedInARow > Lookups.DEEP) {
      consumer.skippedInARow = 0;
      contents.lookups.start(equality.identifier(), false);
    }
    return entry;
  }

  private @Nullable QueueEntry scan(@Nullable LookupTree unbuilt) {
    for (int number = 0; number < MessageKey.BUCKETS && outcome == Outcome.NOTHING; number++) {
      PriorityBucket lane = head.lane(number);
      QueueEntry entry = lane.size() == 0 ? null : scanHead(lane, number);
      if (entry == null && lane.isSpilled()) {
        entry =
            lane.size() == 0 && consumer.cursor.at(number) <= lane.spilledFrom
                ? readBack(lane, number)
                : scanBacklog(lane, number, unbuilt);
      }
      if (entry != null) {
        return entry;
      }
    }
    return null;
  }

  private @Nullable QueueEntry scanHead(PriorityBucket lane, int number) {
    for (int index = lane.ceiling(consumer.cursor.at(number));
        index < lane.size();
        index = lane.ceiling(consumer.cursor.at(number))) {
      QueueEntry entry = lane.get(index);
      if (offer(entry)) {
        return entry;
      }
    }
    return null;
  }

  private @Nullable QueueEntry readBack(PriorityBucket lane, int number) {
    Backlog.Page page = head.planReadBack(lane, now);
    if (!mayRead(page)) {
      return null;
    }
    head.fill(lane, page);
    QueueEntry entry = scanHead(lane, number);
    if (entry == null) {
      head.trim();
      outcome = head.lane(number).isSpilled() ? Outcome.UNFINISHED : outcome;
    }
    return entry;
  }

  private @Nullable QueueEntry scanBacklog(
      PriorityBucket lane, int number, @Nullable LookupTree unbuilt) {
    Cursor cursor = consumer.cursor;
    long fromKey = Math.max(cursor.at(number), lane.spilledFrom);
    Backlog.Page page = backlog.page(fromKey, cursor.stride(), MAX_STRIDE_BYTES, now);
    if (!mayRead(page)) {
      return null;
    }
    List<QueueEntry> entries = backlog.load(page.entries());
    boolean learnt = unbuilt != null && Lookups.learn(unbuilt, fromKey, entries, page.nextKey());
    cursor.lengthenStride();
    for (QueueEntry entry : entries) {
      if (!cursor.isPast(entry.key()) && offer(entry)) {
        return entry;
      }
    }
    if (page.nextKey() == MessageKey.NONE) {
      return null;
    }
    contents.consumers.advance(consumer, page.nextKey());
    if (unbuilt != null && !learnt) {
      // Many consumers that scan one backlog then share the work of building its tree.
      contents.lookups.build(unbuilt);
    }
    return stop(Outcome.UNFINISHED);
  }

  /** Tells whether the consumer takes a waiting message, and moves its cursor past it if not. */
  private boolean offer(QueueEntry entry) {
    if (entry.hasExpired(now)) {
      if (queue.expiry().expire(entry)) {
        return false; // It has gone, so the cursor can stay.
      }
    } else if (contents.consumers.accepts(consumer, entry)) {
      return true;
    }
    contents.consumers.skip(consumer, entry.key());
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
        contents.consumers.skip(consumer, key);
      } else if (offer(entry)) {
        return entry;
      }
    }
    return stop(Outcome.UNFINISHED);
  }

  private long firstUnseen(LookupTree tree, long hash) {
    Cursor cursor = consumer.cursor;
    long key = tree.firstKey(hash, cursor.at(0));
    while (key != MessageKey.NONE && cursor.isPast(key)) {
      key = tree.firstKey(hash, cursor.at(MessageKey.bucket(key)));
    }
    return key;
  }

  /** Returns the message that a row names if it is waiting, and otherwise drops the row. */
  private @Nullable QueueEntry fetch(LookupTree tree, long hash, long key) {
    PriorityBucket lane = head.laneOf(key);
    QueueEntry entry = lane.find(key);
    if (entry != null) {
      return entry;
    }
    StoredEntry stored = backlog.find(key);
    if (stored == null || key < lane.spilledFrom || !backlog.isWaiting(stored, now)) {
      tree.remove(hash, key);
      return null;
    }
    var page = new Backlog.Page(List.of(stored), key + 1);
    return mayRead(page) ? backlog.load(page.entries()).get(0) : null;
  }
}
