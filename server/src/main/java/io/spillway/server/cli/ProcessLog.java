package io.spillway.server.cli;

import io.spillway.server.log.ServerLog;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a server says about its own life: its start, its state, and its stop. */
final class ProcessLog {
  private static final Logger LOG = LoggerFactory.getLogger("io.spillway.server.Spillway");

  private ProcessLog() {}

  static void starting(GatheredSettings gathered) {
    LOG.info(
        "{} is starting as process {}, on Java {} with a heap of at most {}MB",
        Main.Version.text(),
        ProcessHandle.current().pid(),
        Runtime.version(),
        Runtime.getRuntime().maxMemory() >> 20);
    List<String> keys = gathered.keysFromVariables();
    if (!keys.isEmpty()) {
      LOG.info("The environment sets {}", String.join(", ", keys));
    }
  }

  /** Tells whoever started the server. A container's log has both streams, so JSON goes alone. */
  static void announce(String line, PrintWriter out) {
    if (ServerLog.isJson()) {
      LOG.info(line);
    } else {
      out.println(line);
    }
  }

  static void failed(String line, PrintWriter err) {
    if (ServerLog.isJson()) {
      LOG.error(line);
    } else {
      err.println(line);
    }
  }

  /** Logs a failure that is a fault in Spillway, and that only its stack trace explains. */
  static void unexpected(Exception failure) {
    LOG.error("Spillway has failed unexpectedly", failure);
  }

  /** Runs the stop between two lines, so that a log without the second shows that it was cut. */
  static void stopping(Runnable stop) {
    long start = System.nanoTime();
    LOG.info("Spillway is stopping");
    stop.run();
    LOG.info(
        "Spillway has stopped, after {} ms",
        TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
  }
}
