package io.spillway.store;

/** What a store has to know about the room that is left on its volume. */
public interface DiskLimits {
  /** For a tool, which has no floor. */
  DiskLimits NONE =
      new DiskLimits() {
        @Override
        public boolean isReached() {
          return false;
        }

        @Override
        public boolean admitOptionalWrite(long bytes) {
          return true;
        }

        @Override
        public boolean isRefusingOptionalWrites() {
          return false;
        }

        @Override
        public long workingBytes() {
          return 0;
        }
      };

  /** Tells whether sends are being refused. */
  boolean isReached();

  /** Tells whether there is room for a write that consuming could do without. */
  boolean admitOptionalWrite(long bytes);

  boolean isRefusingOptionalWrites();

  /** Returns how much room has to stay free for checkpoints, reclaim and a start. */
  long workingBytes();
}
