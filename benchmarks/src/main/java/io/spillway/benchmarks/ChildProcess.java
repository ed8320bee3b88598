package io.spillway.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A child process, whose output goes to a log. It is killed when closed, or when this JVM ends. */
final class ChildProcess implements AutoCloseable {
  private final Process process;
  private final Path log;
  private final Thread killer;

  ChildProcess(ProcessBuilder command, Path log) throws IOException {
    this.process = command.redirectErrorStream(true).start();
    this.log = log;
    this.killer = new Thread(this::kill);
    Runtime.getRuntime().addShutdownHook(killer);
  }

  /** Writes a task to the process's input, and leaves the input open. */
  void send(Worker.Task task) {
    try {
      var out = new ObjectOutputStream(process.getOutputStream());
      out.writeObject(task);
      out.flush();
    } catch (IOException expected) {
      // The process has already ended, which awaitLine reports along with the log.
    }
  }

  /** Starts reading the output, and returns the first line with the marker. Call this only once. */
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
      throw new IllegalStateException("The process failed. See " + log, e);
    }
  }

  /** Waits for the end of a short command, and throws unless it succeeded. */
  void awaitSuccess() throws IOException {
    Files.write(log, process.getInputStream().readAllBytes());
    if (process.onExit().join().exitValue() != 0) {
      throw new IllegalStateException("The process failed. See " + log);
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

  /** Kills the process with no orderly shutdown, so that the next JVM has to recover. */
  @Override
  public void close() {
    kill();
    Runtime.getRuntime().removeShutdownHook(killer);
  }

  /** RabbitMQ's start script leaves the server as its child. */
  private void kill() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.toHandle().destroyForcibly();
    process.onExit().join();
  }
}
