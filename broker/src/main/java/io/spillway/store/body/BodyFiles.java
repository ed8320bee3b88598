package io.spillway.store.body;

import io.spillway.message.BodyPointer;
import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import io.spillway.platform.NewerFormatException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One I/O manager's folder of body files, each named for its body's id. It knows nothing of who
 * points to them. Safe for several threads.
 */
public final class BodyFiles {
  /** The folder's name in a manager's directory. It is created with the first body. */
  public static final String FOLDER = "bodies";

  /** Where the bodies that come from other nodes lie until they are whole. */
  private static final String INCOMING = "incoming";

  private static final String SUFFIX = ".body";
  private static final int ID_DIGITS = 32;
  private static final int TAG_SHIFT = 48;

  private final String managerName;
  private final Disk disk;
  private final Path directory;
  private final Path folder;
  private final long storeId;
  private final Executor threads;
  private final LongSupplier secrets;
  private final AtomicLong nameSyncsBegun = new AtomicLong();
  private final Object nameSyncLock = new Object();
  private long lastNameSyncDone; // Guarded by nameSyncLock.
  private volatile boolean created;
  private volatile boolean hasUnsynced;

  /**
   * Describes a folder, and does not touch it.
   *
   * @param threads sync a long body while it is being written
   * @param secrets for the ids of new bodies
   */
  public BodyFiles(
      String managerName,
      Disk disk,
      Path directory,
      long storeId,
      Executor threads,
      LongSupplier secrets) {
    this.managerName = managerName;
    this.disk = disk;
    this.directory = directory;
    this.folder = directory.resolve(FOLDER);
    this.storeId = storeId;
    this.threads = threads;
    this.secrets = secrets;
  }

  public String managerName() {
    return managerName;
  }

  Disk disk() {
    return disk;
  }

  Path folder() {
    return folder;
  }

  long storeId() {
    return storeId;
  }

  /** Returns an id of 112 random bits, after 16 that say in which folder to look first. */
  public UUID newId() {
    long high = (tag() << TAG_SHIFT) | (secrets.getAsLong() >>> (Long.SIZE - TAG_SHIFT));
    return new UUID(high, secrets.getAsLong());
  }

  /** Tells whether a body was first written to a manager of this name. */
  public boolean hasTagOf(UUID id) {
    return (id.getMostSignificantBits() >>> TAG_SHIFT) == tag();
  }

  private long tag() {
    return managerName.hashCode() & 0xFFFF;
  }

  public Path pathOf(UUID id) {
    HexFormat hex = HexFormat.of();
    return folder.resolve(
        hex.toHexDigits(id.getMostSignificantBits())
            + hex.toHexDigits(id.getLeastSignificantBits())
            + SUFFIX);
  }

  /** Returns the id in the name of a body file; null for any other name. */
  public static @Nullable UUID idOf(String name) {
    boolean matches =
        name.length() == ID_DIGITS + SUFFIX.length()
            && name.endsWith(SUFFIX)
            && name.chars().limit(ID_DIGITS).allMatch(HexFormat::isHexDigit);
    return matches
        ? new UUID(
            HexFormat.fromHexDigitsToLong(name, 0, ID_DIGITS / 2),
            HexFormat.fromHexDigitsToLong(name, ID_DIGITS / 2, ID_DIGITS))
        : null;
  }

  public boolean has(UUID id) {
    return disk.exists(pathOf(id));
  }

  /**
   * Begins a new file.
   *
   * @param durable whether it must survive a crash once it is finished
   */
  public BodyWriter create(UUID id, boolean durable) {
    if (!created) {
      createFolder();
    }
    return writer(id, durable, false);
  }

  /** The parent is synced even if the folder is there, since its creation may have been cut off. */
  private synchronized void createFolder() {
    if (!created) {
      disk.createDirectories(folder);
      disk.syncDirectory(directory);
      created = true;
    }
  }

  /** Begins to overwrite one of the {@link SpareBodyFiles}. */
  BodyWriter overwrite(UUID id, boolean durable) {
    return writer(id, durable, true);
  }

  private BodyWriter writer(UUID id, boolean durable, boolean recycled) {
    if (!durable) {
      hasUnsynced = true;
    }
    DiskFile file = disk.open(pathOf(id));
    return new BodyWriter(this, id, file, recycled, durable ? new SyncBehind(file, threads) : null);
  }

  /** Copies a body from another node. Its file appears, or is replaced, only once it is durable. */
  void receive(BodyPointer body, BodySource source) {
    createFolder();
    disk.createDirectories(directory.resolve(INCOMING));
    Path draft = directory.resolve(INCOMING).resolve(Long.toHexString(secrets.getAsLong()));
    try (DiskFile file = disk.open(draft)) {
      // As for a recycled file, the writer leaves the name alone.
      var writer = new BodyWriter(this, body.id(), file, true, new SyncBehind(file, threads));
      source.forEachPiece(body, piece -> writer.write(piece, 0, piece.length));
      writer.finish();
      disk.rename(draft, pathOf(body.id()));
    } finally {
      disk.delete(draft);
    }
    syncNames();
  }

  /** Deletes what a crash has left of bodies that were being received. */
  void discardIncoming() {
    Path incoming = directory.resolve(INCOMING);
    disk.list(incoming).forEach(name -> disk.delete(incoming.resolve(name)));
  }

  public BodyReader open(BodyPointer body) {
    return BodyReader.open(disk, pathOf(body.id()), body);
  }

  /** Makes a file durable that was written without syncs. */
  void sync(UUID id) {
    syncData(id);
    syncNames();
  }

  /** As {@link #sync}, for the files that pass a test, and returns how many did. */
  long syncEach(Predicate<UUID> wanted) {
    if (!hasUnsynced) {
      return 0;
    }
    long count = 0;
    try (Disk.Listing listing = disk.openListing(folder)) {
      for (List<String> names = listing.next(1); !names.isEmpty(); names = listing.next(1)) {
        UUID id = idOf(names.get(0));
        if (id != null && wanted.test(id)) {
          syncData(id);
          count++;
        }
      }
    }
    syncNames();
    return count;
  }

  private void syncData(UUID id) {
    try (DiskFile file = disk.open(pathOf(id))) {
      file.sync();
    }
  }

  /** Makes the names that the folder has now durable. Callers that wait together share a sync. */
  void syncNames() {
    long begunBefore = nameSyncsBegun.get();
    synchronized (nameSyncLock) {
      if (lastNameSyncDone <= begunBefore) {
        long number = nameSyncsBegun.incrementAndGet();
        disk.syncDirectory(folder);
        lastNameSyncDone = number;
      }
    }
  }

  long sizeOf(UUID id) {
    try (DiskFile file = disk.openToRead(pathOf(id))) {
      return file.size();
    }
  }

  /** Tells whether a file was completed by another store or a newer release. */
  boolean isForeign(UUID id) {
    try (DiskFile file = disk.openToRead(pathOf(id))) {
      return BodyHeader.readFrom(file, pathOf(id)).storeId() != storeId;
    } catch (NewerFormatException e) {
      return true;
    } catch (BodyDamagedException e) {
      return false; // It was never finished.
    }
  }

  void delete(UUID id) {
    if (has(id) && sizeOf(id) > Disk.DELETION_PIECE_BYTES) {
      // What a crash leaves must not pass for the body, which another node may send again.
      Path orphan = pathOf(newId());
      disk.rename(pathOf(id), orphan);
      syncNames();
      disk.deleteInPieces(orphan);
    } else {
      disk.delete(pathOf(id));
    }
  }
}
