package io.spillway.index;

/** The changes to an {@link Index} up to one moment, waiting to reach the disk together. */
public interface PageSnapshot {
  /**
   * Makes the snapshot durable. One thread calls this without the index's lock, while others go on
   * reading and changing trees. If it throws, the snapshot is still unwritten and may be written
   * again; once it has returned, further calls do nothing.
   */
  void write();
}
