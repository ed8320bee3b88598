package io.spillway.broker.paging;

import io.spillway.broker.storage.Storage;
import io.spillway.broker.storage.StorageTier;
import io.spillway.config.QueueSettings;
import io.spillway.store.index.MessageKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The waiting messages at the front of one queue, which are in memory. This is the watermark spill:
 * at the high watermark, or when the memory budget is used up, further messages stay on disk only.
 * At the low watermark they are read back.
 */
public final class MessageCache {
  private static final int READ_BACK_MESSAGES = 512;
  private static final int MAX_PEEKS = 64;
  private static final int READ_BACK_BYTES = 512 << 10;

  /** With less free memory than this, the cache asks other queues to give some up. */
  private static final int MIN_ROOM_BYTES = 64 << 10;

  private static final int ALL_BUCKETS = (1 << MessageKey.BUCKETS) - 1;
  private static final @Nullable PriorityBucket[] NO_BUCKETS =
      new PriorityBucket[MessageKey.BUCKETS];

  private final Storage storage;
  private final Backlog backlog;
  private QueueSettings settings;
  private @Nullable PriorityBucket[] buckets = NO_BUCKETS;
  private int count;
  private long bytes;
  private int timesShed;
  private boolean readingAhead;

  /** A bit for each bucket that has waiting messages on disk only, or may have. */
  private int spilledBuckets;

  /**
   * The size up to which the cache reads ahead. It grows by what consumers take, and falls when the
   * queue gives up memory, so that many queues in a small budget do not push each other out.
   */
  private int readAheadBytes = READ_BACK_BYTES;

  public MessageCache(Storage storage, Backlog backlog, QueueSettings settings) {
    this.storage = storage;
    this.backlog = backlog;
    this.settings = settings;
  }

  /** Takes up other watermarks, from the next message on. */
  public void setSettings(QueueSettings others) {
    settings = others;
  }

  public PriorityBucket bucket(int number) {
    PriorityBucket bucket = buckets[number];
    if (bucket != null) {
      return bucket;
    }
    return (spilledBuckets & 1 << number) != 0 ? openBucket(number) : PriorityBucket.NONE;
  }

  private PriorityBucket openBucket(int number) {
    buckets = buckets == NO_BUCKETS ? new PriorityBucket[MessageKey.BUCKETS] : buckets;
    PriorityBucket bucket = buckets[number];
    if (bucket == null) {
      bucket = new PriorityBucket();
      if ((spilledBuckets & 1 << number) != 0) {
        bucket.setSpilledFrom(MessageKey.inBucket(number, 0));
      }
      buckets[number] = bucket;
    }
    return bucket;
  }

  /** Notes that a queue which has just been opened has all its messages on disk. */
  public void restore() {
    spilledBuckets = ALL_BUCKETS;
  }

  /**
   * Frees the arrays that are larger than an idle queue needs.
   *
   * @param shallow whether the queue has so few messages that finding them again costs nothing
   */
  public void shrink(boolean shallow) {
    for (int number = 0; number < buckets.length; number++) {
      PriorityBucket bucket = buckets[number];
      if (bucket != null && bucket.size() == 0 && (shallow || !bucket.isSpilled())) {
        buckets[number] = null;
      } else if (bucket != null) {
        bucket.shrink();
      }
    }
    buckets = Arrays.equals(buckets, NO_BUCKETS) ? NO_BUCKETS : buckets;
  }

  public PriorityBucket bucketOf(long key) {
    return bucket(MessageKey.bucket(key));
  }

  public @Nullable QueueEntry find(long key) {
    return bucketOf(key).find(key);
  }

  /** Counts the cached messages that no store has. */
  public long countOnlyInMemory() {
    long found = 0;
    for (PriorityBucket bucket : buckets) {
      for (int i = 0; bucket != null && i < bucket.size(); i++) {
        found += bucket.get(i).tier() == StorageTier.MEMORY ? 1 : 0;
      }
    }
    return found;
  }

  public int count() {
    return count;
  }

  public long bytes() {
    return bytes;
  }

  public long timesShed() {
    return timesShed;
  }

  public boolean isSpilling() {
    return spilledBuckets != 0;
  }

  /** Tells whether a message would be kept in memory. */
  public boolean wouldKeep(long key, long cost) {
    PriorityBucket bucket = bucketOf(key);
    // A message that belongs before cached ones is kept, or they would all have to leave with it.
    return key < bucket.spilledFrom() && (hasRoom(cost) || bucket.ceiling(key) < bucket.size());
  }

