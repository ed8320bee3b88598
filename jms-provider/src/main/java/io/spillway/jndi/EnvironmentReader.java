package io.spillway.jndi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillway.config.Printable;
import io.spillway.config.Settings;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Properties;
import java.util.TreeMap;
import javax.naming.ConfigurationException;
import javax.naming.Context;

/** Reads a JNDI environment into the objects that it names. Used once, by one thread. */
final class EnvironmentReader {
  private static final String FACTORY = "connectionFactory.";
  private static final String QUEUE = "queue.";
  private static final String TOPIC = "topic.";

  private static final List<String> DEFAULT_FACTORIES =
      List.of(
          "ConnectionFactory",
          "QueueConnectionFactory",
          "TopicConnectionFactory",
          "XAConnectionFactory",
          "XAQueueConnectionFactory",
          "XATopicConnectionFactory");

  /** A byte order mark, and the same as the JDK reads it from a file, taking it for Latin-1. */
  private static final List<String> BYTE_ORDER_MARKS = List.of("\uFEFF", "\u00EF\u00BB\u00BF");

  /** Sorted, so that of several mistakes the same one is always reported. */
  private final NavigableMap<String, String> entries = new TreeMap<>();

  private final NavigableMap<String, Object> bindings = new TreeMap<>();
  private Settings forAllFactories = Settings.none();

  private EnvironmentReader() {}

  static NavigableMap<String, Object> bindingsIn(Hashtable<?, ?> environment)
      throws ConfigurationException {
    EnvironmentReader reader = new EnvironmentReader();
    reader.readEntries(environment);
    reader.refuseMisreadEntries();
    reader.readSettings();
    reader.bindNamedObjects();
    reader.bindDefaultFactories();
    return reader.bindings;
  }

  private void readEntries(Hashtable<?, ?> environment) {
    if (environment instanceof Properties properties) {
      // These include its defaults, which its entries leave out.
      for (String key : properties.stringPropertyNames()) {
        readEntry(key, properties.getProperty(key));
      }
    }
    for (Map.Entry<?, ?> entry : environment.entrySet()) {
      readEntry(entry.getKey(), entry.getValue());
    }
  }

  private void readEntry(Object rawKey, Object value) {
    String key = rawKey.toString().strip();
    for (String mark : BYTE_ORDER_MARKS) {
      key = key.startsWith(mark) ? key.substring(mark.length()) : key;
    }
    // Behind a byte order mark, a comment or a blank line is taken for a key.
    if (!key.isEmpty() && !key.startsWith("#") && !key.startsWith("!")) {
      entries.put(key, (value instanceof char[] c ? new String(c) : value.toString()).strip());
    }
  }

  /** These would otherwise name, without a word, another queue than the one that was meant. */
  private void refuseMisreadEntries() throws ConfigurationException {
    for (Map.Entry<String, String> entry : entries.entrySet()) {
      String key = entry.getKey();
      String value = entry.getValue();
      if (isUtf8ReadAsLatin1(key + value) && System.getProperty(key) == null) {
        throw AdministeredObjects.invalid(
            key,
            "It was saved as UTF-8, but properties files are read as Latin-1."
                + " Write each character outside ASCII as \\uXXXX.");
      }
      if (namesAnObject(key) && value.startsWith("\"") && value.endsWith("\"")) {
        throw AdministeredObjects.invalid(key, "Remove the quotes around its value.");
      }
    }
  }

  private static boolean isUtf8ReadAsLatin1(String text) {
    String reread = new String(text.getBytes(ISO_8859_1), UTF_8);
    return !reread.equals(text) && new String(reread.getBytes(UTF_8), ISO_8859_1).equals(text);
  }

  private void readSettings() throws ConfigurationException {
    forAllFactories =
        forAllFactories
            .with(credential(Context.SECURITY_PRINCIPAL, "user"))
            .with(credential(Context.SECURITY_CREDENTIALS, "password"));
    for (Map.Entry<String, String> entry : entries.entrySet()) {
      String key = entry.getKey();
      if (namesAnObject(key) || belongsToJndi(key)) {
        continue;
      }
      try {
        forAllFactories = forAllFactories.with(key, entry.getValue());
      } catch (IllegalArgumentException e) {
        // Some applications hand over all of System.getProperties().
        if (Settings.isKey(key) || System.getProperty(key) == null) {
          throw AdministeredObjects.invalid(key, withAdvice(key, e));
        }
      }
    }
  }

  private Settings credential(String key, String setting) {
    String value = entries.get(key);
    return value == null ? Settings.none() : Settings.none().with(setting, value);
  }

  private static String withAdvice(String key, IllegalArgumentException problem) {
    return Settings.isKey(key)
        ? String.valueOf(problem.getMessage())
        : problem.getMessage()
            + " To bind a name, use queue.NAME, topic.NAME or "
            + FACTORY
            + "NAME.";
  }

  private static boolean namesAnObject(String key) {
    return key.startsWith(FACTORY) || key.startsWith(QUEUE) || key.startsWith(TOPIC);
  }

  private static boolean belongsToJndi(String key) {
    return key.startsWith("java.naming.") || key.startsWith("com.sun.");
  }

  private void bindNamedObjects() throws ConfigurationException {
    for (Map.Entry<String, String> entry : entries.entrySet()) {
      String key = entry.getKey();
      if (key.startsWith(FACTORY)) {
        bind(key, factory(key, entry.getValue()));
      } else if (key.startsWith(QUEUE)) {
        bind(key, AdministeredObjects.queue(key, entry.getValue()));
      } else if (key.startsWith(TOPIC)) {
        bind(key, AdministeredObjects.topic(key, entry.getValue()));
      }
    }
  }

  private void bind(String key, Object object) throws ConfigurationException {
    String name = key.substring(key.indexOf('.') + 1);
    if (name.isEmpty() || name.endsWith("/")) {
      throw AdministeredObjects.invalid(key, "Expected the key to end with the name to bind.");
    }
    if (bindings.putIfAbsent(name, object) != null) {
      throw AdministeredObjects.invalid(
          key, "Another entry binds " + Printable.quote(name) + " too. Rename one of them.");
    }
  }

  private void bindDefaultFactories() throws ConfigurationException {
    String url = entries.getOrDefault(Context.PROVIDER_URL, "");
    if (!url.isEmpty()) {
      for (String name : DEFAULT_FACTORIES) {
        bindings.putIfAbsent(name, factory(Context.PROVIDER_URL, url));
      }
    }
  }

  /** What a factory's own URL says wins over what is said for all factories. */
  private Object factory(String key, String url) throws ConfigurationException {
    Settings own = AdministeredObjects.url(key, url).settings();
    return AdministeredObjects.factory(key, url, forAllFactories.with(own));
  }
}
