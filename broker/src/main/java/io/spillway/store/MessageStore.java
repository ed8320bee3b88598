package io.spillway.store;

import io.spillway.index.Index;
import io.spillway.journal.Journal;
import io.spillway.journal.SyncedSegments;
import io.spillway.message.BodyPointer;
import io.spillway.message.EncodedMessage;
import io.spillway.metrics.LatencyHistogram;
import io.spillway.platform.Disk;
import io.spillway.platform.Platform;
import io.spillway.platform.Scheduler;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.command.Command;
import io.spillway.store.command.ReturnMessageCommand;
import io.spillway.store.index.BodyListener;
import io.spillway.store.index.BodyReferences;
import io.spillway.store.index.DelayCount;
import io.spillway.store.index.IndexCleaner;
import io.spillway.store.index.IndexEntry;
import io.spillway.store.index.Timer;
import io.spillway.store.index.TransactionIndex;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps messages on disk. Every change enters through {@link #submit}, which appends commands to
 * the journal and applies them to the index. {@link #await} then syncs the journal and runs each
 * change's effect on the broker, in log order.
 *
 * <p>Thread-safe. Any method but {@link #await} may be called under a queue's lock.
 */
public final class MessageStore implements AutoCloseable {
  /** The size of a return record plus a batch header, since it may be alone in its batch. */
  private static final long RETURN_BYTES = 64;

  private final IndexedLog log;
  private final Journal journal;
  private final Durability durability;
  private final MessageReader reader;
  private final SyncedEffects effects = new SyncedEffects();
  private final LatencyHistogram syncWaits = new LatencyHistogram();
  private final RecoveryReport recovery;
  private final DiskLimits limits;
  private final StoreMaintenance maintenance;
  private final WritePacer pacer;
  private final Scheduler.Worker maintenanceWorker;
  private final Flusher flusher;
  private final Scheduler.@Nullable Worker flushWorker;

  private MessageStore(
      Platform platform,
      StoreOptions options,
      Journal journal,
      DiskLimits limits,
      @Nullable Replicator replicator) {
    var recoverer = new Recovery(platform.disk(), options, journal);

    this.journal = journal;
    this.log =
        new IndexedLog(
            platform.disk(),
            options,
            journal,
            recoverer.recover(),
            effects,
            replicator,
            this::wakeMaintenance);
    this.durability = log.numbers().durability();
    this.reader = new MessageReader(log, journal);
    this.recovery = recoverer.report();
    this.limits = limits;
    var reclaimer = new SegmentReclaimer(log, journal, options, platform.disk(), limits);
    var compactor = new IndexCompactor(log, journal, options, platform.disk());
    this.maintenance =
        new StoreMaintenance(log, journal, reclaimer, compactor, platform.clock(), limits);
    this.pacer = new WritePacer(log, reclaimer, maintenance, options.segmentSize());
    Scheduler scheduler = platform.scheduler();
    String name = options.durable() ? "spillway-checkpoint" : "spillway-spill";
    this.maintenanceWorker =
        scheduler.start(name, options.durable() ? maintenance : this::maintainSpill);
    this.flusher = new Flusher(this, journal, durability, platform.clock());
    this.flushWorker = options.durable() ? scheduler.start("spillway-flush", flusher) : null;
    maintenanceWorker.wakeWithin(StoreMaintenance.QUIET_MILLIS);
  }

  /** Opens a store, creating it or recovering it as need be. */
  public static MessageStore open(Platform platform, StoreOptions options, DiskLimits limits) {
    return open(platform, options, limits, null);
  }

  /** Opens a store, which with a replicator is that of a cluster's leader. */
  public static MessageStore open(
      Platform platform, StoreOptions options, DiskLimits limits, @Nullable Replicator replicator) {
    Index.checkVersion(platform.disk(), options.indexDirectory());
    Journal journal = Journal.open(platform, options.journal());
    MessageStore store = null;
    try {
      store = new MessageStore(platform, options, journal, limits, replicator);
      return store;
    } finally {
      if (store == null) {
        journal.close();
      }
    }
  }

  /** Throws {@link NewerFormatException} if a later release wrote a store. Changes nothing. */
  public static void checkVersion(Disk disk, StoreOptions options) {
    Index.checkVersion(disk, options.indexDirectory());
    Journal.checkVersion(disk, options.journalDirectory());
  }

  /**
   * A change whose commands are built under the store's lock, so that the sequence numbers in them
   * follow the order of the log.
   */
  public interface Change {
    /** Returns commands to append atomically. It is called once, and must take no lock. */
    List<Command> commands();

    /** Runs once the commands are durable, after the effects of all earlier changes. */
    void takeEffect();
  }

  /** Appends a change to the durable store, and returns the ticket to {@link #await}. */
  public long submit(Change change) {
    boolean paced = pacer.beforeWrite(true);
    return submitted(log.submit(change, paced));
  }

  /** Appends commands atomically, and returns the ticket to {@link #await}. */
  public long submit(List<Command> commands) {
    boolean sending = !commands.isEmpty() && commands.get(0) instanceof AddMessageCommand;
    boolean paced = pacer.beforeWrite(sending);
    return submitted(log.submit(commands, paced));
  }

  /**
   * Records that delivered messages have returned to their queues. When disk space is short, only
   * the index is updated, so a crash may forget a delivery attempt. A transaction that held any of
   * the messages must then roll back.
   */
  public void submitReturns(List<Command> returns) {
    if (log.numbers().isLeading() || limits.admitOptionalWrite(RETURN_BYTES * returns.size())) {
      submit(returns);
    } else {
      log.withIndex(
          index -> {
            returns.forEach(
                command -> index.visitor().returnMessage((ReturnMessageCommand) command));
            index.catalogue().flushPendingIfLarge();
            return null;
          });
    }
  }

  /** Applies an append that a cluster has committed, on a follower, as a replay would. */
  public void follow(long number, List<Command> commands) {
    boolean sending = !commands.isEmpty() && commands.get(0) instanceof AddMessageCommand;
    log.follow(number, commands, pacer.beforeWrite(sending));
    finishCleanup(); // Later commands may name committed messages that are not in their queues yet.
    scheduleCheckpoint();
    journal.writeBehind();
  }

  /** Returns the number of the last replicated append, or 0 if there has been none. */
  public long lastAppend() {
    return log.numbers().last();
  }

  /** Returns once all that was submitted or followed is on this machine's own disk. */
  public void syncJournal() {
    journal.sync(journal.end());
  }

  public SyncedSegments syncedSegments() {
    return journal.syncedSegments();
  }

  private long submitted(long ticket) {
    scheduleCheckpoint();
    if (flushWorker != null) {
      flushWorker.wakeWithin(Flusher.PERIOD_MILLIS);
    }
    try {
      journal.writeBehind();
    } catch (UncheckedIOException e) {
      // The append stays buffered. Whoever awaits it is told that the outcome is unknown.
      flusher.report(e);
    }
    return ticket;
  }

  private void scheduleCheckpoint() {
    maintenanceWorker.wakeWithin(log.checkpointer().isDue() ? 0 : StoreMaintenance.QUIET_MILLIS);
  }

  /** Returns once what was submitted up to a ticket is durable and has taken effect. */
  public void await(long ticket) {
    boolean waits = !isSynced(ticket);
    long start = waits ? System.nanoTime() : 0;
    durability.await(ticket);
    if (waits) {
      syncWaits.record(System.nanoTime() - start);
    }
    effects.run(ticket, durability.durable());
  }

  /** Returns how long the callers of {@link #await} have waited, where they had to. */
  public LatencyHistogram syncWaits() {
    return syncWaits;
  }

  /**
   * Returns once what was submitted up to a ticket would survive the death of this process, though
   * not a power cut. It costs at most one write, runs no effects, and waits for no sync. In a
   * cluster it waits for the commit.
   */
  public void awaitWritten(long ticket) {
    durability.awaitWritten(ticket);
  }

  public boolean isSynced(long ticket) {
    return durability.durable() >= ticket;
  }

  /** Returns the ticket of the last submission. */
  public long end() {
    return durability.last();
  }

  /** Runs maintenance, and retries a failed write, since the spill store has no flusher. */
  private long maintainSpill() {
    long pause = maintenance.run();
    if (pause > 0) {
      journal.checkWritable();
    }
    return pause;
  }

  /** Throws the disk's failure if the store cannot write. */
  public void checkWritable() {
    journal.checkWritable();
  }

  /** Tells why this store cannot do its work; empty if it can. It does not wait for the disk. */
  public Optional<String> fault() {
    Optional<String> fault = journal.fault().or(log::fault);
    if (fault.isPresent() && !journal.isStopped()) {
      // An idle store would not try again.
      maintenanceWorker.wakeWithin(StoreMaintenance.QUIET_MILLIS);
    }
    return fault;
  }

  /** Starts maintenance now: after a commit or a deletion, or when disk space is short. */
  public void wakeMaintenance() {
    maintenanceWorker.wake();
  }

  /** Copies the journal, from which a whole store can be made, while traffic goes on. */
  public void copyJournalTo(Path directory, BiConsumer<Long, Long> progress) {
    try {
      journal.copyTo(directory, progress);
    } finally {
      maintenanceWorker.wakeWithin(StoreMaintenance.QUIET_MILLIS);
    }
  }

  public RecoveryReport recovery() {
    return recovery;
  }

  public long storeId() {
    return journal.storeId();
  }

  /** Returns roughly how many messages are stored, counted once per queue. Takes no lock. */
  public long entryCount() {
    return log.entries();
  }

  /** Returns the greatest sequence or id that this store has seen. */
  public long lastNumber() {
    return log.withIndex(index -> index.visitor().lastNumber());
  }

  /** Returns every defined queue. Call it before any traffic, since reclaim moves definitions. */
  public List<StoredQueue> queues() {
    return reader.queues();
  }

  /** Returns at most {@code limit} of a queue's entries, with keys from one up to another. */
  public List<IndexEntry> entries(long queueId, long fromKey, long toKey, int limit) {
    return log.withQueue(queueId, queue -> queue.entries(fromKey, toKey, limit), List.of());
  }

  public Optional<IndexEntry> entry(long queueId, long key) {
    return reader.find(queueId, key);
  }

  /** Returns at most {@code limit} of a queue's timers, from a given one on. */
  public List<Timer> timers(long queueId, Timer.Kind kind, Timer from, int limit) {
    return log.withQueue(queueId, queue -> queue.timers(kind, from, limit), List.of());
  }

  public DelayCount.Reading delayedAfter(long queueId, long now) {
    return log.withQueue(queueId, queue -> queue.delayedAfter(now), DelayCount.Reading.NONE);
  }

  /** Reads the message of each entry. The entries must stay in their queue meanwhile. */
  public List<EncodedMessage> read(long queueId, List<IndexEntry> entries) {
    return reader.read(queueId, entries);
  }

  /** Returns the length of a body, if any of this store's messages points to it. */
  public OptionalLong bodyLength(UUID id) {
    return log.withIndex(index -> index.catalogue().bodies().lengthOf(id));
  }

  public BodyReferences.Totals bodyTotals() {
    return log.withIndex(index -> index.catalogue().bodies().totals());
  }

  /** Runs an action, with no lock held, for each body that this store's messages point to. */
  public void forEachBody(Consumer<BodyPointer> action) {
    for (List<BodyPointer> some = bodiesAfter(null);
        !some.isEmpty();
        some = bodiesAfter(some.get(some.size() - 1))) {
      some.forEach(action);
    }
  }

  /** Returns some of those bodies that follow one, or with null the first; none at the end. */
  public List<BodyPointer> bodiesAfter(@Nullable BodyPointer last) {
    return log.withIndex(index -> index.catalogue().bodies().after(last));
  }

  public void setBodyListener(BodyListener listener) {
    log.setBodyListener(listener);
  }

  /** Returns the transactions that have logged something and have not ended. */
  public List<Long> openTransactionIds() {
    return log.withIndex(index -> index.catalogue().openTransactionIds());
  }

  /** Returns a transaction's rows from a place on, as {@link TransactionIndex#rows} does. */
  public List<TransactionIndex.Row> transactionRows(
      long transactionId, long queueId, boolean held, long key, int limit) {
    return log.withIndex(
        index -> index.catalogue().transactionRows(transactionId, queueId, held, key, limit));
  }

  /** Reads each message that an open transaction has added to a queue, with its key. */
  public void forEachAdded(
      long transactionId, long queueId, ObjLongConsumer<EncodedMessage> action) {
    reader.forEachAdded(transactionId, queueId, action);
  }

  /** Moves some of a committed transaction's messages into a queue. */
  public IndexCleaner.Merged mergeCommitted(long transactionId, long queueId, int limit) {
    IndexCleaner.Merged merged =
        log.withIndex(
            index -> {
              index.catalogue().flushPendingIfLarge();
              return index.cleaner().mergeCommitted(transactionId, queueId, limit);
            });
    scheduleCheckpoint();
    return merged;
  }

  /** Finishes every ended transaction and deletion. Call it only when no queue is in use. */
  public void finishCleanup() {
    boolean more = true;
    while (more) {
      more = log.withIndex(index -> index.cleaner().step(true));
    }
  }

  /** Returns the position of the oldest record that is still needed, or the end if none is. */
  long oldestLivePosition() {
    return reader.oldestLivePosition();
  }

  /** Stops the background work and saves everything, so that the next start replays nothing. */
  public void seal() {
    stopWorkers();
    log.checkpointer().checkpoint(true);
    journal.seal();
  }

  /** Releases the files. Without {@link #seal} first, the next start sees a crash. */
  @Override
  public void close() {
    stopWorkers();
    log.close();
  }

  private void stopWorkers() {
    maintenanceWorker.close();
    maintenance.stop();
    if (flushWorker != null) {
      flushWorker.close();
    }
  }
}
