package io.spillway.link;

/**
 * A listener's budget for what a client makes the broker keep. Its methods may run on any thread
 * and under the broker's locks, so they must not block.
 */
public interface HeapAccount {
  /** The account of a client in the broker's own JVM, whose heap is its own affair. */
  HeapAccount UNLIMITED =
      new HeapAccount() {
        @Override
        public void charge(long bytes) {}

        @Override
        public void release(long bytes) {}
      };

  /** Takes some bytes, or throws a {@link BrokerException} that names the limit. */
  void charge(long bytes);

  void release(long bytes);
}
