package io.spillway.server.cli;

import io.spillway.tools.Progress;
import java.io.PrintWriter;
import java.util.concurrent.TimeUnit;

/** One line that shows how far a long run has come. A short run shows nothing. */
final class ProgressBar implements Progress, AutoCloseable {
  private static final long REDRAW_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
  private static final int WIDTH = 30;

  private final PrintWriter out;
  private final String label;
  private long drawnAtNanos = System.nanoTime();
  private boolean drawn;
  private long done;
  private long total;

  ProgressBar(PrintWriter out, String label) {
    this.out = out;
    this.label = label;
  }

  @Override
  public void report(long nowDone, long nowTotal) {
    done = nowDone;
    total = nowTotal;
    if (System.nanoTime() - drawnAtNanos >= REDRAW_NANOS) {
      draw();
    }
  }

  private void draw() {
    out.print("\r" + line(label, done, total));
    out.flush();
    drawn = true;
    drawnAtNanos = System.nanoTime();
  }

  static String line(String label, long done, long total) {
    if (total <= 0) {
      return label + " " + done;
    }
    double share = Math.min(1, (double) done / total);
    int filled = (int) (share * WIDTH);
    return "%s [%s%s] %3d%%"
        .formatted(label, "#".repeat(filled), "-".repeat(WIDTH - filled), (int) (share * 100));
  }

  @Override
  public void close() {
    if (drawn) {
      draw();
      out.println();
    }
  }
}
