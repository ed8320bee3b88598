package io.spillway.broker.queue;

import static java.util.Objects.requireNonNull;

import io.spillway.broker.dispatch.DeliveryHorizon;
import io.spillway.broker.paging.Backlog;
import io.spillway.broker.paging.LookupTree;
import io.spillway.broker.paging.LookupTrees;
import io.spillway.broker.paging.MessageCache;
import io.spillway.broker.paging.PriorityBucket;
import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.paging.StoredEntry;
import io.spillway.broker.storage.Storage;
import io.spillway.message.EncodedMessage;
import io.spillway.selector.Equality;
import io.spillway.selector.Identifier;
import io.spillway.selector.Selector;
import io.spillway.store.index.MessageKey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A walk through one queue for an operator or for the broker itself. It covers, in key order, the
 * waiting and delayed messages that were there when it began. Each step does a bounded amount of
 * work under the queue's monitor. Used by one thread.
 */
public final class QueueScan {
  private static final int STEP_MESSAGES = 256;
  public static final int STEP_BYTES = 512 << 10;
  private static final Identifier MESSAGE_ID = Identifier.of("JMSMessageID");

  private final MessageQueue queue;
  private final Storage storage;
  private final QueueContents contents;
  private final MessageCache cache;
  private final Backlog backlog;
  private final LookupTrees lookups;
  private final DeliveryHorizon horizon;
  private final @Nullable Selector selector;
  private final long lastKey;
  private long lastSequence;
  private long cursor;
  private boolean largeAllowed = true;
  private boolean atLarge;
  private boolean endsEarly;
  private long lastStepBytes;

  /**
   * A message that a step has come to.
   *
   * @param notBefore when its delay ends, or 0 if it is not delayed
   */
  public record Found(QueueEntry entry, long notBefore) {}

  /** A message that is in flight until it has been moved or {@linkplain #giveBack given back}. */
  public record Claim(InFlightMessage message, long notBefore) {}

  QueueScan(
      MessageQueue queue,
      Storage storage,
      QueueContents contents,
      MessageCache cache,
      Backlog backlog,
      LookupTrees lookups,
      DeliveryHorizon horizon,
      @Nullable Selector selector,
      long firstKey,
      long lastKey) {
    this.queue = queue;
    this.storage = storage;
    this.contents = contents;
    this.cache = cache;
    this.backlog = backlog;
    this.lookups = lookups;
    this.horizon = horizon;
    this.selector = selector;
    this.cursor = firstKey;
    this.lastKey = lastKey;
    this.lastSequence = storage.allocateSequences(0) - 1;
  }

  /** Returns the sequence of the newest message that it can cover. */
  public long lastSequence() {
    return lastSequence;
  }

  /**
   * Leaves out what came after an earlier scan's {@link #lastSequence}. Call it before any step.
   */
  public void endAt(long sequence) {
    lastSequence = Math.min(lastSequence, sequence);
    endsEarly = true;
  }

  /** Tells, before any step, whether it selects every waiting and delayed message. */
  public boolean selectsAll() {
    return selector == null && cursor == 0 && lastKey == MessageKey.NONE && !endsEarly;
  }

  public boolean isAtEnd() {
    return cursor == MessageKey.NONE;
  }

  /** Returns the key at which the next step starts. */
  public long cursor() {
    return cursor;
  }

  /** Sets whether a step may read a message that is larger than a step, or must stop before it. */
  public void allowLargeMessage(boolean allowed) {
    largeAllowed = allowed;
  }

  /** Tells whether the last step stopped before such a message. */
  public boolean isAtLargeMessage() {
    return atLarge;
  }

  /** Returns the size of the messages that the last step looked at. */
  public long lastStepBytes() {
    return lastStepBytes;
  }

  /** Takes a step, and returns the selected messages that it came to, which may be none. */
  public List<Found> look(long limit) {
    synchronized (queue) {
      long now = storage.now();
      return isReady(now) && !contents.catchUp() ? select(limit, now) : List.of();
    }
  }

