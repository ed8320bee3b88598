package io.spillway.broker.storage;

import io.spillway.config.IoManagerSettings;
import io.spillway.config.Units;
import io.spillway.platform.Disk;
import io.spillway.store.DiskLimits;
import io.spillway.store.DiskReserve;
import io.spillway.store.MessageStore;
import java.time.InstantSource;
import java.util.Collection;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * Shares out the last of the disk, so that consuming, checkpoints and a start always have room.
 *
 * <pre>
 * who writes                     stops when free space falls to
 * sends                          the floor, plus room to hold and remove every stored message
 * optional writes, such as holds three quarters of the floor, plus room to remove every message
 * removes, commits, horizons     never, but below three quarters of the floor they help reclaim
 * checkpoints, reclaim, a start  never
 * </pre>
 *
 * Asking the file system is slow, so most sends draw on an allowance from the last time. Each I/O
 * manager has a floor of its own, and a volume that is stalled has no room for anything.
 */
public final class DiskFloor implements DiskLimits {
  /** A remove record, and the batch header that it may have to itself. */
  private static final long REMOVE_BYTES = 56;

  /** A hold record, and its row in the transaction's tree. */
  private static final long HOLD_BYTES = 88;

  private static final long MIN_ALLOWANCE_BYTES = 64 << 10;
  private static final long MAX_ALLOWANCE_BYTES = 4 << 20;
  private static final long MAX_ALLOWANCE_MILLIS = 1000;

  private final IoManagerSettings manager;
  private final Disk disk;
  private final DiskReserve reserve;
  private final StallGuard guard;
  private final InstantSource clock;
  private final long floorBytes;
  private final Supplier<Collection<MessageStore>> stores;
  private final AtomicLong allowance = new AtomicLong();
  private final AtomicLong promised = new AtomicLong();
  private volatile long measuredAtMillis;
  private volatile boolean reached;
  private volatile long refusedOptionalBytes;

  DiskFloor(
      IoManagerSettings manager,
      Disk disk,
      DiskReserve reserve,
      StallGuard guard,
      InstantSource clock,
      Supplier<Collection<MessageStore>> stores) {
    this.stores = stores;
    this.disk = disk;
    this.clock = clock;
    this.manager = manager;
    this.reserve = reserve;
    this.guard = guard;
    this.floorBytes = manager.diskFloor();
  }

  /** Tells whether this many more bytes may be written, and counts them if so. */
  public boolean admit(long bytes) {
    if (guard.seemsStalled()) {
      return false;
    }
    long now = clock.millis();
    if (allowance.addAndGet(-bytes) >= 0
        && Math.abs(now - measuredAtMillis) < MAX_ALLOWANCE_MILLIS) {
      return true;
    }
    long spare = roomForSends() - bytes;
    // If another program fills the volume meanwhile, the allowance comes out of the reserve.
    long affordable = Math.max(MIN_ALLOWANCE_BYTES, reserve.heldBytes() / 16);
    allowance.set(Math.min(spare, Math.min(affordable, MAX_ALLOWANCE_BYTES)));
    measuredAtMillis = now;
    reached = spare < 0;
    return spare >= 0;
  }

  /**
   * As {@link #admit}, for writes that go with consuming but that it can do without, such as a
   * transaction's holds. They may use the top quarter of the floor.
   */
  @Override
  public boolean admitOptionalWrite(long bytes) {
    if (guard.seemsStalled()) {
      return false;
    }
    if (roomForOptionalWrites() >= bytes) {
      return true;
    }
    refusedOptionalBytes = Math.max(1, bytes);
    stores.get().forEach(MessageStore::wakeMaintenance);
    return false;
  }

  @Override
  public boolean isRefusingOptionalWrites() {
    if (refusedOptionalBytes > 0 && roomForOptionalWrites() >= refusedOptionalBytes) {
      refusedOptionalBytes = 0;
    }
    return refusedOptionalBytes > 0;
  }

  @Override
  public long workingBytes() {
    return floorBytes / 4 * 3;
  }

  private long roomForSends() {
    return freeBytes() - promised.get() - floorBytes - entries() * (REMOVE_BYTES + HOLD_BYTES);
  }

  private long roomForOptionalWrites() {
    return freeBytes() - promised.get() - workingBytes() - entries() * REMOVE_BYTES;
  }

  private long entries() {
    long entries = 0;
    for (MessageStore store : stores.get()) {
      entries += store.entryCount();
    }
    return entries;
  }

  /** Holds room for bytes that an open transaction will write; a negative number gives it back. */
  public void promise(long bytes) {
    promised.addAndGet(bytes);
  }

  @Override
  public boolean isReached() {
    return reached;
  }

  public long freeBytes() {
    return disk.usableBytes(manager.directory());
  }

  public long floorBytes() {
    return floorBytes;
  }

  /** Tells whether messages are being refused, or even small ones are about to be. */
  public boolean isBlockingSends() {
    return guard.seemsStalled()
        || roomForSends() < MIN_ALLOWANCE_BYTES
        || (reached && Math.abs(clock.millis() - measuredAtMillis) < MAX_ALLOWANCE_MILLIS);
  }

  /** Says why {@link #admitOptionalWrite} refuses. */
  public String describeWellBelow() {
    return describe("well below");
  }

  public String describe() {
    return describe("at");
  }

  private String describe(String where) {
    if (guard.seemsStalled()) {
      return guard.describe();
    }
    String key = manager.isDefault() ? "diskFloor" : "ioManager." + manager.name() + ".diskFloor";
    return "The disk that holds %s is %s its floor (%s=%s)"
        .formatted(manager.directory(), where, key, Units.formatSize(floorBytes));
  }
}
