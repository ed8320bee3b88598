package io.spillway.simulation;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/** Keeps the broker's log off the console, where thousands of crashes would flood it. */
final class CapturedLog implements AutoCloseable {
  private final PrintStream console = System.err;
  private final ByteArrayOutputStream lines = new ByteArrayOutputStream();

  CapturedLog() {
    System.setErr(new PrintStream(lines, true, StandardCharsets.UTF_8));
  }

  /** Returns what has been logged since the last call. */
  String take() {
    String text = lines.toString(StandardCharsets.UTF_8);
    lines.reset();
    return text;
  }

  @Override
  public void close() {
    System.setErr(console);
  }
}
