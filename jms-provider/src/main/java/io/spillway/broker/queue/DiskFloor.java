package io.spillway.broker.queue;

import io.spillway.config.Units;
import io.spillway.platform.Platform;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Stops new messages before the disk is full, so that acknowledgements, commits and reclaim always
 * have room. Asking the file system is slow, so most sends draw on an allowance from the last time.
 */
public final class DiskFloor {
  private static final long MAX_ALLOWANCE_BYTES = 4 << 20;
  private static final long MAX_ALLOWANCE_MILLIS = 1000;

  private final Platform platform;
  private final Path directory;
  private final long floorBytes;
  private final AtomicLong allowance = new AtomicLong();
  private final AtomicLong promised = new AtomicLong();
  private volatile long measuredAtMillis;
  private volatile boolean reached;

  DiskFloor(Platform platform, Path directory, long floorBytes) {
    this.platform = platform;
    this.directory = directory;
    this.floorBytes = floorBytes;
  }

  /** Tells whether this many more bytes may be written, and counts them if so. */
  public boolean admit(long bytes) {
    long now = platform.clock().millis();
    if (allowance.addAndGet(-bytes) >= 0
        && Math.abs(now - measuredAtMillis) < MAX_ALLOWANCE_MILLIS) {
      return true;
    }
    long spare = platform.disk().usableBytes(directory) - floorBytes - promised.get() - bytes;
    allowance.set(Math.min(spare, MAX_ALLOWANCE_BYTES));
    measuredAtMillis = now;
    reached = spare < 0;
    return spare >= 0;
  }

  /** Holds room for bytes that an open transaction will write; a negative number gives it back. */
  public void promise(long bytes) {
    promised.addAndGet(bytes);
  }

  /** Tells whether the last message to ask was refused. */
  boolean isReached() {
    return reached;
  }

  public String describe() {
    return "The disk that holds "
        + directory
        + " is at its floor (diskFloor="
        + Units.formatSize(floorBytes)
        + ")";
  }
}
