package io.spillway.platform;

/** An open file, safe for several threads. A power cut may undo any write since the last sync. */
public interface DiskFile extends AutoCloseable {
  /** Reads {@code length} bytes, or fewer only at the end of the file, and returns how many. */
  int read(long position, byte[] into, int offset, int length);

  void write(long position, byte[] from, int offset, int length);

  long size();

  /** Cuts the file to a size no greater than its present one. */
  void truncate(long size);

  /** Returns once the file's bytes and size are on stable storage. */
  void sync();

  @Override
  void close();
}