  private boolean hasRoom(long cost) {
    if (count >= settings.highWatermark()) {
      return false;
    }
    boolean fits = cost <= storage.memory().roomForQueues();
    if (!fits && bytes + cost < storage.memory().limit() / 16) {
      storage.memory().reportShortage();
    }
    return fits && backlog.manager().memory().admits(cost, bytes);
  }

  public void insert(QueueEntry entry) {
    backlog.forgetUnwritten(entry.key());
    openBucket(MessageKey.bucket(entry.key())).insert(entry);
    count++;
    bytes += entry.cost();
    storage.memory().charge(entry.cost());
    countInShare(entry, 1);
  }

  private void countInShare(QueueEntry entry, int sign) {
    if (entry.tier() == StorageTier.MEMORY) {
      backlog.manager().memory().add(sign * entry.cost());
    }
  }

  /** Takes an entry out if it is cached, and charges its memory to the caller either way. */
  public void takeOut(QueueEntry entry) {
    PriorityBucket bucket = bucketOf(entry.key());
    if (bucket.find(entry.key()) != null) {
      remove(bucket, bucket.ceiling(entry.key()));
    } else {
      storage.memory().charge(entry.cost());
    }
  }

  private QueueEntry remove(PriorityBucket bucket, int index) {
    QueueEntry entry = bucket.remove(index);
    count--;
    bytes -= entry.cost();
    countInShare(entry, -1);
    return entry;
  }

  /** Drops an entry from memory, if it is there. */
  public void forget(long key) {
    PriorityBucket bucket = bucketOf(key);
    if (bucket.find(key) != null) {
      storage.memory().release(remove(bucket, bucket.ceiling(key)).cost());
    }
  }

  /** Notes that a waiting message is on disk only. Those behind it leave memory too. */
  public void spillFrom(long key) {
    if (key >= bucketOf(key).spilledFrom()) {
      return;
    }
    PriorityBucket bucket = openBucket(MessageKey.bucket(key));
    int keep = bucket.ceiling(key);
    List<QueueEntry> leaving = new ArrayList<>();
    for (int i = keep; i < bucket.size(); i++) {
      leaving.add(bucket.get(i));
    }
    backlog.spill(leaving, 0);
    timesShed++;
    while (bucket.size() > keep) {
      storage.memory().release(remove(bucket, bucket.size() - 1).cost());
    }
    setSpilledFrom(MessageKey.bucket(key), key);
  }

  /** Moves messages to disk, from the back of the queue, until this many are left. */
  public void shedTo(int kept) {
    shedTo(kept, 0);
  }

  /** As {@link #shedTo(int)}, but spares the buckets that are more urgent than a given one. */
  private void shedTo(int kept, int firstBucket) {
    for (int number = buckets.length - 1; count > kept && number >= firstBucket; number--) {
      PriorityBucket bucket = bucket(number);
      if (bucket.size() > 0) {
        spillFrom(bucket.get(Math.max(0, bucket.size() - (count - kept))).key());
      }
    }
  }

  /** Restores the limits after messages were put back in front of others. */
  public void trim() {
    shedTo(settings.highWatermark());
    if (storage.memory().isExceeded()) {
      shedHalf();
    }
  }

  /** Gives up half of its memory, and tells whether it could. */
  public boolean shedHalf() {
    long unwritten = 0;
    List<QueueEntry> entries = entries();
    for (QueueEntry entry : entries.subList(count / 2, count)) {
      unwritten += entry.tier() == StorageTier.MEMORY ? entry.cost() : 0;
    }
    if (count == 0 || (unwritten > 0 && !backlog.manager().floor().admit(unwritten))) {
      return false;
    }
    shedTo(count / 2);
    readAheadBytes = (int) Math.min(bytes, Integer.MAX_VALUE);
    return true;
  }

  /** Notes that a consumer has taken a message, and starts to read ahead at the low watermark. */
  public void consumed(QueueEntry entry) {
    readAheadBytes = (int) Math.min(readAheadBytes + entry.cost(), Integer.MAX_VALUE);
    readingAhead |=
        count <= settings.lowWatermark() && bytes <= readAheadBytes / 2 && canReadAhead();
  }

  public boolean isReadingAhead() {
    return readingAhead;
  }

  public void stopReadingAhead() {
    readingAhead = false;
  }

  /** Reads one more page back, if the cache is on its way from the low watermark to the high. */
  public void readAhead(long now) {
    if (readingAhead) {
      readingAhead = false; // If the read fails, it is left to the consumer that needs it.
      readingAhead = canReadAhead() && readPage(now) && canReadAhead();
    }
  }

