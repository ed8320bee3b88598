package io.spillway.tck;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A broker and a copy of the TCK's classes, on which one thread runs tests one at a time. */
final class TestEnvironment implements AutoCloseable {
  private static final String OWN_PORTING_CLASS = "io.spillway.tck.AdministeredObjects";
  private static final String PORTING_CLASS =
      switch (BrokerFixture.transport()) {
        case "openwire" -> "io.spillway.tck.ClassicObjects";
        case "amqp" -> "io.spillway.tck.QpidObjects";
        default -> OWN_PORTING_CLASS;
      };

  private static final String USER = "j2ee";
  private static final Map<String, String> BROKER_SETTINGS =
      Map.of("users." + USER, USER, "allowAnonymous", "true", "memoryLimit", "16MB");

  /** What the TCK's {@code ts.jte} file would say. */
  private static final Map<String, String> TCK_PROPERTIES =
      Map.of(
          "jms_timeout", "2000",
          "user", USER,
          "password", USER,
          "platform.mode", "standalone",
          "vehicle", "standalone",
          "harness.log.traceflag", "false",
          "porting.ts.jmsObjects.class.1", PORTING_CLASS);

  private final Properties properties = new Properties();
  private final URLClassLoader loader;
  private final BrokerFixture broker;

  TestEnvironment(TckClasses classes, Path dataDir)
      throws IOException, ReflectiveOperationException {
    // The JUnit form reads system properties, and the JavaTest form those that it is given.
    TCK_PROPERTIES.forEach(System::setProperty);
    properties.putAll(TCK_PROPERTIES);
    properties.setProperty("line.separator", System.lineSeparator());
    loader = classes.newLoader();
    broker = new BrokerFixture(dataDir, BROKER_SETTINGS);
    loader
        .loadClass(PORTING_CLASS)
        .getMethod("install", BrokerFixture.class, Properties.class)
        .invoke(null, broker, properties);
  }

  static boolean isPortingClass(String name) {
    return name.equals(OWN_PORTING_CLASS) || name.equals(PORTING_CLASS);
  }

  /** Runs a test on a thread of its own, which is interrupted and left behind if time runs out. */
  TestResult run(TckTest test, Duration timeLimit) throws InterruptedException {
    FutureTask<Boolean> task =
        new FutureTask<>(
            () -> {
              new TestClass(loader.loadClass(test.className())).run(test.methodName(), properties);
              return true;
            });
    Thread thread = new Thread(task, test.methodName());
    thread.setContextClassLoader(loader);
    thread.setDaemon(true);
    long startNanos = System.nanoTime();
    thread.start();
    Throwable failure = null;
    try {
      task.get(timeLimit.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      failure =
          e.getCause() instanceof InvocationTargetException thrown
              ? thrown.getTargetException()
              : Objects.requireNonNullElse(e.getCause(), e);
    } catch (TimeoutException e) {
      failure = new TimeoutException("Still running after " + timeLimit.toSeconds() + "s.");
      failure.setStackTrace(thread.getStackTrace());
      thread.interrupt();
    }
    return new TestResult(test, Duration.ofNanos(System.nanoTime() - startNanos), failure);
  }

  @Override
  public void close() throws IOException {
    broker.close();
    loader.close();
  }
}
