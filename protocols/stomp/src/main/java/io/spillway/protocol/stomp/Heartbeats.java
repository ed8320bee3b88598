package io.spillway.protocol.stomp;

import static java.util.Objects.requireNonNullElse;

import io.spillway.link.BrokerException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How often each side shows that it is alive; 0 if it does not.
 *
 * @param fromClientMillis the longest that the client has promised to be silent
 */
record Heartbeats(long fromClientMillis, long toClientMillis) {
  private static final long LEAST_MILLIS = 100;
  private static final Pattern HEADER = Pattern.compile("\\s*(\\d{1,15})\\s*,\\s*(\\d{1,15})\\s*");

  /** As ActiveMQ Classic does, the server agrees to what the client offers. */
  static Heartbeats negotiate(@Nullable String header) {
    Matcher offer = HEADER.matcher(requireNonNullElse(header, "0,0"));
    if (!offer.matches()) {
      throw new BrokerException(
          BrokerException.Reason.ILLEGAL_STATE,
          "The header 'heart-beat' must be two numbers of milliseconds, such as 10000,10000.");
    }
    return new Heartbeats(agreed(offer.group(1)), agreed(offer.group(2)));
  }

  private static long agreed(String offered) {
    long millis = Long.parseLong(offered);
    return millis == 0 ? 0 : Math.max(LEAST_MILLIS, millis);
  }

  /** Returns the server's side of it, for the CONNECTED frame. */
  String header() {
    return toClientMillis + "," + fromClientMillis;
  }
}
