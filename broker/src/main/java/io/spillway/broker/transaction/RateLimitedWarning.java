package io.spillway.broker.transaction;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** A warning that could otherwise be logged for every message. Safe for several threads. */
public final class RateLimitedWarning {
  private static final long QUIET_MILLIS = 60_000;

  private final Logger log;
  private final String format;
  private boolean logged;
  private long loggedAtMillis;

  public RateLimitedWarning(Logger log, String format) {
    this.log = log;
    this.format = format;
  }

  public void log(long now, @Nullable Object... parts) {
    if (isDue(now)) {
      log.warn(format, parts);
    }
  }

  private synchronized boolean isDue(long now) {
    if (logged && Math.abs(now - loggedAtMillis) < QUIET_MILLIS) {
      return false;
    }
    logged = true;
    loggedAtMillis = now;
    return true;
  }
}
