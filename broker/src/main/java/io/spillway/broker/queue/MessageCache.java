package io.spillway.broker.queue;

import io.spillway.config.QueueSettings;
import io.spillway.store.index.MessageKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The waiting messages of one queue that are in memory: the watermark spill. At the high watermark,
 * or when the memory budget is used up, further messages stay on disk only. At the low watermark
 * they are read back.
 */
final class MessageCache {
  private static final int READ_BACK_MESSAGES = 512;
  private static final int MAX_PEEKS = 64;
  private static final int READ_BACK_BYTES = 512 << 10;

  /** With less room than this, it asks the other queues to give some up. */
  private static final int MIN_ROOM_BYTES = 64 << 10;

  private static final int ALL_LANES = (1 << MessageKey.BUCKETS) - 1;
  private static final @Nullable PriorityBucket[] NO_LANES = new PriorityBucket[MessageKey.BUCKETS];

  private final Storage storage;
  private final Backlog backlog;
  private final QueueSettings settings;
  private @Nullable PriorityBucket[] lanes = NO_LANES;
  private int count;
  private long bytes;
  private int timesShed;

  /** A bit for each lane that has waiting messages on disk only, or may have. */
  private int spilledLanes;

  /**
   * The most bytes that it reads back to. It grows by what consumers take, and falls when the queue
   * has to give up memory, so that many queues in a small budget do not push each other out.
   */
  private int readAheadBytes = READ_BACK_BYTES;

  MessageCache(Storage storage, Backlog backlog, QueueSettings settings) {
    this.storage = storage;
    this.backlog = backlog;
    this.settings = settings;
  }

  PriorityBucket lane(int number) {
    PriorityBucket lane = lanes[number];
    if (lane != null) {
      return lane;
    }
    return (spilledLanes & 1 << number) != 0 ? openLane(number) : PriorityBucket.NONE;
  }

  private PriorityBucket openLane(int number) {
    lanes = lanes == NO_LANES ? new PriorityBucket[MessageKey.BUCKETS] : lanes;
    PriorityBucket lane = lanes[number];
    if (lane == null) {
      lane = new PriorityBucket();
      lane.spilledFrom =
          (spilledLanes & 1 << number) != 0 ? MessageKey.inBucket(number, 0) : MessageKey.NONE;
      lanes[number] = lane;
    }
    return lane;
  }

  /** Notes that a queue which has just been opened has all its messages on disk. */
  void restore() {
    spilledLanes = ALL_LANES;
  }

  /**
   * Frees the room that it keeps for traffic.
   *
   * @param shallow whether the queue has so few messages that finding them again costs nothing
   */
  void shrink(boolean shallow) {
    for (int number = 0; number < lanes.length; number++) {
      PriorityBucket lane = lanes[number];
      if (lane != null && lane.size() == 0 && (shallow || !lane.isSpilled())) {
        lanes[number] = null;
      } else if (lane != null) {
        lane.shrink();
      }
    }
    lanes = Arrays.equals(lanes, NO_LANES) ? NO_LANES : lanes;
  }

  PriorityBucket laneOf(long key) {
    return lane(MessageKey.bucket(key));
  }

  int count() {
    return count;
  }

  long bytes() {
    return bytes;
  }

  long timesShed() {
    return timesShed;
  }

  boolean isSpilling() {
    return spilledLanes != 0;
  }

  /** Tells whether a message would be kept in memory. */
  boolean wouldKeep(long key, long cost) {
    PriorityBucket lane = laneOf(key);
    // One that belongs before others is kept, or they would all have to leave memory with it.
    return key < lane.spilledFrom && (hasRoom(cost) || lane.ceiling(key) < lane.size());
  }

  private boolean hasRoom(long cost) {
    if (count >= settings.highWatermark() || MemoryBudget.isHumongous(cost)) {
      return false;
    }
    boolean fits = cost <= storage.memory().roomForQueues();
    if (!fits && bytes + cost < storage.memory().limit() / 16) {
      storage.monitor().makeRoom();
    }
    return fits;
  }

  void insert(QueueEntry entry) {
    backlog.forgetUnspilled(entry.key());
    openLane(MessageKey.bucket(entry.key())).insert(entry);
    count++;
    bytes += entry.cost();
    storage.memory().charge(entry.cost());
  }

  /** Takes an entry out, and leaves its memory charged to whoever has it next. */
  QueueEntry takeOut(PriorityBucket lane, int index) {
    QueueEntry entry = lane.remove(index);
    count--;
    bytes -= entry.cost();
    return entry;
  }

  /** Drops an entry from memory, if it is there. */
  void forget(long key) {
    PriorityBucket lane = laneOf(key);
    if (lane.find(key) != null) {
      storage.memory().release(takeOut(lane, lane.ceiling(key)).cost());
    }
  }

  /** Notes that a waiting message is on disk only. Those behind it leave memory too. */
  void spillFrom(long key) {
    if (key >= laneOf(key).spilledFrom) {
      return;
    }
    PriorityBucket lane = openLane(MessageKey.bucket(key));
    int keep = lane.ceiling(key);
    List<QueueEntry> leaving = new ArrayList<>();
    for (int i = keep; i < lane.size(); i++) {
      leaving.add(lane.get(i));
    }
    backlog.spill(leaving, 0);
    timesShed++;
    while (lane.size() > keep) {
      storage.memory().release(takeOut(lane, lane.size() - 1).cost());
    }
    setSpilledFrom(MessageKey.bucket(key), key);
  }

