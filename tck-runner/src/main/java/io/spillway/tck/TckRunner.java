package io.spillway.tck;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** The program that {@code mvn verify} starts. It exits with 0 only if no test failed. */
record TckRunner(
    TckClasses classes, Path outputDir, int lanes, Duration timeLimit, PrintStream console) {
  private static final Duration TIME_LIMIT = Duration.ofMinutes(2);
  private static final int MAX_LANES = 64;

  TckRunner {
    if (lanes < 1 || lanes > MAX_LANES) {
      throw new IllegalArgumentException("tck.lanes must be from 1 to " + MAX_LANES + ".");
    }
  }

  /**
   * Reads the system properties {@code tck.classes}, {@code only}, {@code lanes} and {@code
   * output}.
   */
  public static void main(String[] args) throws Exception {
    PrintStream console = System.out;
    String classPath = System.getProperty("tck.classes", "");
    if (classPath.isBlank()) {
      console.println(
          "The TCK was not run. Give -Dtck.classes=PATH; see docs/reference/conformance.md.");
      return;
    }
    Path outputDir = Files.createDirectories(Path.of(System.getProperty("tck.output", "tck")));
    int lanes = Integer.parseInt(System.getProperty("tck.lanes", "16"));
    boolean passed = false;
    try (var log = new PrintStream(outputDir.resolve("tck.log").toFile(), StandardCharsets.UTF_8)) {
      // The tests print thousands of lines, which would bury the result.
      System.setOut(log);
      System.setErr(log);
      var runner =
          new TckRunner(TckClasses.parse(classPath), outputDir, lanes, TIME_LIMIT, console);
      passed = runner.run(System.getProperty("tck.only", ""));
    } catch (Exception | LinkageError e) {
      console.println("The TCK could not be run: " + e);
    }
    // A test that left a connection open would otherwise keep the JVM alive.
    System.exit(passed ? 0 : 1);
  }

  /** Runs the tests whose names contain some text, and returns whether all of them passed. */
  boolean run(String only) throws Exception {
    List<TckTest> tests =
        classes.findTests().stream().filter(test -> test.toString().contains(only)).toList();
    if (tests.isEmpty()) {
      console.println("No TCK test was found in " + classes.roots() + ".");
      return false;
    }
    emptyDataDirs();
    console.printf("Running %d TCK tests in %d lanes.%n", tests.size(), lanes);
    List<TestResult> results = runInParallel(tests);
    Path report = outputDir.resolve("TEST-tck.xml");
    JunitXmlReport.write(results, report);
    long passed = results.stream().filter(result -> result.failure() == null).count();
    console.printf("%d of %d passed. The report is %s%n", passed, tests.size(), report);
    return passed == tests.size();
  }

  private Path dataDirs() {
    return outputDir.resolve("brokers");
  }

  private void emptyDataDirs() throws IOException {
    try (Stream<Path> files = Files.walk(Files.createDirectories(dataDirs()))) {
      for (Path file : files.skip(1).sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }

  private List<TestResult> runInParallel(List<TckTest> tests) throws Exception {
    var waiting = new ConcurrentLinkedQueue<>(tests);
    Callable<List<TestResult>> job = () -> drain(waiting);
    List<TestResult> results = new ArrayList<>();
    ExecutorService threads = Executors.newFixedThreadPool(lanes);
    try {
      for (Future<List<TestResult>> done : threads.invokeAll(Collections.nCopies(lanes, job))) {
        results.addAll(done.get());
      }
    } finally {
      threads.shutdown();
    }
    results.sort(Comparator.comparing(result -> result.test().toString()));
    return results;
  }

  /** A failed test may leave messages or connections behind, so the next gets a new broker. */
  private List<TestResult> drain(ConcurrentLinkedQueue<TckTest> waiting) throws Exception {
    List<TestResult> results = new ArrayList<>();
    while (!waiting.isEmpty()) {
      try (var environment =
          new TestEnvironment(classes, Files.createTempDirectory(dataDirs(), "broker-"))) {
        for (TckTest test = waiting.poll(); test != null; test = waiting.poll()) {
          TestResult result = environment.run(test, timeLimit);
          results.add(result);
          if (result.failure() != null) {
            console.println("FAILED " + test + "\n  " + result.summary());
            break;
          }
        }
      }
    }
    return results;
  }
}
