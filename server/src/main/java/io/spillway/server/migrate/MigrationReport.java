package io.spillway.server.migrate;

import io.spillway.config.Printable;
import java.io.PrintWriter;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** Counts what happens to one queue's messages, and tells the user now and then. */
final class MigrationReport {
  private static final long REPORT_EVERY_NANOS = TimeUnit.SECONDS.toNanos(1);

  private long moved;
  private long alreadyMoved;
  private long expired;
  private long withoutId;

  private final String label;
  private final PrintWriter out;
  private final long startNanos = System.nanoTime();
  private long reportNanos = startNanos - REPORT_EVERY_NANOS;

  MigrationReport(String label, PrintWriter out) {
    this.label = label;
    this.out = out;
  }

  void countMoved(boolean hasId) {
    moved++;
    withoutId += hasId ? 0 : 1;
  }

  void countAlreadyMoved() {
    alreadyMoved++;
  }

  void countExpired() {
    expired++;
  }

  /** Returns how many messages the source has given. */
  long taken() {
    return moved + alreadyMoved + expired;
  }

  void progress(String verb) {
    long now = System.nanoTime();
    if (now - reportNanos >= REPORT_EVERY_NANOS) {
      reportNanos = now;
      say(
          "%,d %s so far, after %d s",
          moved, verb, TimeUnit.NANOSECONDS.toSeconds(now - startNanos));
    }
  }

  void summary(String verb) {
    say(
        "%s %,d%s%s.",
        verb,
        moved,
        clause(alreadyMoved, "already moved by an earlier run"),
        clause(expired, "expired"));
    if (withoutId > 0) {
      say("%,d have no JMSMessageID. A stop in mid-batch could double such messages.", withoutId);
    }
  }

  void doubtNameIfEmpty() {
    if (taken() == 0) {
      say(
          "if you expected messages, check the name: most brokers create a queue that is asked for.");
    }
  }

  private static String clause(long count, String what) {
    return count == 0 ? "" : String.format(Locale.ROOT, "; %,d %s", count, what);
  }

  @SuppressWarnings("AnnotateFormatMethod")
  void say(String format, Object... arguments) {
    out.println(label + ": " + Printable.escape(String.format(Locale.ROOT, format, arguments)));
    out.flush();
  }
}
