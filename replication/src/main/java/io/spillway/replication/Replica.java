package io.spillway.replication;

import io.spillway.journal.JournalCorruptException;
import io.spillway.message.BodyPointer;
import io.spillway.platform.Scheduler;
import io.spillway.store.MessageStore;
import io.spillway.store.body.BodyStore;
import java.util.Optional;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.jspecify.annotations.Nullable;

/**
 * A node's open store, in one role, with the threads that apply the log to it and take snapshots.
 * Each change of role closes the store and opens it again, which replays no more than a restart.
 */
final class Replica implements AutoCloseable {
  /** The term of a replica that leads in none. */
  static final long FOLLOWING = 0;

  private static final long SNAPSHOT_MILLIS = 1000;
  private static final long IDLE_ENTRIES_PER_SNAPSHOT = 64;

  /** Nobody waits for these entries, and a short delay lets one wake-up serve several. */
  private static final long APPLY_MILLIS = 10;

  private static final int ENTRIES_PER_STEP = 16;

  private final LocalNode node;
  private final RaftNode raft;
  private final MessageStore store;
  private final BodyStore bodies;
  private final long leadingTerm;
  private final Applier applier;
  private final BodyPins pins;
  private final Scheduler.Worker applying;
  private final Scheduler.Worker housekeeping;
  private final ReadWriteLock inUse = new ReentrantReadWriteLock();
  private boolean closed; // Guarded by inUse.
  private volatile @Nullable Long syncingSinceNanos;
  private volatile @Nullable Throwable failure;

  /** Takes over stores that have just been recovered, and checks that they fit the Raft log. */
  Replica(
      LocalNode node,
      RaftNode raft,
      MessageStore store,
      BodyStore bodies,
      long leadingTerm,
      Consumer<BodyPointer> onBody) {
    Snapshot from = raft.snapshot();
    if (store.storeId() != node.identity().storeId() || store.lastAppend() < from.lastAppend()) {
      throw new CopyNeededException(
          "The journal in %s lacks records that had been synced."
              .formatted(node.files().dataDir()));
    }
    this.node = node;
    this.raft = raft;
    this.store = store;
    this.bodies = bodies;
    this.leadingTerm = leadingTerm;
    this.applier = new Applier(from, leadingTerm == FOLLOWING ? store : null, onBody);
    this.pins = new BodyPins(bodies, leadingTerm == FOLLOWING);
    Scheduler scheduler = node.platform().scheduler();
    this.applying = scheduler.start("spillway-apply", () -> guarded(this::applySome));
    this.housekeeping = scheduler.start("spillway-snapshot", () -> guarded(this::keepHouse));
  }

  /** Makes it the node's replica, and starts its work. */
  void start() {
    node.setReached(applier.reached());
    node.setUsableBytes(node.platform().disk().usableBytes(node.files().dataDir()));
    node.setReplica(this);
    applying.wake();
    housekeeping.wakeWithin(SNAPSHOT_MILLIS);
  }

  BodyStore bodies() {
    return bodies;
  }

  BodyPins pins() {
    return pins;
  }

  long lastAppend() {
    return store.lastAppend();
  }

  /** Returns the term of the last entry that was applied. */
  long appliedTerm() {
    return applier.term();
  }

  /** Uses the store, which stays open meanwhile. */
  <T> T withStore(Function<MessageStore, T> action) {
    inUse.readLock().lock();
    try {
      if (closed) {
        throw new ClusterException("The store of node '" + node.name() + "' has been closed.");
      }
      return action.apply(store);
    } finally {
      inUse.readLock().unlock();
    }
  }

  Optional<JournalCorruptException> damage() {
    return store.syncedSegments().damage();
  }

  /** Throws if the store cannot be written. A node must not go on without an entry. */
  void checkUsable() {
    Throwable cause = failure;
    if (cause != null) {
      throw cause instanceof RuntimeException known
          ? known
          : new ClusterException("The log cannot be applied: " + cause, cause);
    }
    Optional<String> fault = store.fault();
    if (fault.isPresent()) {
      throw new ClusterException(fault.get(), damage().orElse(null));
    }
  }

  /** Returns how long the sync of the journal that is under way has taken, or 0. */
  long syncingMillis() {
    Long since = syncingSinceNanos;
    return since == null ? 0 : Threads.millisSince(since);
  }

  void onCommit() {
    applying.wakeWithin(leadingTerm == FOLLOWING && raft.isLeader() ? 0 : APPLY_MILLIS);
  }

  private long guarded(Scheduler.Step step) {
    try {
      return failure == null ? step.run() : Scheduler.UNTIL_WOKEN;
    } catch (RuntimeException | Error e) {
      failure = e;
      node.wake();
      return Scheduler.UNTIL_WOKEN;
    }
  }

  private long applySome() {
    long last = Math.min(raft.committedIndex(), applier.index() + ENTRIES_PER_STEP);
    long termBefore = applier.term();
    while (applier.index() < last) {
      LogEntryProto entry = raft.entry(applier.index() + 1);
      if (leadingTerm != FOLLOWING && entry.getTerm() > leadingTerm) {
        return Scheduler.UNTIL_WOKEN; // A successor's entries are for the store that follows it.
      }
      applier.apply(entry);
      node.setReached(applier.reached());
      if (entry.hasConfigurationEntry() || applier.term() != termBefore) {
        node.wake();
      }
    }
    return applier.index() < raft.committedIndex() ? 0 : Scheduler.UNTIL_WOKEN;
  }

  private long keepHouse() {
    Snapshot saved = raft.snapshot();
    Snapshot reached = applier.reached();
    if (reached.lastAppend() != saved.lastAppend()
        || reached.term() != saved.term()
        || !reached.members().equals(saved.members())
        || reached.index() - saved.index() >= IDLE_ENTRIES_PER_SNAPSHOT) {
      takeSnapshot();
    }
    raft.purge(LogRetention.lastIndexToPurge(node, raft));
    pins.release(applier.term(), store.lastAppend(), node.peers());
    node.setUsableBytes(node.platform().disk().usableBytes(node.files().dataDir()));
    return SNAPSHOT_MILLIS;
  }

  /** Syncs the journal, and records how much of the log it has. */
  synchronized void takeSnapshot() {
    Snapshot reached = applier.reached();
    if (reached.index() > raft.snapshot().index()) {
      syncingSinceNanos = System.nanoTime();
      store.syncJournal();
      node.files().save(reached);
      syncingSinceNanos = null;
      raft.setSnapshot(reached);
    }
  }

  /** Stops the work, and waits for those who use the store. Whoever opened that then closes it. */
  @Override
  public void close() {
    node.setReplica(null);
    applying.close();
    housekeeping.close();
    inUse.writeLock().lock();
    try {
      closed = true;
    } finally {
      inUse.writeLock().unlock();
    }
  }
}