  /** As {@link #look}, and puts the messages in flight. */
  public List<Claim> claim(long limit) {
    synchronized (queue) {
      long now = storage.now();
      List<Claim> claims = new ArrayList<>();
      for (Found found : look(limit)) {
        claims.add(new Claim(queue.inFlight().claim(found.entry(), now), found.notBefore()));
      }
      return claims;
    }
  }

  /** Puts claimed messages back as they were, delays included. */
  public void giveBack(List<Claim> claims) {
    synchronized (queue) {
      claims.forEach(claim -> queue.inFlight().unclaim(claim.message(), claim.notBefore()));
    }
  }

  /** As {@link #look}, but destroys the messages and returns their number. */
  public int discard(long limit) {
    synchronized (queue) {
      long now = storage.now();
      if (!isReady(now)) {
        return 0;
      }
      if (selector != null) {
        List<Found> found = look(limit);
        found.forEach(each -> contents.discard(each.entry()));
        return found.size();
      }
      // No body is needed, so none is read.
      List<Candidate> candidates =
          nextInBucket((int) Math.min(limit, STEP_MESSAGES), Long.MAX_VALUE);
      for (Candidate each : candidates) {
        if (each.inMemory() != null) {
          contents.discard(each.inMemory());
        }
      }
      contents.discardAll(onDiskOnly(candidates));
      return candidates.size();
    }
  }

  /** Takes a step, destroys those of the selected messages that pass a test, and counts them. */
  public int discardIf(Predicate<EncodedMessage> unwanted) {
    synchronized (queue) {
      int discarded = 0;
      for (Found found : look(STEP_MESSAGES)) {
        if (unwanted.test(found.entry().message())) {
          contents.discard(found.entry());
          discarded++;
        }
      }
      return discarded;
    }
  }

  /**
   * Takes a step towards destroying the waiting message that was sent first, if it passes a test.
   * Returns false if there is none that does.
   */
  boolean discardOldestIf(Predicate<EncodedMessage> unwanted) {
    synchronized (queue) {
      long now = storage.now();
      if (!isReady(now) || contents.catchUp()) {
        return !isAtEnd();
      }
      QueueEntry oldest = cache.oldest(now);
      if (oldest == null || !unwanted.test(oldest.message())) {
        return false;
      }
      contents.discard(oldest);
      return true;
    }
  }

  /** Does a piece of whatever must be done before the queue can be read, if anything. */
  private boolean isReady(long now) {
    if (!queue.isOpen() || isAtEnd()) {
      cursor = MessageKey.NONE;
      return false;
    }
    boolean merged = contents.merge();
    contents.releaseDue(now);
    queue.maintenance().schedule();
    return !merged;
  }

  /** A message that is known by its index entry, or is in memory. */
  private record Candidate(long key, @Nullable StoredEntry stored, @Nullable QueueEntry inMemory) {
    int size() {
      return inMemory != null ? inMemory.message().size() : requireNonNull(stored).indexed().size();
    }
  }

  private List<Found> select(long limit, long now) {
    List<Candidate> candidates =
        withinStep(
            nextCandidates(
                selector == null ? (int) Math.min(limit, STEP_MESSAGES) : STEP_MESSAGES));
    Iterator<QueueEntry> loaded = backlog.load(onDiskOnly(candidates)).iterator();
    List<Found> found = new ArrayList<>();
    for (Candidate each : candidates) {
      QueueEntry entry = each.inMemory() != null ? each.inMemory() : loaded.next();
      if (found.size() == limit) {
        cursor = each.key();
        break;
      }
      if (!entry.hasExpired(now)
          && !contents.isReplaced(entry.key(), entry.message())
          && (selector == null
              || selector.matches(entry.message(), horizon.deliveryCount(entry)))) {
        long notBefore = each.stored() == null ? 0 : each.stored().indexed().notBefore();
        found.add(new Found(entry, notBefore > now ? notBefore : 0));
      }
    }
    return found;
  }

  /** Cuts the candidates to a step's bytes. Cached ones count too, since they get copied. */
  private List<Candidate> withinStep(List<Candidate> candidates) {
    atLarge = false;
    lastStepBytes = 0;
    for (int i = 0; i < candidates.size(); i++) {
      Candidate each = candidates.get(i);
      if (lastStepBytes + each.size() > STEP_BYTES && (i > 0 || !largeAllowed)) {
        atLarge = each.size() > STEP_BYTES;
        cursor = each.key();
        return candidates.subList(0, i);
      }
      lastStepBytes += each.size();
    }
    return candidates;
  }

