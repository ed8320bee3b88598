package io.spillway.jndi;

import static io.spillway.jndi.AdministeredObjects.checkWritten;
import static io.spillway.jndi.JndiKeys.BROKER_URL;
import static io.spillway.jndi.JndiKeys.FACTORY;
import static io.spillway.jndi.JndiKeys.FACTORY_NAMES;
import static io.spillway.jndi.JndiKeys.FOR_ONE_FACTORY;
import static io.spillway.jndi.JndiKeys.QUEUE;
import static io.spillway.jndi.JndiKeys.TOPIC;
import static javax.naming.Context.PROVIDER_URL;

import io.spillway.config.BrokerUrl;
import io.spillway.config.Printable;
import io.spillway.config.Setting;
import io.spillway.config.Settings;
import io.spillway.config.Spelling;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.naming.ConfigurationException;
import javax.naming.Context;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a JNDI environment into the objects that it names. Used once, by one thread. */
final class EnvironmentReader {
  private static final Logger LOG = LoggerFactory.getLogger(EnvironmentReader.class);

  private static final Pattern LIKE_A_BROKER_URL =
      Pattern.compile("(?i)(failover:|\\(?(vm|tcp|ssl|nio)://)");

  private static final List<String> DEFAULT_FACTORIES =
      List.of(
          "ConnectionFactory",
          "QueueConnectionFactory",
          "TopicConnectionFactory",
          "XAConnectionFactory",
          "XAQueueConnectionFactory",
          "XATopicConnectionFactory");

  private final NavigableMap<String, String> entries;
  private final NavigableMap<String, Object> bindings = new TreeMap<>();
  private final List<String> factoryNames = new ArrayList<>();
  private final Settings forAllFactories;

  private EnvironmentReader(NavigableMap<String, String> entries) throws ConfigurationException {
    this.entries = entries;
    this.forAllFactories =
        credential(Context.SECURITY_PRINCIPAL, Setting.USER)
            .with(credential(Context.SECURITY_CREDENTIALS, Setting.PASSWORD))
            .with(settingsUnder(""));
  }

  static NavigableMap<String, Object> bindingsIn(Hashtable<?, ?> environment)
      throws ConfigurationException {
    EnvironmentReader reader = new EnvironmentReader(Entries.of(environment));
    reader.refuseNearMisses();
    reader.bindNamedObjects();
    reader.bindDefaultFactories();
    reader.checkEntriesForOneFactory();
    return reader.bindings;
  }

  private void refuseNearMisses() throws ConfigurationException {
    for (String key : entries.keySet()) {
      if (!JndiKeys.isOurs(key) && !key.startsWith(FOR_ONE_FACTORY)) {
        JndiKeys.refuseNearMiss(key, key);
      }
    }
  }

  private Settings credential(String key, Setting setting) throws ConfigurationException {
    return entries.containsKey(key) ? read(key, setting.key()) : Settings.none();
  }

  /** The settings among the entries whose keys start with a prefix. */
  private Settings settingsUnder(String prefix) throws ConfigurationException {
    Settings all = Settings.none();
    Map<String, String> keysBySetting = new HashMap<>();
    for (String key : entriesUnder(prefix).keySet()) {
      String setting = key.substring(prefix.length());
      if (!Settings.isKey(setting)) {
        continue;
      }
      Settings one = read(key, setting);
      // Entries have no order, so of user and userName neither could win.
      for (String standard : one.only(scope -> scope == Setting.Scope.CLIENT).asMap().keySet()) {
        String other = keysBySetting.put(standard, key);
        if (other != null && !all.with(one).equals(all)) {
          throw AdministeredObjects.invalid(
              key, Printable.quote(other) + " gives the same setting another value. Remove one.");
        }
      }
      all = all.with(one);
    }
    return all;
  }

