package io.spillway.store.body;

import io.spillway.message.BodyPointer;
import io.spillway.message.EncodedMessage;
import io.spillway.platform.Scheduler;
import io.spillway.store.index.BodyListener;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A broker's body files, in the folders of all its I/O managers, and what keeps each of them. Only
 * the methods that say so use a manager's volume. Safe for several threads.
 */
public final class BodyStore implements BodyListener {
  private final Indexes indexes;
  private final InstantSource clock;
  private final BodyHolds holds = new BodyHolds(id -> homeOf(id).collector().consider(id));
  private final DamagedBodies damaged = new DamagedBodies();
  private final AtomicInteger pauses = new AtomicInteger();
  private final List<Folder> folders = new ArrayList<>(); // Fixed before it is shared.
  private volatile boolean keepsForeignFiles = true;
  private volatile Replicas replicas = Replicas.NONE;

  /** The message stores, whose entries point to bodies. */
  public interface Indexes {
    /** Returns the length of a body that the journal points to. */
    OptionalLong inJournal(UUID id);

    /** Returns the length of a body that any spill files point to. */
    OptionalLong inSpillFiles(UUID id);

    /** Returns once all that the journal has been given is durable. */
    void syncJournal();
  }

  /** The copies of the bodies on the other nodes of a cluster. */
  public interface Replicas {
    Replicas NONE = new Replicas() {};

    /** Returns once a majority has a body that has just become durable here. */
    default void share(BodyPointer body) {}

    /** Replaces a missing or damaged file, and tells whether it could. */
    default boolean restore(BodyPointer body) {
      return false;
    }
  }

  /** Keeps something until it is closed, which any thread may do, and more than once. */
  public interface Hold extends AutoCloseable {
    Hold NONE = () -> {};

    @Override
    void close();
  }

  /** A file that has been begun, and the hold on it. */
  public record NewBody(BodyWriter writer, Hold hold) {}

  private record Folder(BodyFiles files, SpareBodyFiles spares, BodyCollector collector) {}

  public BodyStore(Indexes indexes, InstantSource clock) {
    this.indexes = indexes;
    this.clock = clock;
  }

  /** Adds a manager's folder, while the broker starts. The default manager's comes first. */
  public void add(BodyFiles files, Scheduler scheduler) {
    var spares = new SpareBodyFiles(files, holds, clock);
    folders.add(
        new Folder(files, spares, new BodyCollector(this, files, holds, spares, scheduler)));
  }

  /**
   * Has orphans swept away in the background. Every store that has entries must be open.
   *
   * @param ofEarlierStoresToo whether the store before this one was deleted on purpose
   */
  public void start(boolean ofEarlierStoresToo) {
    keepsForeignFiles = !ofEarlierStoresToo;
    for (Folder folder : folders) {
      if (folder.files().disk().exists(folder.files().folder())) {
        folder.collector().sweep();
      }
    }
  }

  /** Joins these files to their copies on other nodes. Call it before {@link #start}. */
  public void replicateWith(Replicas others) {
    replicas = others;
    folders.forEach(folder -> folder.files().discardIncoming());
  }

  // Writing

  /** Copies a body from another node to the volume where it belongs, durably. */
  public void receive(BodyPointer body, BodySource source) {
    holds.hold(body.id());
    try {
      locate(body.id()).receive(body, source);
      damaged.forget(body.id());
    } finally {
      holds.letGo(body.id());
    }
  }

  /**
   * Begins a file on a manager's volume.
   *
   * @param durable whether it must survive a crash once it is finished
   */
  public NewBody create(String managerName, boolean durable) {
    Folder folder = folderOf(managerName);
    UUID spare = folder.spares().take();
    UUID id = spare != null ? spare : folder.files().newId();
    if (spare == null) {
      holds.hold(id);
    }
    Hold hold = once(() -> holds.letGo(id));
    try {
      if (folder.spares().areRunningOut()) {
        folder.collector().hurry();
      }
      BodyFiles files = folder.files();
      return new NewBody(
          spare != null ? files.overwrite(id, durable) : files.create(id, durable), hold);
    } catch (RuntimeException | Error e) {
      hold.close();
      throw e;
    }
  }

  /** Completes a file, and lets messages point to it. */
  public BodyPointer finish(NewBody body, boolean durable) {
    BodyPointer pointer = body.writer().finish();
    holds.vouchFor(pointer, durable);
    return pointer;
  }

  /**
   * Returns once a durable body is on a majority of a cluster. A single broker has nothing to do.
   */
  public void share(BodyPointer body) {
    replicas.share(body);
  }

  /** Deletes a file that was never finished. If that fails, the collector goes on trying. */
  public void abandon(NewBody body) {
    UUID id = body.writer().id();
    Hold hold = body.hold();
    try (hold) {
      body.writer().close();
      homeOf(id).files().delete(id);
    }
  }

  // Holding

  /** Holds a body that is known to be held or indexed just now. */
  public Hold hold(BodyPointer body) {
    holds.hold(body.id());
    holds.vouchFor(body, false);
    return once(() -> holds.letGo(body.id()));
  }

