package io.spillway.broker.queue;

import io.spillway.selector.Equality;
import io.spillway.store.index.MessageKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the first message that a consumer may have: the most urgent lane first, and within it the
 * head and then the backlog, so that the answer is the same whatever is in memory. One search does
 * a bounded amount of work, and leaves the consumer's cursors where it stopped.
 */
final class Dispatcher {
  private static final int MAX_STRIDE = 1024;
  private static final int MAX_STRIDE_BYTES = 1 << 20;
  private static final int MAX_LOOKUPS = 64;

  private final Contents contents;
  private final Head head;
  private final Backlog backlog;
  private final Consumers consumers;
  private final Timers timers;
  private final Absorption absorption;
  private boolean unfinished;

  Dispatcher(Contents contents, Timers timers, Absorption absorption) {
    this.timers = timers;
    this.absorption = absorption;
    this.contents = contents;
    this.head = contents.head;
    this.backlog = contents.backlog;
    this.consumers = contents.consumers;
  }

  /** Tells whether the last search, if it found nothing, should be made again. */
  boolean isUnfinished() {
    return unfinished;
  }

  /** Returns the message, which is left in its place; null if none has been found. */
  @Nullable QueueEntry search(QueueConsumer consumer, long now) {
    unfinished = timers.releaseDue(now);
    if (unfinished || !consumers.hasTurn(consumer)) {
      return null;
    }
    QueueEntry entry = searchPresent(consumer, now);
    boolean conclusive =
        entry != null ? entry.key() < absorption.frontier() : unfinished || absorption.isDone();
    if (conclusive) {
      return entry;
    }
    // A committed transaction may have a message that comes before this one.
    absorption.step();
    unfinished = true;
    return null;
  }

  private @Nullable QueueEntry searchPresent(QueueConsumer consumer, long now) {
    Equality equality = consumer.equality;
    LookupTree tree =
        equality == null
            ? null
            : contents.lookups.treeFor(equality.identifier(), contents.capacity.count());
    if (equality != null && tree != null) {
      return lookUp(consumer, tree, equality.valueHashes(), now);
    }
    for (int number = 0; number < MessageKey.LANES && !unfinished; number++) {
      Lane lane = head.lane(number);
      QueueEntry entry = lane.size() == 0 ? null : searchHead(consumer, number, now);
      if (entry == null && lane.isSpilled()) {
        entry = searchBacklog(consumer, number, now);
      }
      if (entry != null) {
        return entry;
      }
    }
    return null;
  }

  private @Nullable QueueEntry searchHead(QueueConsumer consumer, int number, long now) {
    Lane lane = head.lane(number);
    for (int index = lane.ceiling(consumer.cursors[number]); index < lane.size(); ) {
      QueueEntry entry = lane.get(index);
      if (entry.hasExpired(now)) {
        contents.discard(entry);
      } else if (consumers.accepts(consumer, entry)) {
        return entry;
      } else {
        consumers.advance(consumer, entry.key() + 1);
        index++;
      }
    }
    return null;
  }

  private @Nullable QueueEntry searchBacklog(QueueConsumer consumer, int number, long now) {
    Lane lane = head.lane(number);
    long cursor = consumer.cursors[number];
    if (lane.size() == 0 && cursor <= lane.spilledFrom) {
      head.readBack(lane, now);
      QueueEntry entry = searchHead(consumer, number, now);
      unfinished = lane.isSpilled();
      return entry;
    }
    Backlog.Page page =
        backlog.page(Math.max(cursor, lane.spilledFrom), consumer.stride, MAX_STRIDE_BYTES, now);
    for (QueueEntry entry : backlog.load(page.entries())) {
      if (offer(consumer, entry, now)) {
        consumer.stride = QueueConsumer.FIRST_STRIDE;
        return entry;
      }
    }
    unfinished = page.nextKey() != MessageKey.NONE;
    if (unfinished) {
      consumers.advance(consumer, page.nextKey());
      consumer.stride = Math.min(MAX_STRIDE, 2 * consumer.stride);
    }
    return null;
  }

  /** Tells whether a consumer takes a waiting message, and moves its cursor past it if not. */
  private boolean offer(QueueConsumer consumer, QueueEntry entry, long now) {
    if (entry.hasExpired(now)) {
      contents.discard(entry);
    } else if (consumers.accepts(consumer, entry)) {
      return true;
    }
    consumers.advance(consumer, entry.key() + 1);
    return false;
  }

  private @Nullable QueueEntry lookUp(
      QueueConsumer consumer, LookupTree tree, long[] hashes, long now) {
    unfinished = true;
    if (!tree.isBuilt()) {
      contents.lookups.build(tree);
      return null;
    }
    // Discarding the last message drops the tree, which ends the search too.
    for (int i = 0; i < MAX_LOOKUPS && !contents.lookups.isEmpty(); i++) {
      long key = MessageKey.NONE;
      long keyHash = 0;
      for (long hash : hashes) {
        long candidate = firstUnseen(consumer, tree, hash);
        if (candidate < key) {
          key = candidate;
          keyHash = hash;
        }
      }
      if (key == MessageKey.NONE) {
        unfinished = false;
        return null;
      }
      QueueEntry entry = fetch(tree, keyHash, key, now);
      if (entry == null) {
        consumers.advance(consumer, key + 1);
      } else if (offer(consumer, entry, now)) {
        return entry;
      }
    }
    return null;
  }

  private static long firstUnseen(QueueConsumer consumer, LookupTree tree, long hash) {
    long key = tree.firstKey(hash, consumer.cursors[0]);
    while (key != MessageKey.NONE && key < consumer.cursors[MessageKey.lane(key)]) {
      key = tree.firstKey(hash, consumer.cursors[MessageKey.lane(key)]);
    }
    return key;
  }

  /** Returns the message that a row names if it is waiting, and drops the row if it has gone. */
  private @Nullable QueueEntry fetch(LookupTree tree, long hash, long key, long now) {
    Lane lane = head.laneOf(key);
    QueueEntry entry = lane.find(key);
    if (entry != null) {
      return entry;
    }
    StoredEntry stored = backlog.find(key);
    if (stored == null) {
      tree.remove(hash, key);
      return null;
    }
    return key >= lane.spilledFrom && backlog.isWaiting(stored, now)
        ? backlog.load(List.of(stored)).get(0)
        : null;
  }
}
