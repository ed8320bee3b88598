package io.spillway.link;

import io.spillway.message.Address;
import org.jspecify.annotations.Nullable;

/**
 * Tells one connection of the temporary destinations that exist, and then of each that comes or
 * goes. It is only a place in a shared log, so a slow reader costs no memory. Its calls take no
 * lock that is held for long, and may be made on an event loop.
 */
public interface TemporaryFeed extends AutoCloseable {
  /** A temporary destination that has been created, or else deleted. */
  record Change(Address address, boolean created) {}

  /**
   * Returns the next change. If there is none it returns null, and the feed's callback is run at
   * the next one. No creation is missed, but a reader that is far behind may miss deletions.
   */
  @Nullable Change poll();

  /** Tells whether a destination exists, and {@link #poll} has yet to return its creation. */
  boolean isYetToTell(Address address);

  @Override
  void close();
}
