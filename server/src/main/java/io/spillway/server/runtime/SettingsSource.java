package io.spillway.server.runtime;

import io.spillway.config.Settings;
import java.util.function.Consumer;

/** Where a server's settings come from. */
public interface SettingsSource {
  /**
   * Reads them afresh, and hands them on. A mistake, whether in reading or found by the taker, is
   * an {@link IllegalArgumentException}, to which the source adds the line at fault.
   */
  void readInto(Consumer<Settings> taker);
}
