package io.spillway.broker.queue;

import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.paging.Backlog;
import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.paging.Timers;
import io.spillway.broker.storage.Storage;
import io.spillway.message.EncodedMessage;
import io.spillway.selector.Identifier;
import io.spillway.store.StoredQueue;
import io.spillway.store.index.MessageKey;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Decides which of a last-value queue's stored messages are read, and when, and passes them to
 * {@link LastValues}.
 *
 * <p>Messages that did not arrive one by one, such as those of a large commit, are scanned before
 * anything more is delivered. After a restart, that is needed only for what came after the {@link
 * LastValueMark}, which this class advances. The rest are scanned in the background.
 *
 * <p>Guarded by the queue's monitor, which {@link #restore} and {@link #recover} take themselves.
 */
final class LastValueScanScheduler {
  /** A restart reads about this many messages before it delivers any. */
  private static final int MESSAGES_PER_MARK = 1024;

  private static final long RETRY_MILLIS = 10_000;

  private final LastValues values;
  private final MessageQueue queue;
  private final Storage storage;
  private final QueueContents contents;
  private final Backlog backlog;
  private final Timers timers;
  private final LastValueLog log;
  private final String property;

  /** The scan that deliveries wait for. */
  private final LastValueScan urgentScan;

  /** The scan of the messages that {@link #markAtStart} covers. */
  private final LastValueScan backgroundScan;

  private @Nullable LastValueMark markAtStart;
  private long backgroundStepMillis;
  private long messagesSinceMark;

  /** The first sequence of the large commits that are being scanned, and when that was made. */
  private long commitSequence = Long.MAX_VALUE;

  private long commitMillis;

  /** Whether a message has arrived that the tree could not take. */
  private boolean incomplete;

  private long rebuiltAtMillis;

  LastValueScanScheduler(
      LastValues values,
      MessageQueue queue,
      Storage storage,
      QueueContents contents,
      Backlog backlog,
      Timers timers,
      LastValueLog log,
      String property) {
    this.values = values;
    this.queue = queue;
    this.storage = storage;
    this.contents = contents;
    this.backlog = backlog;
    this.timers = timers;
    this.log = log;
    this.property = property;
    this.urgentScan = new LastValueScan(backlog);
    this.backgroundScan = new LastValueScan(backlog);
  }

  // Scanning

  /** Takes up a stored mark, and tells whether it was made under the present setting. */
  boolean restore(StoredQueue stored, LastValueMark mark) {
    synchronized (queue) {
      if (!mark.property().equals(property) || contents.depth() == 0 || log.hasMark()) {
        return false;
      }
      // The mark may cover the numbers of non-persistent messages, which no store remembers.
      storage.allocateSequences(Math.max(0, mark.sequence() - storage.allocateSequences(0)));
      log.restore(stored, mark);
      markAtStart = mark;
      return true;
    }
  }

  /** Starts on the messages from before a restart. Prepared branches must have counted theirs. */
  void recover() {
    synchronized (queue) {
      if (markAtStart != null) {
        urgentScan.addDue(markAtStart.dueMillis(), storage.now());
        backgroundScan.addSequences(0, markAtStart.sequence());
      }
      if (contents.depth() > 0) {
        scanFrom(markAtStart == null ? 0 : markAtStart.sequence());
        queue.maintenance().schedule();
      }
    }
  }

  void largeCommit(long firstSequence) {
    commitSequence = Math.min(commitSequence, firstSequence);
    commitMillis = storage.now();
    scanFrom(firstSequence);
  }

  private void scanFrom(long sequence) {
    urgentScan.addSequences(sequence, storage.allocateSequences(0));
    messagesSinceMark = MESSAGES_PER_MARK;
  }

  private boolean isBehind() {
    // Without the tree, nothing says which of the unindexed messages have been replaced.
    incomplete |= !backgroundScan.isDone() && values.isTreeLost();
    return incomplete || log.isReplaying() || !urgentScan.isDone();
  }

  boolean isIndexed() {
    return !isBehind() && backgroundScan.isDone();
  }

  boolean isScanningInBackground() {
    return !backgroundScan.isDone();
  }

