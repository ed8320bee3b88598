package io.spillway.protocol.openwire;

import io.spillway.link.BrokerException;
import io.spillway.message.Address;
import org.jspecify.annotations.Nullable;

/**
 * Where a send has last waited for room in vain. The sends that had arrived behind it would each
 * only wait as long again, so they are refused with it.
 */
final class FullDestination {
  private record Timeout(Address destination, BrokerException refusal, long atNanos) {}

  private @Nullable Timeout last;

  void note(Address destination, BrokerException refusal) {
    last = new Timeout(destination, refusal, System.nanoTime());
  }

  /** Returns the refusal that a send shares; null if it is to be tried. */
  @Nullable BrokerException refusalOf(Address destination, Request send) {
    return last != null
            && send.arrivedNanos() - last.atNanos() < 0
            && last.destination().equals(destination)
        ? last.refusal()
        : null;
  }
}
