package io.spillway.broker.transaction;

import static java.util.Objects.requireNonNull;

import io.spillway.broker.dispatch.QueueConsumer;
import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.queue.InFlightMessage;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.storage.Storage;
import io.spillway.link.Completion;
import io.spillway.link.PrefetchConsumer;
import io.spillway.link.SessionProgress;
import io.spillway.link.WouldBlock;
import io.spillway.message.Address;
import io.spillway.message.MessageBuilder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Remembers how far each failover session has come, so that a client whose answer was lost can ask.
 * Each durable send or commit carries a record into a hidden queue, and so shares its fate in a
 * crash. The ledger takes the records off that queue, and acknowledges all but each session's last.
 *
 * <p>Guarded by its monitor, which comes before any queue's.
 */
public final class SessionLedger {
  /** How long a client that has gone is waited for. */
  private static final long RETENTION_MILLIS = TimeUnit.DAYS.toMillis(7);

  /** An entry and its record take about 500 bytes, so this is at most a thirtieth of the heap. */
  private static final long MAX_ABSENT =
      Math.min(50_000, Runtime.getRuntime().maxMemory() / (16 << 10));

  /** Records are taken off this often, while they are still in memory. */
  private static final int BATCH = 256;

  private final Storage storage;
  private final MessageQueue ledgerRecords;
  private final QueueConsumer reader = new QueueConsumer(0, null, false, () -> {});
  private final Map<UUID, Entry> present = new HashMap<>();
  private final Map<UUID, Entry> absent = new LinkedHashMap<>();
  private final AtomicInteger hasLedgerRecord = new AtomicInteger();

  /** One session's entry in the ledger. Its numbers are guarded by its own monitor. */
  public final class Entry {
    private final UUID id;
    private long done;
    private long failed;
    private long leftAtMillis;
    private volatile boolean resumed;
    private @Nullable InFlightMessage lastStamp;

    private Entry(UUID id) {
      this.id = id;
    }

    /** Tells whether it was there already when its session was opened. */
    public boolean isResumed() {
      return resumed;
    }

    public synchronized SessionProgress progress() {
      return new SessionProgress(done, failed);
    }

    /**
     * Runs a send or commit, and notes whether it was submitted.
     *
     * @param work is given the record to commit along with it, which is null unless it is durable
     */
    public Completion record(
        long number, boolean durable, Function<@Nullable RoutedMessage, Completion> work) {
      try {
        Completion completion = work.apply(durable ? ledgerRecord(number) : null);
        note(number, 0);
        return completion;
      } catch (WouldBlock e) {
        throw e;
      } catch (RuntimeException e) {
        noteFailed(number);
        throw e;
      }
    }

    /** Stores a number by itself, for work that is not to share its fate. */
    public Completion recordAlone(long number) {
      return record(
          number,
          true,
          ledgerRecord ->
              new CompoundCommit(
                      storage,
                      List.of(requireNonNull(ledgerRecord)),
                      List.of(),
                      SpaceReservation.NONE)
                  .submit());
    }

    /** Ends the session's use of the entry, which is kept only if its client may reconnect. */
    public void leave(boolean lost) {
      SessionLedger.this.leave(this, lost);
    }

    public void noteFailed(long number) {
      note(0, number);
    }

    private RoutedMessage ledgerRecord(long number) {
      if (hasLedgerRecord.incrementAndGet() % BATCH == 0) {
        collect();
      }
      byte[] fields =
          ByteBuffer.allocate(4 * Long.BYTES)
              .putLong(id.getMostSignificantBits())
              .putLong(id.getLeastSignificantBits())
              .putLong(number)
              .putLong(progress().failed())
              .array();
      var ledgerRecord =
          new MessageBuilder(Address.queue("-")).persistent(true).correlationIdBytes(fields);
      return RoutedMessage.of(ledgerRecord.build(), List.of(ledgerRecords));
    }

    private synchronized void note(long newlyDone, long newlyFailed) {
      done = Math.max(done, newlyDone);
      failed = Math.max(failed, newlyFailed);
    }
  }

  public SessionLedger(Storage storage, MessageQueue ledgerRecords) {
    this.storage = storage;
    this.ledgerRecords = ledgerRecords;
    ledgerRecords.addConsumer(reader);
  }

  /** Returns a session's entry, once all that it says is durable. */
  public Entry open(UUID id) {
    storage.log().confirmLeadership(); // Or a commit that a later leader has made would seem lost.
    Entry entry;
    synchronized (this) {
      collect();
      if (present.containsKey(id)) {
        throw BrokerErrors.unavailable("The session's last link is still being closed.");
      }
      entry = absent.remove(id);
      if (entry == null) {
        return present.computeIfAbsent(id, Entry::new);
      }
      entry.resumed = true;
      present.put(id, entry);
    }
    try {
      storage.log().sync();
      return entry;
    } catch (RuntimeException e) {
      leave(entry, true);
      throw e;
    }
  }

  private synchronized void leave(Entry entry, boolean lost) {
    present.remove(entry.id);
    entry.leftAtMillis = storage.now();
    absent.put(entry.id, entry);
    if (!lost) {
      collect();
      drop(entry);
    } else if (absent.size() > MAX_ABSENT) {
      tidy(entry.leftAtMillis);
    }
  }

  /** Lets go of the records that are outdated, and of sessions that have been gone too long. */
  public synchronized void tidy(long nowMillis) {
    collect();
    while (!absent.isEmpty()) {
      Entry oldest = absent.values().iterator().next();
      if (absent.size() <= MAX_ABSENT && nowMillis - oldest.leftAtMillis < RETENTION_MILLIS) {
        return;
      }
      drop(oldest);
    }
  }

  private void drop(Entry entry) {
    absent.remove(entry.id);
    acknowledge(entry.lastStamp == null ? List.of() : List.of(entry.lastStamp));
  }

  private synchronized void collect() {
    List<InFlightMessage> outdated = new ArrayList<>();
    try {
      for (InFlightMessage ledgerRecord = next(); ledgerRecord != null; ledgerRecord = next()) {
        var fields =
            ByteBuffer.wrap(
                (byte[]) requireNonNull(ledgerRecord.entry().message().rawCorrelationId()));
        Entry entry = entryOf(new UUID(fields.getLong(), fields.getLong()));
        entry.note(fields.getLong(), fields.getLong());
        if (entry.lastStamp != null) {
          outdated.add(entry.lastStamp);
        }
        entry.lastStamp = ledgerRecord;
      }
    } finally {
      acknowledge(outdated);
    }
  }

  private @Nullable InFlightMessage next() {
    return ledgerRecords.take(reader, PrefetchConsumer.Want.NOW);
  }

  private Entry entryOf(UUID id) {
    Entry entry = present.containsKey(id) ? present.get(id) : absent.get(id);
    if (entry == null) {
      entry = new Entry(id);
      entry.leftAtMillis = storage.now();
      absent.put(id, entry);
    }
    return entry;
  }

  private void acknowledge(List<InFlightMessage> outdated) {
    if (!outdated.isEmpty()) {
      new CompoundCommit(storage, List.of(), outdated, SpaceReservation.NONE).submit();
    }
  }
}