  private static List<StoredEntry> onDiskOnly(List<Candidate> candidates) {
    return candidates.stream().map(Candidate::stored).filter(Objects::nonNull).toList();
  }

  private List<Candidate> nextCandidates(int limit) {
    Equality equality = selector == null ? null : selector.equality().orElse(null);
    LookupTree tree = equality == null ? null : treeFor(equality.identifier());
    if (equality == null || tree == null || (!tree.isBuilt() && diskIsFull())) {
      return nextInBucket(limit, STEP_BYTES);
    }
    if (!tree.isBuilt()) {
      lookups.build(tree);
      return List.of();
    }
    return nextInTree(tree, equality.valueHashes(), limit);
  }

  /** Builds a look-up tree only for {@code JMSMessageID}, since each tree slows every send. */
  private @Nullable LookupTree treeFor(Identifier identifier) {
    boolean useTree = (identifier.equals(MESSAGE_ID) && !diskIsFull()) || lookups.has(identifier);
    return useTree ? lookups.treeFor(identifier, contents.depth()) : null;
  }

  /** A tree takes disk, and a scan finds the same messages with none. */
  private boolean diskIsFull() {
    return storage.diskFloor().isBlockingSends();
  }

  private List<Candidate> nextInTree(LookupTree tree, long[] hashes, int limit) {
    List<Candidate> candidates = new ArrayList<>();
    long bytes = 0;
    for (int i = 0; i < limit && bytes < STEP_BYTES && !isAtEnd(); i += hashes.length) {
      long key = MessageKey.NONE;
      for (long hash : hashes) {
        key = Math.min(key, tree.firstKey(hash, cursor));
      }
      if (tree.isLost()) {
        return candidates; // It reads as empty. The next step starts afresh.
      }
      if (key != MessageKey.NONE && isCovered(key)) {
        QueueEntry entry = cache.find(key);
        StoredEntry stored = entry == null ? backlog.find(key) : null;
        if (entry != null || (stored != null && backlog.isUnclaimed(stored))) {
          candidates.add(new Candidate(key, stored, entry));
          bytes += stored == null ? 0 : stored.indexed().size();
        }
      }
      moveTo(key == MessageKey.NONE ? key : key + 1);
    }
    return candidates;
  }

  /** Merges the cache with the stores, since delayed messages lie among those in memory. */
  private List<Candidate> nextInBucket(int limit, long maxBytes) {
    int number = MessageKey.bucket(cursor);
    PriorityBucket bucket = cache.bucket(number);
    Predicate<StoredEntry> notCached =
        entry -> backlog.isUnclaimed(entry) && bucket.find(entry.key()) == null;
    Backlog.Page page = backlog.page(cursor, limit, maxBytes, notCached);
    List<Candidate> candidates = new ArrayList<>();
    page.entries().forEach(entry -> candidates.add(new Candidate(entry.key(), entry, null)));
    int first = bucket.ceiling(cursor);
    int end = Math.min(bucket.ceiling(page.nextKey()), first + limit + 1);
    for (int i = first; i < end; i++) {
      candidates.add(new Candidate(bucket.get(i).key(), null, bucket.get(i)));
    }
    candidates.sort(Comparator.comparingLong(Candidate::key));
    long next = candidates.size() > limit ? candidates.get(limit).key() : page.nextKey();
    boolean bucketIsDone = next == MessageKey.NONE || MessageKey.sequence(next) > lastSequence;
    moveTo(bucketIsDone ? MessageKey.inBucket(number + 1, 0) : next);
    return candidates.stream().limit(limit).filter(each -> isCovered(each.key())).toList();
  }

  private boolean isCovered(long key) {
    return key <= lastKey && MessageKey.sequence(key) <= lastSequence;
  }

  private void moveTo(long key) {
    cursor = key > lastKey || MessageKey.bucket(key) >= MessageKey.BUCKETS ? MessageKey.NONE : key;
  }
}
