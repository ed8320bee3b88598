package io.spillway.broker.queue;

import static java.util.Objects.requireNonNull;

import io.spillway.broker.queue.LastValueTree.Version;
import io.spillway.broker.storage.Storage;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import io.spillway.store.MessageStore;
import io.spillway.store.StoredQueue;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.command.Command;
import io.spillway.store.command.DefineCommand;
import io.spillway.store.command.DeleteCommand;
import io.spillway.store.command.Target;
import io.spillway.store.index.IndexEntry;
import io.spillway.store.index.MessageKey;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What the journal keeps about one last-value queue: a {@link LastValueMark}, which is the
 * definition of a hidden queue, and the tombstones that are that queue's messages. A tombstone says
 * that a value has had a newer message. It stands in for the removal of an older one that has not
 * been found yet. Guarded by the queue's monitor.
 */
final class LastValueLog {
  private static final HexFormat HEX = HexFormat.of();
  private static final int TOMBSTONES_PER_STEP = 1024;
  private static final int TOMBSTONE_DISK_BYTES = 256;
  private static final int TOMBSTONE_FIELD_BYTES = 4 * Long.BYTES + 1;

  private final Storage storage;
  private long id;
  private @Nullable LastValueMark mark;
  private boolean hasTombstones;
  private long replayFrom = MessageKey.NONE;

  LastValueLog(Storage storage) {
    this.storage = storage;
  }

  void restore(StoredQueue stored, LastValueMark found) {
    id = stored.id();
    mark = found;
    hasTombstones = stored.count() > 0;
    rewind();
  }

  boolean hasMark() {
    return mark != null;
  }

  boolean hasTombstones() {
    return hasTombstones;
  }

  /** Stores a mark, unless the disk is too full. A restart then has more to read. */
  void advance(LastValueMark next) {
    if (storage.diskFloor().admitOptionalWrite(TOMBSTONE_DISK_BYTES)) {
      id = mark == null ? storage.allocateSequences(1) : id;
      storage.log().commit(List.of(new DefineCommand(id, next.encode())));
      mark = next;
    }
  }

  /** Adds a tombstone, and tells whether the disk had room for it. */
  boolean add(LastValueHash value, Version version) {
    if (!storage.diskFloor().admitOptionalWrite(TOMBSTONE_DISK_BYTES)) {
      return false;
    }
    // This number is above the version's, so a restart cannot give that one to another message.
    long key = MessageKey.inBucket(0, storage.allocateSequences(1));
    List<Target> target = List.of(new Target(id, 0, 0, 0));
    Command add =
        new AddMessageCommand(
            key, AddMessageCommand.NO_TRANSACTION, target, tombstone(value, version));
    storage.log().commit(List.of(add));
    hasTombstones = true;
    return true;
  }

  private static EncodedMessage tombstone(LastValueHash value, Version version) {
    ByteBuffer fields = ByteBuffer.allocate(TOMBSTONE_FIELD_BYTES);
    fields.putLong(value.high()).putLong(value.low());
    fields.putLong(version.key()).putLong(version.enteredMillis());
    fields.put((byte) (version.delayed() ? 1 : 0));
    return new MessageBuilder(Address.queue("-"))
        .persistent(true)
        .type(HEX.formatHex(fields.array()))
        .build();
  }

  /** Has the tombstones replayed from the first. */
  void rewind() {
    replayFrom = hasTombstones ? 0 : MessageKey.NONE;
  }

  boolean isReplaying() {
    return replayFrom != MessageKey.NONE;
  }

  /** Passes on the next few tombstones. */
  void replay(BiConsumer<LastValueHash, Version> action) {
    MessageStore journal = storage.journal();
    List<IndexEntry> some = journal.entries(id, replayFrom, MessageKey.NONE, TOMBSTONES_PER_STEP);
    for (EncodedMessage tombstone : journal.read(id, some)) {
      ByteBuffer in = ByteBuffer.wrap(HEX.parseHex(requireNonNull(tombstone.type())));
      action.accept(
          new LastValueHash(in.getLong(), in.getLong()),
          new Version(in.getLong(), in.getLong(), in.get() != 0));
    }
    boolean more = isReplaying() && some.size() == TOMBSTONES_PER_STEP;
    replayFrom = more ? some.get(some.size() - 1).key() + 1 : MessageKey.NONE;
  }

  /** Deletes the tombstones, once the messages that they stood for have been removed. */
  void dropTombstones() {
    long newId = storage.allocateSequences(1);
    Command define = new DefineCommand(newId, requireNonNull(mark).encode());
    storage.log().commit(List.of(new DeleteCommand(id), define));
    id = newId;
    deleted();
  }

  /** Deletes the mark too, which an empty queue does not need. */
  void delete() {
    if (mark != null) {
      storage.log().commit(List.of(new DeleteCommand(id)));
      mark = null;
      deleted();
    }
  }

  private void deleted() {
    hasTombstones = false;
    rewind();
    storage.journal().wakeMaintenance();
  }
}
