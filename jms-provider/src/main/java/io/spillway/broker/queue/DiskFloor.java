package io.spillway.broker.queue;

import io.spillway.config.Units;
import io.spillway.store.DiskReserve;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Stops new messages before the disk is full, so that acknowledgements, commits and reclaim always
 * have room. Asking the file system is slow, so most sends draw on an allowance from the last time.
 */
public final class DiskFloor {
  private static final long MIN_ALLOWANCE_BYTES = 64 << 10;
  private static final long MAX_ALLOWANCE_BYTES = 4 << 20;
  private static final long MAX_ALLOWANCE_MILLIS = 1000;

  private final DiskReserve disk;
  private final InstantSource clock;
  private final Path directory;
  private final long floorBytes;
  private final AtomicLong allowance = new AtomicLong();
  private final AtomicLong promised = new AtomicLong();
  private volatile long measuredAtMillis;
  private volatile boolean reached;

  DiskFloor(DiskReserve disk, InstantSource clock, Path directory, long floorBytes) {
    this.disk = disk;
    this.clock = clock;
    this.directory = directory;
    this.floorBytes = floorBytes;
  }

  /** Tells whether this many more bytes may be written, and counts them if so. */
  public boolean admit(long bytes) {
    long now = clock.millis();
    if (allowance.addAndGet(-bytes) >= 0
        && Math.abs(now - measuredAtMillis) < MAX_ALLOWANCE_MILLIS) {
      return true;
    }
    long spare = disk.usableBytes(directory) - floorBytes - promised.get() - bytes;
    // If another program fills the volume meanwhile, the allowance comes out of the reserve.
    long affordable = Math.max(MIN_ALLOWANCE_BYTES, disk.heldBytes() / 16);
    allowance.set(Math.min(spare, Math.min(affordable, MAX_ALLOWANCE_BYTES)));
    measuredAtMillis = now;
    reached = spare < 0;
    return spare >= 0;
  }

  /**
   * As {@link #admit}, for writes that go with consuming but that it can do without, such as a
   * transaction's holds. They may use the top quarter of the floor.
   */
  public boolean admitUpkeep(long bytes) {
    return disk.usableBytes(directory) - promised.get() - bytes >= floorBytes / 4 * 3;
  }

  /** Holds room for bytes that an open transaction will write; a negative number gives it back. */
  public void promise(long bytes) {
    promised.addAndGet(bytes);
  }

  /** Tells whether the last message to ask was refused. */
  boolean isReached() {
    return reached;
  }

  public long freeBytes() {
    return disk.usableBytes(directory);
  }

  /** Tells whether messages are being refused, or even small ones are about to be. */
  public boolean isInTheWay() {
    return freeBytes() - floorBytes - promised.get() < MIN_ALLOWANCE_BYTES
        || (reached && Math.abs(clock.millis() - measuredAtMillis) < MAX_ALLOWANCE_MILLIS);
  }

  /** Says why {@link #admitUpkeep} refuses. */
  public String describeUpkeep() {
    return "The disk that holds "
        + directory
        + " is well below its floor (diskFloor="
        + Units.formatSize(floorBytes)
        + ")";
  }

  public String describe() {
    return "The disk that holds "
        + directory
        + " is at its floor (diskFloor="
        + Units.formatSize(floorBytes)
        + ")";
  }
}
