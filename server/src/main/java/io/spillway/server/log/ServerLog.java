package io.spillway.server.log;

import io.spillway.config.LogSettings;
import io.spillway.config.Settings;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The process's log on standard error. Until {@link #install}, it is somebody else's. */
public final class ServerLog {
  private static volatile @Nullable LogbackOutput output;

  private ServerLog() {}

  /** Takes over the log. It must be called before anything has asked for a logger. */
  public static void install() {
    // A JAAS module or a migration's source may bring another logger onto the class path.
    System.setProperty("slf4j.provider", "ch.qos.logback.classic.spi.LogbackServiceProvider");
    System.setProperty("slf4j.internal.verbosity", "WARN");
    output = new LogbackOutput();
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) ->
            LoggerFactory.getLogger(ServerLog.class)
                .error("The thread {} has failed", thread.getName(), failure));
  }

  /** Changes the levels and the format at once. It does nothing to an application's logger. */
  public static void apply(Settings settings) {
    LogbackOutput ours = output;
    if (ours != null) {
      ours.apply(LogSettings.of(settings));
    }
  }

  /** Tells whether a collector reads the output, and so should meet no line of plain text. */
  public static boolean isJson() {
    LogbackOutput ours = output;
    return ours != null && ours.format() == LogSettings.Format.JSON;
  }
}
