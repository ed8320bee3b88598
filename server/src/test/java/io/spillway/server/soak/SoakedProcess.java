package io.spillway.server.soak;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A JVM with a heap of 128 MB that runs {@link SoakMain}, and the reader of its events. */
final class SoakedProcess implements AutoCloseable {
  private final Process process;
  private final Consumer<Event> listener;
  private final Thread reader = new Thread(this::read, "soak-events");
  private volatile boolean ending;

  SoakedProcess(Path log, Consumer<Event> listener, Object... arguments) throws IOException {
    this.listener = listener;
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx128m",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:+HeapDumpOnOutOfMemoryError",
                "-XX:HeapDumpPath=" + log.getParent(),
                "-XX:+DisplayVMOutputToStderr",
                "-XX:TieredStopAtLevel=1",
                "-Dorg.slf4j.simpleLogger.showDateTime=true",
                "-cp",
                System.getProperty("java.class.path"),
                SoakMain.class.getName()));
    Stream.of(arguments).map(String::valueOf).forEach(command::add);
    process = new ProcessBuilder(command).redirectError(Redirect.appendTo(log.toFile())).start();
    reader.start();
  }

  private void read() {
    try (var in = new ObjectInputStream(new BufferedInputStream(process.getInputStream()))) {
      while (true) {
        listener.accept((Event) in.readObject());
      }
    } catch (IOException e) {
      if (!ending) {
        listener.accept(new Event.Fault("A process ended by itself: " + e));
      }
    } catch (ClassNotFoundException | RuntimeException e) {
      listener.accept(Event.Fault.of(e));
    }
  }

  /** Stops it in order. */
  void stop() throws IOException, InterruptedException {
    ending = true;
    process.getOutputStream().close();
    if (!process.waitFor(4, TimeUnit.MINUTES) || process.exitValue() != 0) {
      listener.accept(new Event.Fault("A process did not stop in order: " + process));
    }
    close();
  }

  /** Kills it, as {@code kill -9} does, and returns once all that it reported has been read. */
  @Override
  public void close() throws InterruptedException {
    ending = true;
    process.toHandle().destroyForcibly(); // The process's own method would discard the pipe.
    reader.join();
    process.waitFor();
  }
}