  private boolean canReadAhead() {
    return isSpilling()
        && count < settings.highWatermark()
        && bytes < readAheadBytes
        && storage.memory().roomForQueues() > MIN_ROOM_BYTES;
  }

  /**
   * Reads back a page of the most urgent messages, and tells whether it has. It evicts nothing, or
   * two buckets could swap places for ever. A very large message is left for its consumer to read,
   * since one for each of several queues would not fit in the heap.
   */
  private boolean readPage(long now) {
    PriorityBucket bucket = bucket(Integer.numberOfTrailingZeros(spilledBuckets));
    Backlog.Page page = nextPage(bucket, now);
    long largestPage = Math.max(READ_BACK_BYTES, storage.memory().limit() / 16);
    if (page.bytes() > Math.min(storage.memory().roomForQueues(), largestPage)) {
      return false;
    }
    fill(bucket, page);
    return true;
  }

  /** Returns the next messages of a bucket that has none in memory, for {@link #fill}. */
  public Backlog.Page planReadBack(PriorityBucket bucket, long now) {
    // Only less urgent buckets make way, or two buckets would push each other out for ever.
    int kept = Math.max(0, settings.highWatermark() - READ_BACK_MESSAGES);
    shedTo(kept, MessageKey.bucket(bucket.spilledFrom()));
    return nextPage(bucket, now);
  }

  /** A page has at least one message, so a full budget slows a consumer but never stops it. */
  private Backlog.Page nextPage(PriorityBucket bucket, long now) {
    int maxCount = Math.max(1, Math.min(READ_BACK_MESSAGES, settings.highWatermark() - count));
    long room = storage.memory().roomForQueues();
    if (room < MIN_ROOM_BYTES) {
      room = Math.min(MIN_ROOM_BYTES, (storage.memory().limit() - storage.memory().used()) / 8);
      storage.memory().reportShortage();
    }
    long maxBytes = Math.min(room, Math.min(READ_BACK_BYTES, readAheadBytes));
    return backlog.page(bucket.spilledFrom(), maxCount, maxBytes, now);
  }

  /** Reads a bucket's next messages back into memory. */
  public void fill(PriorityBucket bucket, Backlog.Page page) {
    backlog.load(page.entries()).forEach(this::insert);
    setSpilledFrom(MessageKey.bucket(bucket.spilledFrom()), page.nextKey());
  }

  /**
   * Finds the first of a bucket's waiting messages that are on disk only, if it is near. What this
   * passes over, such as delayed messages after a restart, need not be looked at again.
   */
  public @Nullable StoredEntry peekSpilled(PriorityBucket bucket, long now) {
    for (int i = 0; i < MAX_PEEKS && bucket.isSpilled(); i++) {
      Backlog.Page page = backlog.page(bucket.spilledFrom(), 1, 0, now);
      if (!page.entries().isEmpty()) {
        return page.entries().get(0);
      }
      setSpilledFrom(MessageKey.bucket(bucket.spilledFrom()), page.nextKey());
    }
    return null;
  }

  /** Returns the waiting message that was sent first, having read it back if need be. */
  public @Nullable QueueEntry oldest(long now) {
    QueueEntry oldest = null;
    for (int number = 0; number < MessageKey.BUCKETS; number++) {
      PriorityBucket bucket = bucket(number);
      while (bucket.size() == 0 && bucket.isSpilled()) {
        fill(bucket, planReadBack(bucket, now));
      }
      if (bucket.size() > 0
          && (oldest == null
              || MessageKey.sequence(bucket.get(0).key()) < MessageKey.sequence(oldest.key()))) {
        oldest = bucket.get(0);
      }
    }
    return oldest;
  }

  /** Drops everything, for a queue that has been deleted. */
  public void clear() {
    storage.memory().release(bytes);
    entries().forEach(entry -> countInShare(entry, -1));
    buckets = NO_BUCKETS;
    count = 0;
    bytes = 0;
    spilledBuckets = 0;
  }

  public List<QueueEntry> entries() {
    List<QueueEntry> all = new ArrayList<>(count);
    for (PriorityBucket bucket : buckets) {
      for (int i = 0; bucket != null && i < bucket.size(); i++) {
        all.add(bucket.get(i));
      }
    }
    return all;
  }

  private void setSpilledFrom(int number, long key) {
    PriorityBucket bucket = openBucket(number);
    bucket.setSpilledFrom(key);
    spilledBuckets =
        bucket.isSpilled() ? spilledBuckets | 1 << number : spilledBuckets & ~(1 << number);
    if (bucket.size() == 0 && !bucket.isSpilled()) {
      buckets[number] = null;
    }
  }
}
