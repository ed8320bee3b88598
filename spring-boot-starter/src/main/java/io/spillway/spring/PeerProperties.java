package io.spillway.spring;

import io.spillway.config.Printable;
import io.spillway.jms.SpillwayConnectionFactory;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.util.ClassUtils;

/**
 * The properties of Boot's ActiveMQ and Artemis starters. An application that only swapped its
 * starter must not end up on an embedded broker unawares. For one thread.
 */
final class PeerProperties {
  /** Boot's prefix for a peer, and a class that shows that peer to be still in use. */
  private record Peer(String prefix, String client) {}

  private static final List<Peer> PEERS =
      List.of(
          new Peer("spring.activemq.", "org.apache.activemq.ActiveMQConnectionFactory"),
          new Peer(
              "spring.artemis.",
              "org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory"));

  private static final Map<String, String> SETTINGS =
      Map.of(
          "user", "user",
          "password", "password",
          "packages.trusted", "trustedPackages",
          "packages.trust-all", "trustAllPackages",
          "embedded.persistent", "persistent");

  /** The values that rule an embedded broker out, so that Boot goes to {@link #DEFAULT_SERVER}. */
  private static final Map<String, String> NOT_EMBEDDED =
      Map.of("mode", "native", "embedded.enabled", "false", "in-memory", "false");

  private static final String DEFAULT_SERVER = "tcp://localhost:61616";

  private final ConfigurableEnvironment environment;
  private final PropertyReader reader;
  private final Set<String> known = new HashSet<>();

  PeerProperties(ConfigurableEnvironment environment) {
    this.environment = environment;
    this.reader = new PropertyReader(Binder.get(environment));
  }

  /** Applies them if they are wanted, and logs those that have no effect. */
  void applyTo(SpillwayConnectionFactory factory, boolean wanted) {
    List<String> replaced =
        PEERS.stream()
            .filter(peer -> !ClassUtils.isPresent(peer.client(), null))
            .map(Peer::prefix)
            .toList();
    if (wanted) {
      replaced.forEach(prefix -> readMode(prefix, factory));
      for (String prefix : replaced) {
        read(prefix + "broker-url", factory::setBrokerURL);
        SETTINGS.forEach((name, key) -> read(prefix + name, value -> factory.set(key, value)));
      }
    }
    reportOthers(replaced);
    PEERS.stream()
        .map(Peer::prefix)
        .filter(prefix -> wanted && !replaced.contains(prefix))
        .forEach(prefix -> reader.read(prefix + "broker-url", url -> reportPassedOver(prefix)));
  }

  private static void reportPassedOver(String prefix) {
    LoggerFactory.getLogger(PeerProperties.class)
        .warn(
            "Spillway does not use {}broker-url, because that broker's own client is on the class path. Set spillway.broker-url, or Spillway's broker is embedded.",
            prefix);
  }

  private void readMode(String prefix, SpillwayConnectionFactory factory) {
    NOT_EMBEDDED.forEach(
        (name, remote) ->
            read(
                prefix + name,
                value -> {
                  if (value.strip().equalsIgnoreCase(remote)) {
                    factory.setBrokerURL(DEFAULT_SERVER);
                  }
                }));
  }

  private void read(String name, Consumer<String> use) {
    known.add(lettersOf(name));
    reader.read(name, use);
  }

  /** What all the spellings of a name have in common, whether it is a list's or a variable's. */
  private static String lettersOf(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[^a-z]", "");
  }

  private void reportOthers(List<String> prefixes) {
    Set<String> others = new TreeSet<>();
    for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
      if (source instanceof IterableConfigurationPropertySource names) {
        names.stream()
            .map(ConfigurationPropertyName::toString)
            .filter(name -> prefixes.stream().anyMatch(name::startsWith))
            .filter(name -> !known.contains(lettersOf(name)))
            .forEach(others::add);
      }
    }
    if (!others.isEmpty()) {
      LoggerFactory.getLogger(PeerProperties.class)
          .warn(
              "These properties have no effect on Spillway, whose own start with 'spillway.': {}",
              Printable.escape(others.toString()));
    }
  }
}