  /** As {@link #hold}, for the messages among some items that have a pointer. */
  public <T> Hold holdAll(List<T> items, Function<T, EncodedMessage> messageOf) {
    List<Hold> all = null;
    for (int i = 0; i < items.size(); i++) {
      BodyPointer body = messageOf.apply(items.get(i)).bodyPointer();
      if (body != null) {
        all = all != null ? all : new ArrayList<>();
        all.add(hold(body));
      }
    }
    List<Hold> taken = all;
    return taken == null ? Hold.NONE : () -> taken.forEach(Hold::close);
  }

  /** Holds a body if it still exists and has that length; otherwise returns null. */
  public @Nullable Hold tryToHold(BodyPointer body) {
    holds.hold(body.id());
    try {
      return exists(body) ? hold(body) : null;
    } finally {
      holds.letGo(body.id());
    }
  }

  /** The holds are asked twice, since a message may move from one store to another meanwhile. */
  public boolean exists(BodyPointer body) {
    OptionalLong length = OptionalLong.of(body.length());
    return holds.isVouchedFor(body)
        || indexes.inJournal(body.id()).equals(length)
        || indexes.inSpillFiles(body.id()).equals(length)
        || holds.isVouchedFor(body)
        || indexes.inJournal(body.id()).equals(length);
  }

  /** Tells whether a body that the caller holds would survive a crash. */
  public boolean isSynced(BodyPointer body) {
    return holds.isSynced(body.id()) || indexes.inJournal(body.id()).isPresent();
  }

  /** Syncs, on its volume, a body that the caller holds. */
  public void sync(BodyPointer body) {
    BodyFiles files = locate(body.id());
    files.open(body).close(); // Or the sync would create a file that is missing.
    files.sync(body.id());
    holds.vouchFor(body, true);
    replicas.share(body);
  }

  /** Keeps every file in place, for a backup that copies the journal and then its bodies. */
  public Hold pauseDeletion() {
    pauses.incrementAndGet();
    return once(pauses::decrementAndGet);
  }

  private static Hold once(Runnable end) {
    var ended = new AtomicBoolean();
    return () -> {
      if (!ended.getAndSet(true)) {
        end.run();
      }
    };
  }

  // Reading

  /** Returns the manager that most likely has a body's file. */
  public String managerOf(BodyPointer body) {
    return homeOf(body.id()).files().managerName();
  }

  /** Opens a body's file on its volume. Unless the body is held, it may go while it is read. */
  public BodyReader open(BodyPointer body) {
    return locate(body.id()).open(body);
  }

  /** Reads part of a body on its volume. In a cluster, a damaged file is first replaced. */
  public void read(BodyPointer body, long position, byte[] into, int offset, int length) {
    try {
      readOwnCopy(body, position, into, offset, length);
    } catch (BodyDamagedException e) {
      if (!replicas.restore(body)) {
        throw e;
      }
      readOwnCopy(body, position, into, offset, length);
    }
  }

  /** As {@link #read}, but never asks another node. */
  public void readOwnCopy(BodyPointer body, long position, byte[] into, int offset, int length) {
    try (BodyReader reader = open(body)) {
      reader.read(position, into, offset, length);
    }
  }

  /** A file is elsewhere only after a restore or a change of names, and other volumes may hang. */
  private BodyFiles locate(UUID id) {
    BodyFiles home = homeOf(id).files();
    return folders.size() == 1 || home.has(id)
        ? home
        : folders.stream().map(Folder::files).filter(it -> it.has(id)).findFirst().orElse(home);
  }

  private Folder homeOf(UUID id) {
    for (Folder folder : folders) {
      if (folder.files().hasTagOf(id)) {
        return folder;
      }
    }
    return folders.get(0);
  }

  private Folder folderOf(String managerName) {
    return folders.stream()
        .filter(folder -> folder.files().managerName().equals(managerName))
        .findFirst()
        .orElseThrow();
  }

  public DamagedBodies damaged() {
    return damaged;
  }

  // Collecting

  @Override
  public void released(UUID id) {
    holds.released(id);
  }

  @Override
  public void rebuilt() {
    folders.forEach(folder -> folder.collector().sweep());
  }

  boolean isIndexed(UUID id) {
    return indexes.inJournal(id).isPresent() || indexes.inSpillFiles(id).isPresent();
  }

  /** The spill files need no sync, since a crash discards all that they hold. */
  void syncRemovals() {
    indexes.syncJournal();
  }

  boolean keepsForeignFiles() {
    return keepsForeignFiles;
  }

  boolean isDeletionPaused() {
    return pauses.get() > 0;
  }

  void forgetDamage(UUID id) {
    damaged.forget(id);
  }

  /** Has the other folders look for garbage that is not where its id says. */
  void notFoundIn(BodyFiles files, UUID id) {
    Folder home = homeOf(id);
    if (home.files().equals(files)) {
      folders.stream().filter(it -> !it.equals(home)).forEach(it -> it.collector().consider(id));
    }
  }

  // Closing

  /** Syncs a manager's files that only the spill files point to, and returns how many. */
  public long syncSpilled(String managerName) {
    return folderOf(managerName)
        .files()
        .syncEach(id -> indexes.inSpillFiles(id).isPresent() && indexes.inJournal(id).isEmpty());
  }

  /** Stops a manager's collector. It waits for that volume, and may be called again. */
  public void stop(String managerName) {
    folderOf(managerName).collector().close();
  }

  /** As {@link #stop}, and then removes the garbage that is known, for an orderly close. */
  public void drain(String managerName) {
    stop(managerName);
    folderOf(managerName).collector().drain();
  }
}
