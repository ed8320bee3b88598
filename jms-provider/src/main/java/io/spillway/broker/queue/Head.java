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
final class Head {
  private static final int READ_BACK_MESSAGES = 512;
  private static final int MAX_PEEKS = 64;
  private static final int READ_BACK_BYTES = 512 << 10;

  /** A consumer can always read this much, so that a full budget slows it but never stops it. */
  private static final int MIN_READ_BACK_BYTES = 64 << 10;

  private final Lane[] lanes = new Lane[MessageKey.LANES];
  private final Storage storage;
  private final MemoryBudget memory;
  private final Backlog backlog;
  private final QueueSettings settings;
  private int count;
  private long bytes;
  private int spilledLanes;
  private long timesShed;

  Head(Storage storage, Backlog backlog, QueueSettings settings) {
    this.storage = storage;
    this.memory = storage.memory();
    this.backlog = backlog;
    this.settings = settings;
    Arrays.setAll(lanes, lane -> new Lane());
  }

  Lane lane(int number) {
    return lanes[number];
  }

  Lane laneOf(long key) {
    return lanes[MessageKey.lane(key)];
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
    return spilledLanes > 0;
  }

  /** Tells whether a message would be kept in memory. */
  boolean wouldKeep(long key, long cost) {
    Lane lane = laneOf(key);
    // One that belongs before others is kept, or they would all have to leave memory with it.
    return key < lane.spilledFrom && (hasRoom(cost) || lane.ceiling(key) < lane.size());
  }

  private boolean hasRoom(long cost) {
    if (count >= settings.highWatermark()) {
      return false;
    }
    boolean fits = cost <= memory.roomForQueues();
    if (!fits && bytes + cost < memory.limit() / 16) {
      storage.monitor().makeRoom();
    }
    return fits;
  }

  void insert(QueueEntry entry) {
    laneOf(entry.key()).insert(entry);
    count++;
    bytes += entry.cost();
    memory.charge(entry.cost());
  }

  /** Takes an entry out, and leaves its memory charged to whoever has it next. */
  QueueEntry takeOut(Lane lane, int index) {
    QueueEntry entry = lane.remove(index);
    count--;
    bytes -= entry.cost();
    return entry;
  }

  /** Drops an entry from memory, if it is there. */
  void forget(long key) {
    Lane lane = laneOf(key);
    if (lane.find(key) != null) {
      memory.release(takeOut(lane, lane.ceiling(key)).cost());
    }
  }

  /** Notes that a waiting message is on disk only. Those behind it leave memory too. */
  void spillFrom(long key) {
    Lane lane = laneOf(key);
    if (key >= lane.spilledFrom) {
      return;
    }
    int keep = lane.ceiling(key);
    List<QueueEntry> leaving = new ArrayList<>();
    for (int i = keep; i < lane.size(); i++) {
      leaving.add(lane.get(i));
    }
    backlog.spill(leaving);
    timesShed++;
    while (lane.size() > keep) {
      memory.release(takeOut(lane, lane.size() - 1).cost());
    }
    setSpilledFrom(lane, key);
  }

  /** Moves messages to disk, the last in line first, until this many are left. */
  void shedTo(int kept) {
    shedTo(kept, 0);
  }

  /** As {@link #shedTo(int)}, but leaves alone the lanes that are more urgent than a given one. */
  private void shedTo(int kept, int firstLane) {
    for (int number = lanes.length - 1; count > kept && number >= firstLane; number--) {
      Lane lane = lanes[number];
      if (lane.size() > 0) {
        spillFrom(lane.get(Math.max(0, lane.size() - (count - kept))).key());
      }
    }
  }

  /** Restores the limits after messages were put back in front of others. */
  void trim() {
    shedTo(settings.highWatermark());
    if (memory.isExceeded()) {
      shedTo(count / 2);
    }
  }

  boolean isAtLowWatermark() {
    return count <= settings.lowWatermark() && canReadAhead();
  }

  boolean canReadAhead() {
    return isSpilling()
        && count < settings.highWatermark()
        && memory.roomForQueues() > MIN_READ_BACK_BYTES;
  }

  /**
   * Reads back the most urgent messages, and tells whether it has. Nothing makes way, or two lanes
   * could swap for ever. A very large message is left for its consumer to read: several queues'
   * would not fit in the heap beside the ones being delivered.
   */
  boolean readAhead(long now) {
    Lane lane = Arrays.stream(lanes).filter(Lane::isSpilled).findFirst().orElseThrow();
    Backlog.Page page = nextPage(lane, now);
    long mostBytes = Math.max(READ_BACK_BYTES, memory.limit() / 16);
    if (page.entries().size() == 1 && page.entries().get(0).indexed().size() > mostBytes) {
      return false;
    }
    fill(lane, page);
    return true;
  }

  /** Reads a lane's next messages back into memory. */
  void readBack(Lane lane, long now) {
    if (lane.size() == 0) {
      // Only less urgent lanes make way, or two lanes would push each other out for ever.
      int kept = Math.max(0, settings.highWatermark() - READ_BACK_MESSAGES);
      shedTo(kept, MessageKey.lane(lane.spilledFrom));
    }
    fill(lane, nextPage(lane, now));
  }

  private Backlog.Page nextPage(Lane lane, long now) {
    int maxCount = Math.max(1, Math.min(READ_BACK_MESSAGES, settings.highWatermark() - count));
    long maxBytes =
        Math.max(MIN_READ_BACK_BYTES, Math.min(READ_BACK_BYTES, memory.roomForQueues()));
    return backlog.page(lane.spilledFrom, maxCount, maxBytes, now);
  }

  private void fill(Lane lane, Backlog.Page page) {
    backlog.load(page.entries()).forEach(this::insert);
    setSpilledFrom(lane, page.nextKey());
    if (memory.isExceeded()) {
      storage.monitor().makeRoom();
    }
  }

  /**
   * Finds the first of a lane's waiting messages that are on disk only, if it is near. What this
   * passes over, such as delayed messages after a restart, need not be looked at again.
   */
  @Nullable StoredEntry peekSpilled(Lane lane, long now) {
    for (int i = 0; i < MAX_PEEKS && lane.isSpilled(); i++) {
      Backlog.Page page = backlog.page(lane.spilledFrom, 1, 0, now);
      if (!page.entries().isEmpty()) {
        return page.entries().get(0);
      }
      setSpilledFrom(lane, page.nextKey());
    }
    return null;
  }

  /** Drops everything, for a queue that has been deleted. */
  void clear() {
    memory.release(bytes);
    Arrays.setAll(lanes, lane -> new Lane());
    count = 0;
    bytes = 0;
    spilledLanes = 0;
  }

  List<QueueEntry> entries() {
    List<QueueEntry> all = new ArrayList<>(count);
    for (Lane lane : lanes) {
      for (int i = 0; i < lane.size(); i++) {
        all.add(lane.get(i));
      }
    }
    return all;
  }

  private void setSpilledFrom(Lane lane, long key) {
    spilledLanes -= lane.isSpilled() ? 1 : 0;
    lane.spilledFrom = key;
    spilledLanes += lane.isSpilled() ? 1 : 0;
  }
}
