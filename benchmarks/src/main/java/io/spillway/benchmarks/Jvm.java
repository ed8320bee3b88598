package io.spillway.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A child process, whose output goes to a log. It is killed when closed, or when this JVM ends. */
final class Jvm implements AutoCloseable {
  private final Process process;
  private final Path log;
  private final Thread killer;

  Jvm(List<String> command, Path log) throws IOException {
    this.process = new ProcessBuilder(command).redirectErrorStream(true).start();
    this.log = log;
    this.killer = new Thread(process.toHandle()::destroyForcibly);
    Runtime.getRuntime().addShutdownHook(killer);
  }

  /** Writes to its input, which stays open. */
  void send(Worker.Task task) {
    try {
      var out = new ObjectOutputStream(process.getOutputStream());
      out.writeObject(task);
      out.flush();
    } catch (IOException expected) {
      // It has ended already, which awaitLine reports along with its log.
    }
  }

  /** Starts reading its output, and returns the first line that has a marker. Call it once. */
  String awaitLine(String marker, Duration timeout) throws InterruptedException {
    var found = new CompletableFuture<String>();
    var reader = new Thread(() -> copyToLog(marker, found), "log of " + process.pid());
    reader.setDaemon(true);
    reader.start();
    try {
      return found.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      throw new IllegalStateException("No result within --timeout. See " + log, e);
    } catch (ExecutionException e) {
      throw new IllegalStateException("The JVM failed. See " + log, e);
    }
  }

  private void copyToLog(String marker, CompletableFuture<String> found) {
    try (BufferedReader in = process.inputReader(UTF_8);
        Writer out = Files.newBufferedWriter(log)) {
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        out.append(line).append('\n').flush();
        if (line.contains(marker)) {
          found.complete(line);
        }
      }
      found.completeExceptionally(new IOException("The output ended."));
    } catch (IOException e) {
      found.completeExceptionally(e);
    }
  }

  /** Kills it with no orderly close, so that a JVM that follows has to recover. */
  @Override
  public void close() {
    process.toHandle().destroyForcibly();
    process.onExit().join();
    Runtime.getRuntime().removeShutdownHook(killer);
  }
}