  /** Moves messages to disk, the last in line first, until this many are left. */
  void shedTo(int kept) {
    shedTo(kept, 0);
  }

  /** As {@link #shedTo(int)}, but leaves alone the lanes that are more urgent than a given one. */
  private void shedTo(int kept, int firstLane) {
    for (int number = lanes.length - 1; count > kept && number >= firstLane; number--) {
      PriorityBucket lane = lane(number);
      if (lane.size() > 0) {
        spillFrom(lane.get(Math.max(0, lane.size() - (count - kept))).key());
      }
    }
  }

  /** Restores the limits after messages were put back in front of others. */
  void trim() {
    shedTo(settings.highWatermark());
    if (storage.memory().isExceeded()) {
      shedHalf();
    }
  }

  /** Gives up half of its memory, and tells whether it could. */
  boolean shedHalf() {
    long unwritten = 0;
    List<QueueEntry> entries = entries();
    for (QueueEntry entry : entries.subList(count / 2, count)) {
      unwritten += entry.tier() == StorageTier.MEMORY ? entry.cost() : 0;
    }
    if (count == 0 || (unwritten > 0 && !storage.diskFloor().admit(unwritten))) {
      return false;
    }
    shedTo(count / 2);
    readAheadBytes = (int) Math.min(bytes, Integer.MAX_VALUE);
    return true;
  }

  /** Learns that a consumer has taken a message. */
  void consumed(QueueEntry entry) {
    readAheadBytes = (int) Math.min(readAheadBytes + entry.cost(), Integer.MAX_VALUE);
  }

  boolean isAtLowWatermark() {
    return count <= settings.lowWatermark() && bytes <= readAheadBytes / 2 && canReadAhead();
  }

  boolean canReadAhead() {
    return isSpilling()
        && count < settings.highWatermark()
        && bytes < readAheadBytes
        && storage.memory().roomForQueues() > MIN_ROOM_BYTES;
  }

  /**
   * Reads back the most urgent messages, and tells whether it has. Nothing makes way, or two lanes
   * could swap for ever. A very large message is left for its consumer to read: several queues'
   * would not fit in the heap beside the ones being delivered.
   */
  boolean readAhead(long now) {
    PriorityBucket lane = lane(Integer.numberOfTrailingZeros(spilledLanes));
    Backlog.Page page = nextPage(lane, now);
    if (page.bytes()
            > Math.min(
                storage.memory().roomForQueues(),
                Math.max(READ_BACK_BYTES, storage.memory().limit() / 16))
        || page.entries().stream()
            .anyMatch(each -> MemoryBudget.isHumongous(each.indexed().size()))) {
      return false;
    }
    fill(lane, page);
    return true;
  }

  /** Returns the next messages of a lane that has none in memory, for {@link #fill}. */
  Backlog.Page planReadBack(PriorityBucket lane, long now) {
    // Only less urgent lanes make way, or two lanes would push each other out for ever.
    int kept = Math.max(0, settings.highWatermark() - READ_BACK_MESSAGES);
    shedTo(kept, MessageKey.bucket(lane.spilledFrom));
    return nextPage(lane, now);
  }

  /** It has at least one message, so that a full budget slows a consumer but never stops it. */
  private Backlog.Page nextPage(PriorityBucket lane, long now) {
    int maxCount = Math.max(1, Math.min(READ_BACK_MESSAGES, settings.highWatermark() - count));
    long room = storage.memory().roomForQueues();
    if (room < MIN_ROOM_BYTES) {
      room = Math.min(MIN_ROOM_BYTES, (storage.memory().limit() - storage.memory().used()) / 8);
      storage.monitor().makeRoom();
    }
    long maxBytes = Math.min(room, Math.min(READ_BACK_BYTES, readAheadBytes));
    return backlog.page(lane.spilledFrom, maxCount, maxBytes, now);
  }

  /** Reads a lane's next messages back into memory. */
  void fill(PriorityBucket lane, Backlog.Page page) {
    backlog.load(page.entries()).forEach(this::insert);
    setSpilledFrom(MessageKey.bucket(lane.spilledFrom), page.nextKey());
  }

  /**
   * Finds the first of a lane's waiting messages that are on disk only, if it is near. What this
   * passes over, such as delayed messages after a restart, need not be looked at again.
   */
  @Nullable StoredEntry peekSpilled(PriorityBucket lane, long now) {
    for (int i = 0; i < MAX_PEEKS && lane.isSpilled(); i++) {
      Backlog.Page page = backlog.page(lane.spilledFrom, 1, 0, now);
      if (!page.entries().isEmpty()) {
        return page.entries().get(0);
      }
      setSpilledFrom(MessageKey.bucket(lane.spilledFrom), page.nextKey());
    }
    return null;
  }

  /** Drops everything, for a queue that has been deleted. */
  void clear() {
    storage.memory().release(bytes);
    lanes = NO_LANES;
    count = 0;
    bytes = 0;
    spilledLanes = 0;
  }

  List<QueueEntry> entries() {
    List<QueueEntry> all = new ArrayList<>(count);
    for (PriorityBucket lane : lanes) {
      for (int i = 0; lane != null && i < lane.size(); i++) {
        all.add(lane.get(i));
      }
    }
    return all;
  }

  private void setSpilledFrom(int number, long key) {
    PriorityBucket lane = openLane(number);
    lane.spilledFrom = key;
    spilledLanes = lane.isSpilled() ? spilledLanes | 1 << number : spilledLanes & ~(1 << number);
    if (lane.size() == 0 && !lane.isSpilled()) {
      lanes[number] = null;
    }
  }
}
