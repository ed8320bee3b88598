package io.spillway.server.soak;

import io.spillway.link.LinkObserver;

/**
 * The cuts that one process's clients have noticed. Until a client notices one, it hands over the
 * messages that it has prefetched, and their acknowledgements reach no broker.
 */
final class LinkCuts implements LinkObserver {
  private long count;

  @Override
  public synchronized void onInterrupted() {
    count++;
    new Event.LinkCut().report();
  }

  synchronized long count() {
    return count;
  }

  /** Reports an event, unless there has been a cut since {@link #count} was read. */
  synchronized void reportIfStill(long earlierCount, Event event) {
    if (count == earlierCount) {
      event.report();
    }
  }
}
