package io.spillway.protocol;

import io.spillway.config.Units;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a client has had long enough. One that sits on room which others are waiting for
 * gets less time than one that is merely silent. Owned by the connection's event loop.
 */
public final class Watchdog {
  /** How many checks fall within one {@code heartbeatTimeout}. */
  private static final int CHECKS = 6;

  /** What must arrive between two checks for a client to count as sending. */
  private static final int LEAST_BYTES = 64 << 10;

  private final Duration timeout;
  private long bytesRead;
  private long bytesAtCheck;
  private long progressAtCheck;
  private int silentChecks;
  private boolean blockedOthers;

  public Watchdog(Duration timeout) {
    this.timeout = timeout;
  }

  public long periodMillis() {
    return timeout.toMillis() / CHECKS;
  }

  public void onRead(int bytes) {
    bytesRead += bytes;
  }

  /**
   * Returns why the client must go, or null.
   *
   * @param excused whether it cannot be heard, because the broker has stopped reading
   * @param blocksOthers whether it holds room that others are waiting for
   * @param progress a number that grows whenever it takes or gives back something
   */
  public @Nullable String check(boolean excused, boolean blocksOthers, long progress) {
    long bytes = bytesRead - bytesAtCheck;
    boolean moved = excused || progress != progressAtCheck;
    boolean stalled = blockedOthers && blocksOthers && !moved && bytes < LEAST_BYTES;
    silentChecks = moved || bytes > 0 ? 0 : silentChecks + 1;
    bytesAtCheck = bytesRead;
    progressAtCheck = progress;
    blockedOthers = blocksOthers;
    if (stalled) {
      return "it has stalled in the middle of a transfer, holding memory that other clients are waiting for";
    }
    return silentChecks < CHECKS
        ? null
        : "it has neither read nor sent anything for heartbeatTimeout="
            + Units.formatDuration(timeout);
  }
}