  /** Tells whether a message is one of those that are left to the background scan. */
  boolean isUnindexed(long key, EncodedMessage message) {
    return markAtStart != null
        && !backgroundScan.isDone()
        && MessageKey.sequence(key) < markAtStart.sequence()
        && !(message.delayed() && message.deliveryTime() >= markAtStart.dueMillis());
  }

  /** Returns when {@link #maintain} next has something to do. */
  long nextStep() {
    if (isBehind()) {
      return incomplete ? rebuiltAtMillis + RETRY_MILLIS : 0;
    }
    if (isMarkDue(MESSAGES_PER_MARK)) {
      return 0;
    }
    if (backgroundScan.isDone()) {
      return log.hasTombstones() ? 0 : Timers.NEVER;
    }
    // The pause lets senders and consumers have the monitor, which is not fair.
    return storage.now() == backgroundStepMillis ? backgroundStepMillis + 1 : 0;
  }

  void maintain() {
    if (catchUp()) {
      return;
    }
    if (isMarkDue(MESSAGES_PER_MARK)) {
      mark(backlog.visibleSequence() + 1);
    } else if (!backgroundScan.isDone()) {
      scanInBackground();
    } else if (log.hasTombstones()) {
      log.dropTombstones();
    }
  }

  /** Takes a step of any scan that must come before a delivery, and tells whether there was one. */
  boolean catchUp() {
    if (!isBehind()) {
      return false;
    }
    if (incomplete) {
      rebuild();
    } else if (log.isReplaying()) {
      log.replay(values::recordTombstone);
    } else if (!contents.merge()) {
      urgentScan.step(storage.now(), this::recordScanned);
      commitSequence = urgentScan.isDone() ? Long.MAX_VALUE : commitSequence;
    }
    return true;
  }

  void scanInBackground() {
    backgroundScan.step(storage.now(), this::recordScanned);
    backgroundStepMillis = storage.now();
  }

  /** Notes that the tree has missed a message, so that every message must be scanned again. */
  void requestRebuild() {
    incomplete = true;
  }

  /** The message is in the queue for good, so its sender must not hear of a failure. */
  void runOrRebuild(Runnable recording) {
    try {
      recording.run();
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(LastValues.class).debug("{} will be scanned again", queue, e);
      incomplete = true;
    }
  }

  private void rebuild() {
    long now = storage.now();
    if (Math.abs(now - rebuiltAtMillis) < RETRY_MILLIS) {
      throw BrokerErrors.noRoom(
          "%s cannot tell which of its messages are the newest (lastValueKey=%s), because the disk is well below diskFloor or is failing. Free some room, or purge it."
              .formatted(queue, Identifier.of(property)));
    }
    rebuiltAtMillis = now;
    values.dropTree();
    backgroundScan.clear();
    log.rewind();
    scanFrom(0);
    incomplete = false;
    runOrRebuild(() -> values.forEachInMemory(this::recordScanned));
  }

  private void recordScanned(QueueEntry entry) {
    boolean committed = MessageKey.sequence(entry.key()) >= commitSequence;
    values.record(entry, committed ? commitMillis : LastValues.sentMillis(entry.message()));
  }

  /** Ends every scan and deletes the mark, because the queue has no messages. */
  void clear() {
    urgentScan.clear();
    backgroundScan.clear();
    runOrRebuild(log::delete);
    commitSequence = Long.MAX_VALUE;
    incomplete = false;
    rebuiltAtMillis = 0;
  }

  // Marking

  void countArrival() {
    messagesSinceMark++;
  }

  /** A shallow queue is quick to read, and so is spared the writes. */
  private boolean isMarkDue(long afterMessages) {
    return messagesSinceMark >= afterMessages
        && contents.depth() > MESSAGES_PER_MARK
        && queue.isDurable();
  }

  private void mark(long sequence) {
    messagesSinceMark = 0;
    long dueMillis = Math.min(storage.now(), timers.nextDue().time());
    log.advance(new LastValueMark(queue.id(), property, sequence, dueMillis));
  }

  /** Marks every message, since those that are not persistent outlive an orderly close. */
  void shutDown() {
    if (!isBehind() && isMarkDue(0)) {
      runOrRebuild(() -> mark(storage.allocateSequences(0)));
    }
  }
}
