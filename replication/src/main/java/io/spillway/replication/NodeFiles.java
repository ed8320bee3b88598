package io.spillway.replication;

import static java.util.Objects.requireNonNull;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import io.spillway.platform.HeaderChecksum;
import io.spillway.platform.NewerFormatException;
import io.spillway.store.ClusterMarker;
import io.spillway.store.StoreOptions;
import java.io.DataInput;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** What a node keeps in its data directory beyond a single broker's store. */
final class NodeFiles {
  private static final long MAGIC = 0x5350_494C_4C4E_4F44L; // "SPILLNOD"
  private static final int VERSION = 1;
  private static final int MAX_FILE_BYTES = 64 << 10;
  private static final String SNAPSHOT = "snapshot";
  private static final String SECOND_IDENTITY = ClusterMarker.FILE + ".copy";

  /** The index comes first, so that it never outlasts the journal that it describes. */
  private static final List<String> STORE_FOLDERS = List.of("index", "journal");

  private final Disk disk;
  private final Path dataDir;
  private final Path folder;

  NodeFiles(Disk disk, Path dataDir) {
    this.disk = disk;
    this.dataDir = dataDir;
    this.folder = dataDir.resolve(ClusterMarker.FOLDER);
  }

  Path dataDir() {
    return dataDir;
  }

  /** Takes the lock that a single broker would. */
  Disk.Lock lock() {
    return disk.tryLock(dataDir.resolve("lock"))
        .orElseThrow(
            () ->
                new ClusterException(
                    "The data directory %s is in use by another broker or node. Stop that one first."
                        .formatted(dataDir)));
  }

  void requireInitialised() {
    if (!ClusterMarker.isIn(disk, dataDir)) {
      throw new ClusterException(
          "%s has not been initialised for a cluster. If this node is new or its disk was replaced, run 'spillway cluster init'. Otherwise check dataDir, and that its volume is mounted."
              .formatted(dataDir));
    }
  }

  boolean hasJournal() {
    return disk.list(StoreOptions.offline(dataDir).journalDirectory()).stream()
        .anyMatch(name -> name.endsWith(".log"));
  }

  /** Returns nothing if both copies are damaged. */
  Optional<NodeIdentity> readIdentity() {
    return read(folder.resolve(ClusterMarker.FILE), NodeIdentity::readFrom)
        .or(() -> read(folder.resolve(SECOND_IDENTITY), NodeIdentity::readFrom));
  }

  /** It is kept twice, since a node that forgot its cluster could not repair itself. */
  void save(NodeIdentity identity) {
    write(folder.resolve(SECOND_IDENTITY), identity::writeTo);
    write(folder.resolve(ClusterMarker.FILE), identity::writeTo);
  }

  Optional<Snapshot> readSnapshot() {
    return read(folder.resolve(SNAPSHOT), Snapshot::readFrom);
  }

  void save(Snapshot snapshot) {
    write(folder.resolve(SNAPSHOT), snapshot::writeTo);
  }

  // Ratis's files

  Path raftFolder() {
    return folder.resolve("raft");
  }

  Path raftLogFolder(UUID clusterId) {
    return raftFolder().resolve(clusterId.toString()).resolve("current");
  }

  RaftLogFiles raftLog(UUID clusterId) {
    return new RaftLogFiles(disk, raftLogFolder(clusterId));
  }

  void deleteRaftFiles() {
    deleteTree(raftFolder());
    disk.syncDirectory(folder);
  }

  // A copy of another node's store, which is kept aside until it is complete

  Path copyFolder() {
    return folder.resolve("copy");
  }

  /** Returns the id of the journal that is being copied, if one is. */
  Optional<Long> copyOrigin() {
    return read(copyFolder().resolve("origin"), DataInput::readLong);
  }

  void beginCopy(long journalId) {
    discardCopy();
    write(copyFolder().resolve("origin"), out -> out.writeLong(journalId));
  }

  void completeCopy(Snapshot snapshot) {
    write(copyFolder().resolve(SNAPSHOT), snapshot::writeTo);
  }

  Optional<Snapshot> completedCopy() {
    return read(copyFolder().resolve(SNAPSHOT), Snapshot::readFrom);
  }

  /** Puts a complete copy in the place of the store. After a crash it can be done again. */
  void moveCopyIntoPlace() {
    for (String name : STORE_FOLDERS) {
      if (disk.exists(copyFolder().resolve(name))) {
        deleteTree(dataDir.resolve(name));
        disk.rename(copyFolder().resolve(name), dataDir.resolve(name));
        disk.syncDirectory(dataDir);
        disk.syncDirectory(copyFolder());
      }
    }
  }

  void discardCopy() {
    if (disk.exists(copyFolder())) {
      // These go first, so that what a crash leaves is neither resumed nor taken for complete.
      disk.delete(copyFolder().resolve("origin"));
      disk.delete(copyFolder().resolve(SNAPSHOT));
      disk.syncDirectory(copyFolder());
      deleteTree(copyFolder());
      disk.syncDirectory(folder);
    }
  }

  void deleteStore() {
    STORE_FOLDERS.forEach(name -> deleteTree(dataDir.resolve(name)));
  }

  private void deleteTree(Path path) {
    if (Files.isDirectory(path)) {
      disk.list(path).forEach(name -> deleteTree(path.resolve(name)));
    }
    disk.delete(path);
  }

  // Small files, which are replaced whole

  void write(Path path, Codec.Encoder value) {
    byte[] fields = Codec.encode(value);
    ByteBuffer out = ByteBuffer.allocate(Long.BYTES + 2 * Integer.BYTES + fields.length);
    out.putLong(MAGIC).putInt(VERSION).put(fields);
    out.putInt(HeaderChecksum.of(out, out.position()));
    replace(path, out.array());
  }

  void replace(Path path, byte[] bytes) {
    Path parent = requireNonNull(path.getParent());
    Path draft = parent.resolve(path.getFileName() + ".new");
    disk.createDirectories(parent);
    disk.delete(draft);
    try (DiskFile file = disk.open(draft)) {
      file.write(0, bytes, 0, bytes.length);
      file.sync();
    }
    disk.rename(draft, path);
    disk.syncDirectory(parent);
  }

  /** Returns no bytes if the file is missing. */
  byte[] bytesOf(Path path) {
    if (!disk.exists(path)) {
      return new byte[0];
    }
    try (DiskFile file = disk.openToRead(path)) {
      byte[] bytes = new byte[(int) Math.min(file.size(), MAX_FILE_BYTES)];
      file.read(0, bytes, 0, bytes.length);
      return bytes;
    }
  }

  /** Returns nothing if the file is missing or damaged. */
  <T> Optional<T> read(Path path, Codec.Decoder<T> decoder) {
    ByteBuffer in = ByteBuffer.wrap(bytesOf(path));
    int checked = in.capacity() - Integer.BYTES;
    if (checked < Long.BYTES + Integer.BYTES
        || in.getLong() != MAGIC
        || in.getInt(checked) != HeaderChecksum.of(in, checked)) {
      return Optional.empty();
    }
    int version = in.getInt();
    if (version > VERSION) {
      throw new ClusterException(
          String.valueOf(new NewerFormatException(path, version, VERSION).getMessage()));
    }
    return Optional.of(
        Codec.decode(Arrays.copyOfRange(in.array(), in.position(), checked), decoder));
  }
}
