package io.spillway.tools;

import io.spillway.platform.DiskFile;
import java.io.OutputStream;

/** Writes a file from its start, as a stream. The caller syncs and closes the file. */
final class DiskFileOutput extends OutputStream {
  private final DiskFile file;
  private long position;

  DiskFileOutput(DiskFile file) {
    this.file = file;
  }

  @Override
  public void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    file.write(position, bytes, offset, length);
    position += length;
  }
}
