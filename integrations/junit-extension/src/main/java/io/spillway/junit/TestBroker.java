package io.spillway.junit;

import io.spillway.broker.Broker;
import io.spillway.broker.EmbeddedConnector;
import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.jndi.SpillwayInitialContextFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.JMSSecurityRuntimeException;
import jakarta.jms.Message;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Enumeration;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.Stream;
import javax.naming.Context;
import org.jspecify.annotations.Nullable;

/**
 * A real embedded broker in a temporary directory. Closing it closes every connection that a test
 * left open, and deletes the directory. Its monitor guards its state.
 */
public final class TestBroker implements AutoCloseable {
  /** Segments are filled with zeros ahead of time, which at 32MB each would slow every test. */
  private static final String SMALL_FILES = "journalFileSize=1MB";

  private final List<String> settings = new ArrayList<>();
  private final List<JMSContext> contexts = new ArrayList<>();
  private final Path directory;
  private String name = "";
  private SpillwayConnectionFactory factory = new SpillwayConnectionFactory("vm://unopened");

  /** Keeps the broker running even if the code under test closes its factory. */
  private @Nullable SpillwayConnectionFactory keeper;

  private boolean closed;

  private TestBroker(Path directory, List<String> given) {
    this.directory = directory;
    settings.add("dataDir=" + directory);
    settings.add(SMALL_FILES);
    settings.addAll(given);
  }

  /**
   * Starts a broker by hand, for a test that does not use {@link WithBroker}.
   *
   * @param settings each as {@code key=value}
   * @throws IllegalArgumentException naming a bad setting
   */
  public static TestBroker start(String... settings) {
    TestBroker broker;
    try {
      broker = new TestBroker(Files.createTempDirectory("spillway-test-"), List.of(settings));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot make a temporary directory for the test broker.", e);
    }
    try {
      broker.open();
      return broker;
    } catch (RuntimeException e) {
      broker.close();
      throw e;
    }
  }

  private synchronized void open() {
    // A new name each time: a factory that the test never closed still holds the old one.
    name = "test-" + UUID.randomUUID();
    factory = newFactory();
    SpillwayConnectionFactory starter = newFactory();
    try {
      starter.createContext().close();
    } catch (JMSSecurityRuntimeException needsLogin) {
      // Only a broker that has started can refuse a login.
    }
    keeper = starter;
  }

  private synchronized SpillwayConnectionFactory newFactory() {
    var made = new SpillwayConnectionFactory(url());
    for (String setting : settings) {
      int equals = setting.indexOf('=');
      if (equals < 0) {
        throw new IllegalArgumentException(
            "The test broker's setting '" + setting + "' has no value: expected key=value.");
      }
      made.set(setting.substring(0, equals), setting.substring(equals + 1));
    }
    return made;
  }

  /** The URL by which code under test finds this broker. It changes at a {@link #restart}. */
  public synchronized String url() {
    return "vm://" + name;
  }

  /** A factory that is closed with the broker. */
  public synchronized SpillwayConnectionFactory connectionFactory() {
    return factory;
  }

  /** An automatically acknowledging context that is closed with the broker. */
  public synchronized JMSContext createContext() {
    JMSContext context = factory.createContext();
    contexts.add(context);
    return context;
  }

  /** A new environment for {@code InitialContext}, to which a test may add names. */
  public Properties jndiEnvironment() {
    Properties environment = new Properties();
    environment.put(Context.INITIAL_CONTEXT_FACTORY, SpillwayInitialContextFactory.class.getName());
    environment.put(Context.PROVIDER_URL, url());
    return environment;
  }

  /** The messages that wait in a queue now, in the order of delivery. They stay there. */
  public List<Message> browse(String queue) {
    try (SpillwayConnectionFactory browsing = newFactory()) {
      browsing.setClientID(null); // The code under test may be using it.
      try (JMSContext jms = browsing.createContext()) {
        Enumeration<?> waiting = jms.createBrowser(jms.createQueue(queue)).getEnumeration();
        return Collections.list(waiting).stream().map(Message.class::cast).toList();
      }
    } catch (JMSException e) {
      throw new JMSRuntimeException(e.getMessage(), e.getErrorCode(), e);
    }
  }

  /**
   * Stops the broker in order, and starts another on the same data. Like an application that
   * restarts, the test then needs a new {@link #connectionFactory} or {@link #url}.
   */
  public synchronized void restart() {
    if (closed) {
      throw new IllegalStateException("The test broker is closed. Start a new one.");
    }
    stop();
    open();
  }

  private void stop() {
    try {
      contexts.forEach(JMSContext::close);
    } finally {
      contexts.clear();
      if (keeper != null) {
        EmbeddedConnector.withRunning(name, Broker::close);
        keeper.close();
        keeper = null;
      }
      factory.close();
    }
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    stop();
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot delete the test broker's directory " + directory, e);
    }
  }
}
