package io.spillway.protocol;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs the clients that were closed before they reached a protocol. Such a client usually tries
 * again for ever, so each kind of refusal gets one line in ten seconds.
 */
public final class RefusalLog {
  private static final Logger LOG = LoggerFactory.getLogger(RefusalLog.class);
  private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(10);

  /** The kinds of refusal besides a {@link Signature} that is not served. */
  enum Fault {
    SILENT,
    OVER_LIMIT,
    NO_TLS,
    BAD_TLS
  }

  private record Line(long atNanos, long leftOut) {}

  private final Map<Object, Line> lastLines = new HashMap<>(); // Guarded by this.

  public RefusalLog() {}

  /** Logs a refusal, or counts it for the next line of its kind. There must be few kinds. */
  public synchronized void note(Object kind, String address, String why) {
    long now = System.nanoTime();
    Line last = lastLines.get(kind);
    if (last != null && now - last.atNanos() < QUIET_NANOS) {
      lastLines.put(kind, new Line(last.atNanos(), last.leftOut() + 1));
      return;
    }
    lastLines.put(kind, new Line(now, 0));
    String others =
        last == null || last.leftOut() == 0
            ? ""
            : " (and " + last.leftOut() + " more like it since the last such line)";
    LOG.warn("Closed the connection from {}: {}{}", address, why, others);
  }
}
