package io.spillway.store.body;

import static io.spillway.store.body.BodyLayout.BLOCK_BYTES;

import io.spillway.message.BodyPointer;
import io.spillway.platform.DiskFile;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A body file that is being written. After a failure it can only be closed. Used by one thread at a
 * time.
 */
public final class BodyWriter implements AutoCloseable {
  /** A recycled file keeps this much beyond its body, since cutting it would cost a slower sync. */
  private static final int MAX_SLACK_BYTES = 128 << 10;

  private final BodyFiles files;
  private final UUID id;
  private final DiskFile file;
  private final boolean recycled;
  private final @Nullable SyncBehind syncs;
  private final CRC32C crc = new CRC32C();
  private final ByteBuffer page = ByteBuffer.allocate(BodyLayout.PAGE_BYTES);
  private long length;

  /**
   * Takes over an open file.
   *
   * @param recycled whether the file has old bytes, and a name that is durable already
   * @param syncs null if the body need not survive a crash
   */
  BodyWriter(
      BodyFiles files, UUID id, DiskFile file, boolean recycled, @Nullable SyncBehind syncs) {
    this.files = files;
    this.id = id;
    this.file = file;
    this.recycled = recycled;
    this.syncs = syncs;
  }

  public UUID id() {
    return id;
  }

  public void write(byte[] bytes, int offset, int count) {
    for (int done = 0; done < count; ) {
      if (length > 0 && length % BodyLayout.SECTION_BYTES == 0) {
        writePage();
        Arrays.fill(page.array(), (byte) 0);
      }
      int run = (int) Math.min(count - done, BodyLayout.leftInSection(length));
      file.write(BodyLayout.offsetOf(length), bytes, offset + done, run);
      addToChecksums(bytes, offset + done, run);
      done += run;
    }
    if (syncs != null) {
      syncs.written(count);
    }
  }

  private void addToChecksums(byte[] bytes, int offset, int count) {
    for (int done = 0; done < count; ) {
      if (length % BLOCK_BYTES == 0) {
        crc.reset();
      }
      int run = (int) Math.min(count - done, BLOCK_BYTES - length % BLOCK_BYTES);
      crc.update(bytes, offset + done, run);
      page.putInt(BodyLayout.slotOf(length), BodyLayout.salted(crc, id, length));
      length += run;
      done += run;
    }
  }

  private void writePage() {
    file.write(BodyLayout.pageOffsetOf(lastPosition()), page.array(), 0, page.capacity());
  }

  private long lastPosition() {
    return Math.max(0, length - 1);
  }

  /** Completes and closes the file. If it is to survive a crash, it and its name are synced. */
  public BodyPointer finish() {
    var body = new BodyPointer(id, length);
    boolean oneSection = length <= BodyLayout.SECTION_BYTES;
    if (!oneSection) {
      writePage();
    }
    new BodyHeader(files.storeId(), body).writeTo(page);
    file.write(0, page.array(), 0, oneSection ? page.capacity() : BodyHeader.BYTES);
    long end = BodyLayout.offsetOf(lastPosition()) + 1;
    if (recycled && file.size() - end > Math.min(MAX_SLACK_BYTES, length)) {
      file.truncate(end);
    }
    if (syncs != null) {
      syncs.finish();
      if (!recycled) {
        files.syncNames();
      }
    }
    file.close();
    return body;
  }

  @Override
  public void close() {
    file.close();
  }
}