  private void bindNamedObjects() throws ConfigurationException {
    for (Map.Entry<String, String> entry : entries.entrySet()) {
      String key = entry.getKey();
      if (key.startsWith(FACTORY)) {
        bind(key, artemisFactory(key));
      } else if (key.startsWith(QUEUE)) {
        bind(key, AdministeredObjects.queue(key, checkWritten(key, entry.getValue())));
      } else if (key.startsWith(TOPIC)) {
        bind(key, AdministeredObjects.topic(key, checkWritten(key, entry.getValue())));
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
    List<String> names = new ArrayList<>();
    for (String name : checkWritten(FACTORY_NAMES, valueOf(FACTORY_NAMES)).split(",", -1)) {
      if (name.contains(";") || name.contains("|")) {
        throw AdministeredObjects.invalid(FACTORY_NAMES, "Separate the names with commas.");
      }
      if (!name.isBlank()) {
        names.add(checkWritten(FACTORY_NAMES, name.strip()));
      }
    }
    // In Artemis's dialect, a file that has only named factories has no default ones.
    if (names.isEmpty()
        && firstGiven(BROKER_URL, PROVIDER_URL).isEmpty()
        && !entriesUnder(FACTORY).isEmpty()) {
      return;
    }
    for (String name : names.isEmpty() ? DEFAULT_FACTORIES : names) {
      if (!bindings.containsKey(name)) {
        bindings.put(name, classicFactory(name));
      }
    }
  }

  /** As in Classic, its own entries win over those for all factories, and those over its URL. */
  private Object classicFactory(String name) throws ConfigurationException {
    String prefix = FOR_ONE_FACTORY + name + ".";
    Optional<String> providerKey = firstGiven(prefix + PROVIDER_URL, PROVIDER_URL);
    Optional<String> urlKey = firstGiven(prefix + BROKER_URL, BROKER_URL).or(() -> providerKey);
    String key = urlKey.orElse(PROVIDER_URL);
    String text = urlKey.isPresent() ? valueOf(key) : defaultUrl();
    BrokerUrl url = AdministeredObjects.url(key, text);
    Settings settings = Settings.none();
    if (providerKey.isPresent() && !providerKey.equals(urlKey)) {
      // Classic has applied that URL's jms.* options before brokerURL replaces it.
      Settings replaced =
          AdministeredObjects.url(providerKey.get(), valueOf(providerKey.get())).settings();
      settings = url.notGivenAmong(replaced.only(scope -> scope == Setting.Scope.CLIENT));
    }
    factoryNames.add(name);
    return AdministeredObjects.factory(
        key, text, settings.with(forAllFactoriesOf(url)).with(settingsUnder(prefix)));
  }

  /** Artemis knows no entries for all factories, so they give only what its URL leaves out. */
  private Object artemisFactory(String usualKey) throws ConfigurationException {
    String name = usualKey.substring(FACTORY.length());
    String prefix = FOR_ONE_FACTORY + name + ".";
    String key = firstGiven(prefix + BROKER_URL, prefix + PROVIDER_URL).orElse(usualKey);
    BrokerUrl url = AdministeredObjects.url(key, valueOf(key));
    factoryNames.add(name);
    return AdministeredObjects.factory(
        key, valueOf(key), url.notGivenAmong(forAllFactoriesOf(url)).with(settingsUnder(prefix)));
  }

  /** Where a file names an embedded broker and a server, a broker's settings are for the first. */
  private Settings forAllFactoriesOf(BrokerUrl url) {
    boolean anyEmbedded =
        entries.entrySet().stream()
            .anyMatch(
                entry -> JndiKeys.isOurs(entry.getKey()) && entry.getValue().startsWith("vm:"));
    return anyEmbedded && !url.isEmbedded()
        ? forAllFactories.without(url.with(forAllFactories).settingsForTheServer())
        : forAllFactories;
  }

  /** Where Classic's factories go when a file names no broker, unless it has tried to name one. */
  private String defaultUrl() throws ConfigurationException {
    for (Map.Entry<String, String> entry : entries.entrySet()) {
      if (!JndiKeys.isOurs(entry.getKey())
          && LIKE_A_BROKER_URL.matcher(entry.getValue()).lookingAt()) {
        throw JndiKeys.unknown(
            entry.getKey(),
            "It seems to name the broker, and nothing else does. Use " + PROVIDER_URL + ".");
      }
    }
    return "failover:(" + BrokerUrl.byDefault() + ")";
  }

  /** Looks at the {@code connection.NAME.} entries that no factory has used. */
  private void checkEntriesForOneFactory() throws ConfigurationException {
    for (String key : entriesUnder(FOR_ONE_FACTORY).keySet()) {
      String rest = key.substring(FOR_ONE_FACTORY.length());
      List<String> properties =
          factoryNames.stream()
              .filter(name -> rest.startsWith(name + "."))
              .map(name -> rest.substring(name.length() + 1))
              .toList();
      if (properties.stream().anyMatch(each -> JndiKeys.isUrl(each) || Settings.isKey(each))) {
        continue;
      }
      for (String property : properties) {
        JndiKeys.refuseNearMiss(key, property);
      }
      if (properties.isEmpty() && JndiKeys.isOurs(key)) {
        reportUnboundFactory(key, rest.substring(0, rest.indexOf('.')));
      }
    }
  }

  private void reportUnboundFactory(String key, String name) throws ConfigurationException {
    Optional<String> meant = Spelling.nearest(name, factoryNames.stream());
    if (meant.isPresent()) {
      throw JndiKeys.unknown(key, "The nearest factory is " + Printable.quote(meant.get()) + ".");
    }
    LOG.warn(
        "JNDI entry {} is ignored: no such factory is in {}.", Printable.quote(key), FACTORY_NAMES);
  }

  private Optional<String> firstGiven(String... keys) {
    return Stream.of(keys).filter(key -> !valueOf(key).isEmpty()).findFirst();
  }

  private String valueOf(String key) {
    return entries.getOrDefault(key, "");
  }

  private Map<String, String> entriesUnder(String prefix) {
    return entries.subMap(prefix, prefix + Character.MAX_VALUE);
  }

  private Settings read(String key, String setting) throws ConfigurationException {
    return AdministeredObjects.checked(key, () -> Settings.none().with(setting, valueOf(key)));
  }
}
