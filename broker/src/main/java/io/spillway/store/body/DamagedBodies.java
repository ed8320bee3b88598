package io.spillway.store.body;

import io.spillway.message.BodyPointer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The bodies that reads have lately found damaged, so that their messages need not be delivered
 * again in vain. Guarded by its monitor.
 */
public final class DamagedBodies {
  private static final int MAX_BODIES = 256;

  private final Map<UUID, String> reports = new LinkedHashMap<>();
  private volatile boolean any;

  DamagedBodies() {}

  /** Notes a damaged body, and logs it the first time. */
  public synchronized void add(BodyPointer body, String report) {
    if (reports.put(body.id(), report) == null) {
      LoggerFactory.getLogger(DamagedBodies.class).error("{}", report);
    }
    if (reports.size() > MAX_BODIES) {
      reports.remove(reports.keySet().iterator().next());
    }
    any = true;
  }

  public boolean any() {
    return any;
  }

  /** Returns what is wrong with a body; null if nothing is known to be. */
  public synchronized @Nullable String reportOf(BodyPointer body) {
    return reports.get(body.id());
  }

  /** Forgets a body that has gone, or whose file may be repaired before it is next read. */
  public synchronized void forget(UUID id) {
    reports.remove(id);
    any = !reports.isEmpty();
  }
}
