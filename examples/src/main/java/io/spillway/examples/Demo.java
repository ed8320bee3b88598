package io.spillway.examples;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/**
 * Sends far more than a small heap can hold, kills that JVM in mid-flow, starts another and drains
 * the queue. The optional argument is the number of 1 KiB messages.
 */
public final class Demo {
  private static final String HEAP = "64m";

  private final Path directory;
  private final long target;

  private Demo(Path directory, long target) {
    this.directory = directory;
    this.target = target;
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    long target = args.length > 0 ? Long.parseLong(args[0]) : 1_000_000;
    Path directory = Files.createTempDirectory("spillway-demo-");
    try {
      new Demo(directory, target).run();
    } finally {
      try (Stream<Path> files = Files.walk(directory)) {
        files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
      }
    }
  }

  private void run() throws IOException, InterruptedException {
    System.out.printf(
        "%n1. Sending %,d persistent messages of 1 KiB from a JVM with -Xmx%s%n", target, HEAP);
    long sent = watch("send", target);
    System.out.printf(
        "%n2. Killed that JVM while it was sending. It had been told that %,d were safe.%n", sent);
    System.out.printf("%n3. Starting a new JVM on the same files, and receiving%n");
    long received = watch("receive", Long.MAX_VALUE);
    if (sent < target || received < sent) {
      throw new IllegalStateException(
          "Sent " + sent + " of " + target + ", and received " + received);
    }
    System.out.printf("%nReceived %,d, each once and in order. Nothing was lost.%n", received);
    if (received > sent) {
      System.out.printf("The last %,d were committed just as the kill came.%n", received - sent);
    }
  }

  /** Runs a {@link DemoWorker} until it ends or has passed a count, and returns its last count. */
  private long watch(String job, long killAt) throws IOException, InterruptedException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String classPath = System.getProperty("java.class.path");
    String main = DemoWorker.class.getName();
    Process worker =
        new ProcessBuilder(java, "-Xmx" + HEAP, "-cp", classPath, main, job, directory.toString())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    var progress = new DemoProgress(directory, target);
    long count = 0;
    try (BufferedReader lines = worker.inputReader(StandardCharsets.UTF_8)) {
      for (String line = lines.readLine();
          line != null && count < killAt;
          line = lines.readLine()) {
        int space = line.indexOf(' ');
        count = Long.parseLong(line.substring(0, space));
        progress.show(count, Long.parseLong(line.substring(space + 1)));
      }
      worker.destroyForcibly();
    } finally {
      worker.destroyForcibly().waitFor();
    }
    return count;
  }
}
