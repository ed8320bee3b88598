package io.spillway.broker.transaction;

import io.spillway.broker.queue.Storage;
import java.util.ArrayList;
import java.util.List;

/**
 * The messages that a transaction has sent. They gather here and enter the log together, so they
 * are later read back from adjacent bytes. Guarded by its unit of work.
 */
final class WriteBuffer {
  private final Storage storage;
  private List<Routed> sends = new ArrayList<>();
  private long bytes;

  WriteBuffer(Storage storage) {
    this.storage = storage;
  }

  List<Routed> sends() {
    return sends;
  }

  long bytes() {
    return bytes;
  }

  void add(Routed send) {
    sends.add(send);
    bytes += send.cost();
    storage.memory().charge(send.cost());
    storage.diskFloor().promise(send.cost());
  }

  /** Starts afresh. The list that {@link #sends} returned is left as it was. */
  void clear() {
    if (!sends.isEmpty()) {
      storage.memory().release(bytes);
      storage.diskFloor().promise(-bytes);
      sends = new ArrayList<>();
      bytes = 0;
    }
  }
}
