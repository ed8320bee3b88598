package io.spillway.broker.transaction;

import static java.util.Objects.requireNonNull;

import io.spillway.broker.destination.Destinations;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.QueueScan;
import io.spillway.broker.statistics.MessageEvent;
import io.spillway.broker.storage.Storage;
import io.spillway.config.BrokerSettings;
import io.spillway.index.Index;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.platform.Disk;
import io.spillway.store.MessageStore;
import io.spillway.store.index.MessageKey;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Remembers the latest duplicate ids of each destination, so that a message which is sent again is
 * dropped. Each id is kept as a marker in a hidden queue, committed with its message, so the two
 * share one fate across a crash. Guarded by its monitor, which comes before any queue's.
 */
public final class DuplicateIds implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DuplicateIds.class);

  private static final int PAGE_BYTES = 4096;
  private static final int MIN_CACHE_PAGES = 64;
  private static final int MAX_CACHE_PAGES = 4096;
  private static final int MAX_TRIM_STEPS = 256;
  private static final long MEASURE_MILLIS = 1000;

  /** No consumer frees the disk that ids take, and topics are without number. */
  private static final long MAX_IDS = 1_000_000;

  private static final long MIN_IDS = 50_000;
  private static final long DISK_BYTES_PER_ID = 500;

  private final Storage storage;
  private final Destinations destinations;
  private final MessageQueue markers;
  private final BrokerSettings settings;
  private final Disk disk;
  private final Path directory;
  private final RateLimitedWarning tooMany =
      new RateLimitedWarning(
          LOG,
          "{} duplicate ids have been forgotten before duplicateIdWindow={} was reached, since the broker keeps {} in all. The largest windows give way first.");

  private @Nullable DuplicateIdIndex index;
  private @Nullable QueueScan loading;
  private @Nullable QueueScan trimming;
  private volatile boolean isLoaded;

  /** The key of the first marker that the index may lack, or {@link MessageKey#NONE}. */
  private long unreadFrom;

  private long lastOwner;
  private long capacity;
  private long measuredAtMillis;
  private long forgottenWhenWarned;

  /** The parts of a send that are no duplicates, and the markers to commit along with them. */
  record Admitted(List<SendPart> parts, List<RoutedMessage> markers) {}

  /** The ids that one send or transaction has used, which count only if it commits. */
  static final class Claims {
    private long owner;

    /** None of their markers has a lower sequence. */
    private long firstSequence;

    /** The index that holds them; null if there are none. */
    private @Nullable DuplicateIdIndex index;

    boolean isEmpty() {
      return index == null;
    }
  }

  /** Keeps its scratch index in a directory of its own, and deletes what a crash left there. */
  public DuplicateIds(
      Storage storage,
      Destinations destinations,
      MessageQueue markers,
      BrokerSettings settings,
      Disk disk,
      Path directory) {
    this.storage = storage;
    this.destinations = destinations;
    this.markers = markers;
    this.settings = settings;
    this.disk = disk;
    this.directory = directory;
    this.capacity = maxCapacity();
    deleteIndex();
  }

  /** Claims a send's id at each destination that it names, and drops the parts that repeat one. */
  Admitted claim(Claims claims, List<SendPart> parts, SendWaiter waiter) {
    EncodedMessage message = parts.get(0).send().message();
    String text = requireNonNull(message.duplicateId());
    Map<Address, DuplicateId> ids = new LinkedHashMap<>();
    parts.forEach(part -> ids.computeIfAbsent(part.sentTo(), place -> DuplicateId.of(place, text)));
    Set<DuplicateId> fresh = new HashSet<>();
    while (!isLoaded && !loadStep()) {
      waiter.giveWay();
    }
    // Until the first sender's outcome is known, neither dropping nor keeping this one is safe.
    String obstacle = "Another transaction is sending a message with the same duplicate id";
    waiter.until(
        SendWaiter.Resource.DUPLICATE_ID,
        wait -> tryClaim(claims, ids.values(), fresh) ? null : obstacle);
    List<RoutedMessage> sent = new ArrayList<>();
    ids.forEach(
        (place, id) -> {
          if (fresh.contains(id)) {
            sent.add(RoutedMessage.of(id.toMarker(message.persistent()), List.of(markers)));
          } else {
            destinations.count(
                MessageEvent.DROPPED, place, 1, "Its duplicate id had been sent before.");
          }
        });
    return new Admitted(
        parts.stream().filter(part -> fresh.contains(ids.get(part.sentTo()))).toList(), sent);
  }

  /** Claims all the ids that are new, or none, so that no send waits while it holds some. */
  private synchronized boolean tryClaim(
      Claims claims, Collection<DuplicateId> wanted, Set<DuplicateId> fresh) {
    try {
      DuplicateIdIndex ids = loaded();
      // With no window there are no duplicates, not even within one transaction.
      if (settings.duplicateIdWindow() == 0) {
        fresh.addAll(wanted);
        return true;
      }
      List<DuplicateId> unused = new ArrayList<>(wanted.size());
      for (DuplicateId id : wanted) {
        long owner = ids.ownerOf(id);
        if (owner == DuplicateIdIndex.NOBODY) {
          unused.add(id);
        } else if (owner != DuplicateIdIndex.COMMITTED && owner != claims.owner) {
          return false;
        }
      }
      if (claims.isEmpty() && !unused.isEmpty()) {
        claims.owner = ++lastOwner;
        claims.firstSequence = storage.allocateSequences(0);
        claims.index = ids;
      }
      unused.forEach(id -> ids.claim(claims.owner, id));
      fresh.addAll(unused);
      return true;
    } catch (RuntimeException e) {
      dropIndex();
      throw e;
    }
  }

  /** Claims again the ids of a branch that was prepared before a restart. */
  void restore(Claims claims, MessageStore store, long transactionId) {
    store.forEachAdded(
        transactionId,
        markers.id(),
        (marker, key) -> tryClaim(claims, List.of(DuplicateId.ofMarker(marker)), new HashSet<>()));
  }

  /** Ends some claims. Call it after the commit has been submitted, or has failed. */
  void decide(Claims claims, boolean committed) {
    if (!claims.isEmpty()) {
      decideNow(claims, committed);
    }
  }

  private synchronized void decideNow(Claims claims, boolean committed) {
    try {
      if (index != null && index.equals(claims.index)) {
        index.decide(claims.owner, committed, capacity);
      } else if (committed) {
        // The index has been built again without these claims, so their markers must be read.
        unreadFrom = Math.min(unreadFrom, DuplicateId.markerKeyAt(claims.firstSequence));
        loading = null;
      }
    } catch (RuntimeException e) {
      LOG.warn("The index of duplicate ids failed, and will be built again at its next use", e);
      dropIndex();
    } finally {
      claims.index = null;
    }
  }

  /** Drops some of the markers that have left their windows. The monitor calls it. */
  public void trim(long now) {
    try {
      int steps = 0;
      // While the index is being built, the monitor must not wait for it.
      while (isLoaded && steps < MAX_TRIM_STEPS && trimStep(now)) {
        steps++;
      }
    } catch (RuntimeException e) {
      LOG.warn("Old duplicate ids could not be dropped. That is tried again after the next", e);
      dropIndex();
    }
  }

  /** Tells whether there may be more to do. */
  private synchronized boolean trimStep(long now) {
    DuplicateIdIndex ids = index;
    if (ids == null || unreadFrom != MessageKey.NONE) {
      return false;
    }
    measure(ids, now);
    // A pass reads every marker, so it waits until a third of them can go.
    if (trimming == null && 2 * markers.statistics().depth() > 3 * ids.size()) {
      trimming = markers.scan(null, 0, MessageKey.NONE);
    }
    QueueScan scan = trimming;
    if (scan == null) {
      return false;
    }
    scan.discardIf(marker -> !ids.needs(DuplicateId.ofMarker(marker)));
    trimming = scan.isAtEnd() ? null : scan;
    return trimming != null;
  }

  /** Lets the ids grow only while as much of the disk as they take is still above its floor. */
  private void measure(DuplicateIdIndex ids, long now) {
    if (Math.abs(now - measuredAtMillis) < MEASURE_MILLIS) {
      return;
    }
    measuredAtMillis = now;
    long affordable = (storage.diskFloor().freeBytes() - settings.diskFloor()) / DISK_BYTES_PER_ID;
    long least = Math.max(MIN_IDS, 2L * settings.duplicateIdWindow());
    capacity = Math.max(least, Math.min(affordable, maxCapacity()));
    if (ids.forgottenEarly() != forgottenWhenWarned) {
      forgottenWhenWarned = ids.forgottenEarly();
      tooMany.log(now, forgottenWhenWarned, settings.duplicateIdWindow(), ids.size());
    }
  }

  private long maxCapacity() {
    return Math.max(MAX_IDS, 2L * settings.duplicateIdWindow());
  }

  /** Returns the index, which is built at the first use of an id. */
  private DuplicateIdIndex loaded() {
    while (index == null || unreadFrom != MessageKey.NONE) {
      loadStep();
    }
    return index;
  }

  /** Reads some more markers into the index, and tells whether it has them all. */
  private synchronized boolean loadStep() {
    try {
      DuplicateIdIndex ids = index != null ? index : createIndex();
      if (unreadFrom == MessageKey.NONE) {
        return true;
      }
      if (loading == null) {
        if (lastOwner > 0) {
          storage.log().sync(); // A marker shows only once it is synced.
        }
        loading = markers.scan(null, unreadFrom, MessageKey.NONE);
      }
      for (QueueScan.Found marker : loading.look(Long.MAX_VALUE)) {
        ids.restore(DuplicateId.ofMarker(marker.entry().message()), maxCapacity());
      }
      if (loading.isAtEnd()) {
        loading = null;
        unreadFrom = MessageKey.NONE;
        isLoaded = true;
      }
      return isLoaded;
    } catch (RuntimeException e) {
      dropIndex();
      throw e;
    }
  }

  private DuplicateIdIndex createIndex() {
    deleteIndex();
    long pages = settings.memoryLimit() / 16 / PAGE_BYTES;
    int cachePages = (int) Math.max(MIN_CACHE_PAGES, Math.min(MAX_CACHE_PAGES, pages));
    Index trees = Index.open(disk, directory, Index.Safety.SCRATCH, cachePages);
    index = new DuplicateIdIndex(trees, settings.duplicateIdWindow());
    return index;
  }

  /** A change that failed halfway leaves the trees out of step, so none of them is trusted. */
  private synchronized void dropIndex() {
    DuplicateIdIndex ids = index;
    index = null;
    loading = null;
    trimming = null;
    isLoaded = false;
    unreadFrom = 0;
    if (ids != null) {
      ids.close();
    }
  }

  private void deleteIndex() {
    if (!disk.list(directory).isEmpty()) {
      Index.delete(disk, directory);
      disk.delete(directory);
    }
  }

  @Override
  public synchronized void close() {
    dropIndex();
    deleteIndex();
  }
}
