package io.spillway.broker.transaction;

import io.spillway.broker.storage.Storage;
import io.spillway.config.BrokerSettings;
import io.spillway.message.BodyPointer;
import io.spillway.store.body.BodyStore;
import java.util.ArrayList;
import java.util.List;

/**
 * The messages that a transaction has sent. They gather here and enter the log together, so they
 * are later read back from adjacent bytes. Guarded by its unit of work.
 */
final class WriteBuffer {
  /** When memory is short it moves to disk early, but not in runs smaller than this. */
  private static final int MIN_RUN_BYTES = 32 << 10;

  private final BrokerSettings settings;
  private final SessionBudgets.Budget budget;
  private final Storage storage;
  private List<RoutedMessage> sends = new ArrayList<>();
  private final List<BodyStore.Hold> bodies = new ArrayList<>(0);
  private long bytes;

  WriteBuffer(Storage storage, BrokerSettings settings, SessionBudgets.Budget budget) {
    this.storage = storage;
    this.settings = settings;
    this.budget = budget;
  }

  List<RoutedMessage> sends() {
    return sends;
  }

  void add(RoutedMessage send) {
    long overhead = sends.isEmpty() ? LargeTransaction.LEAST_DISK_BYTES : 0;
    storage.diskFloor().promise(send.cost() + overhead);
    sends.add(send);
    BodyPointer body = send.message().bodyPointer();
    if (body != null) {
      bodies.add(storage.bodies().hold(body));
    }
    bytes += send.cost();
    charge(send.cost());
  }

  /** Tells whether it is time to move the messages to disk. */
  boolean isFull() {
    return sends.size() >= settings.largeTransactionMessages()
        || bytes >= settings.largeTransactionSize()
        || budget.isExceeded()
        || (bytes >= MIN_RUN_BYTES && storage.memory().isExceeded());
  }

  /** Returns what releases the messages' memory, for a commit to run once they are durable. */
  Runnable release() {
    long charged = bytes;
    return () -> charge(-charged);
  }

  /** Starts afresh, and leaves the memory to a commit that has been given {@link #release}. */
  void handOver() {
    if (!sends.isEmpty()) {
      storage.diskFloor().promise(-bytes - LargeTransaction.LEAST_DISK_BYTES);
      sends = new ArrayList<>();
      bytes = 0;
      bodies.forEach(BodyStore.Hold::close);
      bodies.clear();
    }
  }

  /** Starts afresh. The list that {@link #sends} returned is left as it was. */
  void clear() {
    charge(-bytes);
    handOver();
  }

  private void charge(long amount) {
    if (amount != 0) {
      storage.memory().charge(amount);
      budget.add(amount);
    }
  }
}
