package io.spillway.store.body;

import io.spillway.message.BodyPointer;
import io.spillway.platform.DiskFile;
import io.spillway.platform.HeaderChecksum;
import io.spillway.platform.NewerFormatException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/** The start of a body file. It is written last, once the body's length is known. */
record BodyHeader(long storeId, BodyPointer body) {
  static final int BYTES = 48;

  private static final int VERSION = 1;
  private static final long MAGIC = 0x5350_494C_4C42_4459L; // "SPILLBDY"
  private static final int CHECKED_BYTES = BYTES - Integer.BYTES;

  void writeTo(ByteBuffer page) {
    page.rewind().putLong(MAGIC).putInt(VERSION).putLong(storeId);
    body.writeTo(page);
    page.putInt(HeaderChecksum.of(page, CHECKED_BYTES));
  }

  static BodyHeader readFrom(DiskFile file, Path path) {
    ByteBuffer in = ByteBuffer.allocate(BYTES);
    if (file.read(0, in.array(), 0, BYTES) < BYTES || in.getLong() != MAGIC) {
      throw new BodyDamagedException(path, 0, "it does not start like a body file");
    }
    if (in.getInt(CHECKED_BYTES) != HeaderChecksum.of(in, CHECKED_BYTES)) {
      throw new BodyDamagedException(path, 0, "its header fails its checksum");
    }
    int version = in.getInt();
    if (version > VERSION) {
      throw new NewerFormatException(path, version, VERSION);
    }
    return new BodyHeader(in.getLong(), BodyPointer.read(in));
  }
}
