package io.spillway.link;

import java.time.Duration;

/**
 * Why a server has no broker for its clients, and where they may find one.
 *
 * @param patience how long a new client is worth keeping, because a broker is about to appear
 * @param leaderUrl where the leader of its cluster serves clients; empty if none is known
 * @param storeId that cluster's, so that whoever follows the URL can tell that it leads there
 */
public record BrokerAbsence(String reason, Duration patience, String leaderUrl, String storeId) {
  /** Returns an absence that names no other broker. */
  public static BrokerAbsence of(String reason, Duration patience) {
    return new BrokerAbsence(reason, patience, "", "");
  }

  /** Tells whether a client that tries again soon is likely to find a broker, here or elsewhere. */
  public boolean isBrief() {
    return !patience.isZero() || !leaderUrl.isEmpty();
  }

  public BrokerException refusal() {
    return new BrokerException(BrokerException.Reason.UNAVAILABLE, reason);
  }
}
