package io.spillway.remote;

import io.spillway.config.Endpoint;
import io.spillway.link.BrokerException;
import io.spillway.wire.Frame;
import org.jspecify.annotations.Nullable;

/** The cause of a refusal by a server that expects a broker to be found soon, or names one. */
final class Referral extends Exception {
  private static final long serialVersionUID = 1L;

  private final String leaderUrl;
  private final String storeId;

  private Referral(String leaderUrl, String storeId) {
    super(leaderUrl.isEmpty() ? "No leader is known." : "See " + leaderUrl, null, false, false);
    this.leaderUrl = leaderUrl;
    this.storeId = storeId;
  }

  /** Reads the refusal of a login. */
  static BrokerException readRefusal(Frame failure) {
    BrokerException refusal = failure.readFailure();
    return failure.readOptionalFlag()
        ? new BrokerException(
            refusal.reason(),
            String.valueOf(refusal.getMessage()),
            new Referral(failure.readText(), failure.readText()))
        : refusal;
  }

  /** Returns where the server says that its cluster's leader is, if it knows. */
  @Nullable Endpoint leader() {
    return Endpoint.parse(leaderUrl);
  }

  String storeId() {
    return storeId;
  }
}
