package io.spillway.store;

/** What a store has to know about the free space on its volume. The defaults set no limit. */
public interface DiskLimits {

  /** No limits, as for the offline tools. */
  DiskLimits NONE = new DiskLimits() {};

  /** Tells whether sends are being refused for lack of disk space. */
  default boolean isReached() {
    return false;
  }

  /** Tells whether there is space for a write that consumers can do without, such as a hold. */
  default boolean admitOptionalWrite(long bytes) {
    return true;
  }

  default boolean isRefusingOptionalWrites() {
    return false;
  }

  /** Returns how much space must stay free for checkpoints, reclaim and a restart. */
  default long workingBytes() {
    return 0;
  }
}
