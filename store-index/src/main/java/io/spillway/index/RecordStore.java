package io.spillway.index;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.mapdb.DBException;
import org.mapdb.Serializer;
import org.mapdb.StoreDirect;
import org.mapdb.volume.VolumeFactory;

/**
 * Pages as the records of a MapDB {@link StoreDirect}. Guarded by the {@link PageStore}'s monitor.
 *
 * <p>No record is ever deleted or resized, so each one fills exactly one aligned block of the file.
 * MapDB reports bad data with three types of exception, and each of them means damage here.
 */
final class RecordStore {
  /** Fetched here so that its classes load with the rest, outside the monitor. */
  private final Serializer<byte[]> rawBytes = Serializer.BYTE_ARRAY_NOSIZE;

  private final Path path;
  private final DoubleWriteVolume volume;
  private final StoreDirect store;
  private long recordCount;

  RecordStore(LazyFile file, @Nullable BackupFile backup, Metadata metadata) {
    this.path = file.path();
    this.volume = new DoubleWriteVolume(file, backup, metadata.fileBytes());
    boolean exists = metadata.fileBytes() > 0;
    if (exists) {
      RecordTable.checkLinks(file);
    }
    try {
      store = open(VolumeFactory.wrap(volume, exists));
    } catch (DBException | AssertionError | IndexOutOfBoundsException e) {
      throw damaged(Page.NONE, e);
    }
    if (exists) {
      recordCount = metadata.pageCount();
    } else {
      // The first record written gets the place where the metadata is looked for.
      write(Page.METADATA, new byte[Page.BYTES]);
    }
  }

  private static StoreDirect open(VolumeFactory volume) {
    return StoreDirect.Companion.make(
        /* file= */ null,
        volume,
        /* fileLockWait= */ 0,
        /* isReadOnly= */ false,
        /* isThreadSafe= */ false,
        /* concShift= */ 0,
        /* allocateIncrement= */ RecordTable.SLICE_BYTES,
        /* allocateStartSize= */ 0,
        /* fileDeleteAfterClose= */ false,
        /* fileDeleteAfterOpen= */ false,
        /* checksum= */ false,
        /* checksumHeader= */ true,
        /* checksumHeaderBypass= */ false);
  }

  DoubleWriteVolume volume() {
    return volume;
  }

  byte[] read(int page) {
    try {
      byte[] bytes = store.get(page, rawBytes);
      if (bytes == null || bytes.length != Page.BYTES) {
        throw new DBException.DataCorruption("the record is not a whole page");
      }
      return bytes;
    } catch (DBException | AssertionError | IndexOutOfBoundsException e) {
      throw damaged(page, e);
    }
  }

  void write(int page, byte[] bytes) {
    // A full disk must fail here, and not halfway through MapDB's bookkeeping.
    volume.makeRoom();
    reserve(page);
    try {
      store.update(page, bytes, rawBytes);
    } catch (DBException | AssertionError | IndexOutOfBoundsException e) {
      throw damaged(page, e);
    }
  }

  /** Creates the record ids up to a page's. A record takes room only once it is written. */
  void reserve(int page) {
    try {
      while (recordCount < page) {
        if (store.preallocate() != ++recordCount) {
          throw new DBException.DataCorruption("the metadata has another number of records");
        }
      }
    } catch (DBException | AssertionError | IndexOutOfBoundsException e) {
      throw damaged(page, e);
    }
  }

  /** Brings the checksum of MapDB's header up to date. */
  void commit() {
    store.commit();
  }

  private IndexDamagedException damaged(int page, Throwable cause) {
    return new IndexDamagedException(path, page, "MapDB cannot use it (" + cause + ")", cause);
  }
}
