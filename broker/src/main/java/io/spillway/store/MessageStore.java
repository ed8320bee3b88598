package io.spillway.store;

import static java.util.Objects.requireNonNull;

import io.spillway.index.Index;
import io.spillway.journal.Journal;
import io.spillway.journal.JournalReader;
import io.spillway.journal.JournalRecord;
import io.spillway.journal.JournalSlice;
import io.spillway.message.EncodedMessage;
import io.spillway.platform.Disk;
import io.spillway.platform.Platform;
import io.spillway.platform.Scheduler;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.command.Command;
import io.spillway.store.command.DefineCommand;
import io.spillway.store.command.ReturnMessageCommand;
import io.spillway.store.index.DelayCount;
import io.spillway.store.index.IndexCleaner;
import io.spillway.store.index.IndexEntry;
import io.spillway.store.index.LiveRecords;
import io.spillway.store.index.QueueIndex;
import io.spillway.store.index.Timer;
import io.spillway.store.index.TransactionIndex;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Keeps messages on disk, safe for several threads. Every change enters through {@link #submit},
 * and its effect on the broker follows in log order once it is durable.
 *
 * <p>Any method but {@link #await} may be called under a queue's lock.
 */
public final class MessageStore implements AutoCloseable {
  /** A command that nobody waits for is being synced within three of these periods. */
  private static final long FLUSH_MILLIS = 3;

  private static final long RETRY_MILLIS = 100;

  /** A return record, and the batch header that it may have to itself. */
  private static final long RETURN_BYTES = 64;

  private final IndexedLog log;
  private final Journal journal;
  private final MessageReader reader;
  private final SyncedEffects effects = new SyncedEffects();
  private final RecoveryReport recovery;
  private final DiskLimits limits;
  private final StoreMaintenance maintenance;
  private final WritePacer pacer;
  private final Scheduler.Worker maintenanceWorker;
  private final Scheduler.@Nullable Worker flusher;
  private final InstantSource clock;
  private long endAtLastFlush; // Owned by the flusher.
  private long lastFlushMillis; // Likewise.
  private volatile boolean failing;

  private MessageStore(
      Platform platform, StoreOptions options, Journal journal, DiskLimits limits) {
    var recoverer = new Recovery(platform.disk(), options, journal);

    this.journal = journal;
    this.clock = platform.clock();
    this.log = new IndexedLog(platform.disk(), options, journal, recoverer.recover());
    this.reader = new MessageReader(log);
    this.recovery = recoverer.report();
    this.limits = limits;
    var reclaimer = new SegmentReclaimer(log, options, platform.disk(), limits);
    this.maintenance = new StoreMaintenance(log, reclaimer, clock, limits);
    this.pacer = new WritePacer(log, reclaimer, maintenance, options.segmentSize());
    Scheduler scheduler = platform.scheduler();
    String name = options.durable() ? "spillway-checkpoint" : "spillway-spill";
    this.maintenanceWorker =
        scheduler.start(name, options.durable() ? maintenance : this::tidySpill);
    this.flusher = options.durable() ? scheduler.start("spillway-flush", this::flush) : null;
    maintenanceWorker.wakeWithin(StoreMaintenance.QUIET_MILLIS);
  }

  /** Opens a store, creating it or recovering it as need be. */
  public static MessageStore open(Platform platform, StoreOptions options, DiskLimits limits) {
    Index.checkVersion(platform.disk(), options.indexDirectory());
    Journal journal = Journal.open(platform, options.journal());
    MessageStore store = null;
    try {
      store = new MessageStore(platform, options, journal, limits);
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
   * A change whose commands are made under the store's lock, so that it can number by log order.
   */
  public interface Change {
    /** Returns commands to append atomically. It is called once, and must take no lock. */
    List<Command> commands();

    /** Runs once the commands are durable, after the effects of all earlier changes. */
    void takeEffect();
  }

  /** Appends a change to the durable store, and returns the position to {@link #await}. */
  public long submit(Change change) {
    pacer.beforeWrite(true);
    long position =
        log.withIndex(
            index -> {
              long end = append(log.besideIndex(change::commands), true);
              effects.add(end, change::takeEffect);
              return end;
            });
    return submitted(position);
  }

  /** Appends commands atomically, and returns the position to {@link #await}. */
  public long submit(List<Command> commands) {
    boolean sending = !commands.isEmpty() && commands.get(0) instanceof AddMessageCommand;
    pacer.beforeWrite(sending);
    return submitted(log.withIndex(index -> append(commands, sending)));
  }

  private long append(List<Command> commands, boolean sending) {
    long start = journal.end();
    long end = log.append(commands);
    pacer.wrote(start, end, sending);
    return end;
  }

  /**
   * Records that messages were given back. When the disk is short of room, only the index does, so
   * a crash may forget an attempt. A transaction that held any of them must then roll back.
   */
  public void submitReturns(List<Command> returns) {
    if (limits.admitOptionalWrite(RETURN_BYTES * returns.size())) {
      submit(returns);
    } else {
      log.withIndex(
          index -> {
            returns.forEach(
                command -> index.visitor().returnMessage((ReturnMessageCommand) command));
            index.catalogue().boundPending();
            return null;
          });
    }
  }

  private long submitted(long position) {
    maintenanceWorker.wakeWithin(log.isCheckpointDue() ? 0 : StoreMaintenance.QUIET_MILLIS);
    if (flusher != null) {
      flusher.wakeWithin(FLUSH_MILLIS);
    }
    try {
      journal.writeBehind();
    } catch (UncheckedIOException e) {
      // It stands, and waits in the buffer. Whoever awaits it is told that its outcome is unknown.
      report(e);
    }
    return position;
  }

  /** Returns once what was submitted up to a position is durable and has taken effect. */
  public void await(long position) {
    journal.sync(position);
    effects.run(position, journal.synced());
  }

  /**
   * Returns once what was submitted up to a position would survive the death of this process,
   * though not a power cut. It costs at most one write, runs no effects, and waits for no sync.
   */
  public void awaitWritten(long position) {
    journal.writeUpTo(position);
  }

  public boolean isSynced(long position) {
    return journal.synced() >= position;
  }

  /** Returns the position after the last command. */
  public long end() {
    return journal.end();
  }

  /**
   * While it keeps time, it syncs only what has lain for a whole period, and so stays out of the
   * way of busy senders.
   */
  private long flush() {
    try {
      boolean onTime = clock.millis() - lastFlushMillis < 2 * FLUSH_MILLIS;
      long overdue = onTime ? endAtLastFlush : journal.end();
      await(overdue);
      failing = false;
      lastFlushMillis = clock.millis();
      endAtLastFlush = journal.end();
      return endAtLastFlush == overdue ? Scheduler.UNTIL_WOKEN : FLUSH_MILLIS;
    } catch (UncheckedIOException e) {
      report(e);
      return journal.isStopped() ? Scheduler.UNTIL_WOKEN : RETRY_MILLIS;
    }
  }

  /** The spill store has no flusher to repeat a write that failed. */
  private long tidySpill() {
    long pause = maintenance.run();
    if (pause > 0) {
      journal.checkWritable();
    }
    return pause;
  }

  /** Logs the first of a run of failures. */
  private void report(UncheckedIOException failure) {
    if (!failing) {
      failing = true;
      LoggerFactory.getLogger(MessageStore.class)
          .error(
              journal.isStopped()
                  ? "The store takes no more writes. Check the disk, and restart the broker"
                  : "The store cannot write, and will go on trying",
              failure);
    }
  }

  /** Throws, with the disk's reason, unless it is taking this store's writes. */
  public void checkWritable() {
    journal.checkWritable();
  }

  /** Tells why this store cannot do its work; empty if it can. It does not wait for the disk. */
  public Optional<String> fault() {
    Optional<String> fault = journal.fault().or(log::fault);
    if (fault.isPresent() && !journal.isStopped()) {
      maintenanceWorker.wakeWithin(
          StoreMaintenance.QUIET_MILLIS); // An idle store would not try again.
    }
    return fault;
  }

  /** Has the background look for work now: after a commit, a deletion, or when room is short. */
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

  /**
   * Returns about how many messages it holds, counting each once for every queue. It takes no lock.
   */
  public long entryCount() {
    return log.entries();
  }

  /** Returns the greatest sequence or id that this store has seen. */
  public long lastNumber() {
    return log.withIndex(index -> index.visitor().lastNumber());
  }

  /** Returns every definition. Call it before any traffic, which could move them. */
  public List<StoredQueue> queues() {
    return log.withIndex(index -> index.catalogue().queues().stream().map(this::describe).toList());
  }

  private StoredQueue describe(QueueIndex queue) {
    DefineCommand define = log.besideIndex(() -> definitionOf(queue));
    return new StoredQueue(
        queue.id(), define.definition(), queue.count(), queue.bytes(), queue.horizon());
  }

  private DefineCommand definitionOf(QueueIndex queue) {
    JournalSlice span =
        requireNonNull(journal.read(queue.definitionLocation(), queue.definitionEnd()));
    return (DefineCommand) Command.read(span.record(queue.definitionLocation()));
  }

  /** Returns at most {@code limit} of a queue's entries, with keys from one up to another. */
  public List<IndexEntry> entries(long queueId, long fromKey, long toKey, int limit) {
    return inQueue(queueId, queue -> queue.entries(fromKey, toKey, limit), List.of());
  }

  public Optional<IndexEntry> entry(long queueId, long key) {
    return inQueue(queueId, queue -> Optional.ofNullable(queue.find(key)), Optional.empty());
  }

  /** Returns at most {@code limit} of a queue's timers, from a given one on. */
  public List<Timer> timers(long queueId, Timer.Kind kind, Timer from, int limit) {
    return inQueue(queueId, queue -> queue.timers(kind, from, limit), List.of());
  }

  public DelayCount.Reading delayedAfter(long queueId, long now) {
    return inQueue(queueId, queue -> queue.delayedAfter(now), DelayCount.Reading.NONE);
  }

  private <T> T inQueue(long queueId, Function<QueueIndex, T> action, T otherwise) {
    return log.withIndex(
        index -> {
          QueueIndex queue = index.catalogue().queue(queueId);
          return queue == null ? otherwise : action.apply(queue);
        });
  }

  /** Reads the message of each entry, which must stay in its queue meanwhile. */
  public List<EncodedMessage> read(long queueId, List<IndexEntry> entries) {
    return reader.read(queueId, entries);
  }

  /** Returns the transactions that have logged something and have not ended. */
  public List<Long> openTransactionIds() {
    return log.withIndex(index -> index.catalogue().openTransactionIds());
  }

  /** Returns a transaction's rows from a place on, as {@link TransactionIndex#rows} does. */
  public List<TransactionIndex.Row> transactionRows(
      long transactionId, long queueId, boolean held, long key, int limit) {
    return log.withIndex(
        index -> {
          TransactionIndex transaction = index.catalogue().findTransaction(transactionId);
          return transaction == null ? List.of() : transaction.rows(queueId, held, key, limit);
        });
  }

  /** Reads each message that an open transaction has added to a queue. */
  public void forEachAdded(long transactionId, long queueId, Consumer<EncodedMessage> action) {
    reader.forEachAdded(transactionId, queueId, action);
  }

  /** Moves some of a committed transaction's messages into a queue. */
  public IndexCleaner.Merged mergeCommitted(long transactionId, long queueId, int limit) {
    IndexCleaner.Merged merged =
        log.withIndex(
            index -> {
              index.catalogue().boundPending();
              return index.cleaner().mergeCommitted(transactionId, queueId, limit);
            });
    maintenanceWorker.wakeWithin(log.isCheckpointDue() ? 0 : StoreMaintenance.QUIET_MILLIS);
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
    JournalReader records = journal.readFrom(journal.start());
    for (JournalRecord record = records.next(); record != null; record = records.next()) {
      Command command = Command.read(record.payload());
      long position = record.position();
      if (!log.withIndex(index -> LiveRecords.restate(index.catalogue(), command, position))
          .isEmpty()) {
        return position;
      }
    }
    return journal.end();
  }

  /** Stops the background work and saves everything, so that the next start replays nothing. */
  public void seal() {
    stopWorkers();
    log.checkpoint(true);
    journal.seal();
  }

  /** Releases the files. Without {@link #seal} first, this is as good as a crash. */
  @Override
  public void close() {
    stopWorkers();
    log.close();
  }

  private void stopWorkers() {
    maintenanceWorker.close();
    maintenance.stop();
    if (flusher != null) {
      flusher.close();
    }
  }
}
