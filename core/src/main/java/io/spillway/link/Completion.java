package io.spillway.link;

/** A result that may come later. The work goes on whether or not anybody waits. */
@FunctionalInterface
public interface Completion {
  /** Work that needs no waiting for. */
  Completion DONE =
      new Completion() {
        @Override
        public boolean isDone() {
          return true;
        }

        @Override
        public void await() {}
      };

  /** Tells whether {@link #await} is known to return without waiting for the disk or a network. */
  default boolean isDone() {
    return false;
  }

  /**
   * Returns once the work is durable and visible. The waiting thread may do the sync itself. An
   * interrupt neither ends the wait nor is lost.
   *
   * @throws BrokerException with {@code OUTCOME_UNKNOWN} if the work may or may not have been done
   */
  void await();

  /**
   * Returns once the work would outlive this process, though not yet a power cut: it has been
   * written to the journal file, or to the socket. Where there is nothing cheaper, it waits in
   * full.
   */
  default void awaitWritten() {
    await();
  }
}
