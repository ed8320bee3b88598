package io.spillway.jndi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillway.config.Printable;
import io.spillway.config.Settings;
import jakarta.jms.ConnectionFactory;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.naming.ConfigurationException;
import javax.naming.Context;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a JNDI environment into the objects that it names. Used once, by one thread. */
final class EnvironmentReader {
  private static final Logger LOG = LoggerFactory.getLogger(EnvironmentReader.class);

  private static final String FACTORY = "connectionFactory.";
  private static final String QUEUE = "queue.";
  private static final String TOPIC = "topic.";
  private static final String BROKER_URL = "brokerURL";
  private static final String FACTORY_NAMES = "connectionFactoryNames";
  private static final String FOR_ONE_FACTORY = "connection.";

  /** Where ActiveMQ Classic's factories go when a file names no broker. */
  private static final String DEFAULT_URL = "failover:(tcp://localhost:61616)";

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
  private final Set<String> usedEntries = new HashSet<>();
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
    reader.reportUnusedEntries();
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
      if ((namesAnObject(key) || shapesFactories(key))
          && value.startsWith("\"")
          && value.endsWith("\"")) {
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
      if (namesAnObject(key) || shapesFactories(key) || belongsToJndi(key)) {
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

  private static boolean shapesFactories(String key) {
    return key.equals(BROKER_URL) || key.equals(FACTORY_NAMES) || key.startsWith(FOR_ONE_FACTORY);
  }

  private static boolean belongsToJndi(String key) {
    return key.startsWith("java.naming.") || key.startsWith("com.sun.");
  }

  private void bindNamedObjects() throws ConfigurationException {
    for (Map.Entry<String, String> entry : entries.entrySet()) {
      String key = entry.getKey();
      if (key.startsWith(FACTORY)) {
        bind(key, factory(key.substring(FACTORY.length()), key));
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
    List<String> names =
        Stream.of(entries.getOrDefault(FACTORY_NAMES, "").split(","))
            .map(String::strip)
            .filter(name -> !name.isEmpty())
            .toList();
    String urlKey = urlKey();
    // In Artemis's dialect, a file that has only named factories has no default ones.
    if (names.isEmpty() && !isGiven(urlKey) && !entriesUnder(FACTORY).isEmpty()) {
      return;
    }
    for (String name : names.isEmpty() ? DEFAULT_FACTORIES : names) {
      if (!bindings.containsKey(name)) {
        bindings.put(name, factory(name, urlKey));
      }
    }
  }

  private String urlKey() {
    if (!isGiven(Context.PROVIDER_URL)) {
      return BROKER_URL;
    }
    if (isGiven(BROKER_URL)
        && !Objects.equals(entries.get(BROKER_URL), entries.get(Context.PROVIDER_URL))) {
      LOG.warn(
          "JNDI entry '{}' is ignored, because '{}' is given too. Remove one of them.",
          BROKER_URL,
          Context.PROVIDER_URL);
    }
    return Context.PROVIDER_URL;
  }

  private boolean isGiven(String key) {
    return !entries.getOrDefault(key, "").isEmpty();
  }

  private Map<String, String> entriesUnder(String prefix) {
    return entries.subMap(prefix, prefix + Character.MAX_VALUE);
  }

  /**
   * Its {@code connection.NAME.} entries win over its URL, and that over those for all factories.
   */
  private Object factory(String name, String usualUrlKey) throws ConfigurationException {
    String prefix = FOR_ONE_FACTORY + name + ".";
    String urlKey = usualUrlKey;
    Settings own = Settings.none();
    for (Map.Entry<String, String> entry : entriesUnder(prefix).entrySet()) {
      String key = entry.getKey();
      String property = key.substring(prefix.length());
      if (property.equals(BROKER_URL) || property.equals(Context.PROVIDER_URL)) {
        urlKey = key;
      } else if (!Settings.isKey(property) && property.contains(".")) {
        continue; // It may be for a factory whose name starts with this one's.
      } else {
        own = with(own, key, property);
      }
      usedEntries.add(key);
    }
    String url =
        urlKey.equals(BROKER_URL) && !isGiven(urlKey)
            ? DEFAULT_URL
            : entries.getOrDefault(urlKey, "");
    Settings inUrl = AdministeredObjects.url(urlKey, url).settings();
    return AdministeredObjects.factory(urlKey, url, forAllFactories.with(inUrl).with(own));
  }

  private Settings with(Settings settings, String key, String setting)
      throws ConfigurationException {
    try {
      return settings.with(setting, entries.getOrDefault(key, ""));
    } catch (IllegalArgumentException e) {
      throw AdministeredObjects.invalid(key, e);
    }
  }

  private void reportUnusedEntries() throws ConfigurationException {
    for (String key : entriesUnder(FOR_ONE_FACTORY).keySet()) {
      if (usedEntries.contains(key) || System.getProperty(key) != null) {
        continue;
      }
      for (Map.Entry<String, Object> bound : bindings.entrySet()) {
        String prefix = FOR_ONE_FACTORY + bound.getKey() + ".";
        if (key.startsWith(prefix) && bound.getValue() instanceof ConnectionFactory) {
          with(Settings.none(), key, key.substring(prefix.length())); // Says what is wrong with it.
        }
      }
      LOG.warn(
          "JNDI entry {} is ignored: no such factory is in {}.",
          Printable.quote(key),
          FACTORY_NAMES);
    }
  }
}
