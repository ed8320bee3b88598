package io.spillway.protocol.foreign;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.message.Address;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where a send has last waited for room in vain. The sends that had arrived behind it would each
 * only wait as long again, so they are refused with it.
 */
public final class FullDestination {
  private record Timeout(Address destination, BrokerException refusal, long atNanos) {}

  private @Nullable Timeout last;

  /**
   * Makes one attempt at a send.
   *
   * @param sharesRefusal false if the client waits for each send, so that none piles up
   */
  public Completion send(
      Address destination,
      InboundRequest request,
      boolean sharesRefusal,
      Supplier<Completion> attempt) {
    if (sharesRefusal
        && last != null
        && request.arrivedNanos() - last.atNanos() < 0
        && last.destination().equals(destination)) {
      throw last.refusal();
    }
    try {
      return attempt.get();
    } catch (BrokerException e) {
      if (request.hasWaited() && e.reason() == BrokerException.Reason.NO_ROOM) {
        last = new Timeout(destination, e, System.nanoTime());
      }
      throw e;
    }
  }
}
