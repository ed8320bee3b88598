package io.spillway.spring;

import io.spillway.config.Printable;
import io.spillway.jms.SpillwayConnectionFactory;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.util.ClassUtils;

/**
 * The properties of Boot's ActiveMQ and Artemis starters. They apply even if an ActiveMQ client is
 * on the class path, since Spillway then supplies the only connection factory. For one thread.
 */
final class ActiveMqStarterProperties {
  /** A value, and the full name under which it was found. */
  record Property<T>(String name, T value) {}

  private static final List<String> PREFIXES = List.of("spring.activemq.", "spring.artemis.");
  private static final String POOL_CLASS = "org.messaginghub.pooled.jms.JmsPoolConnectionFactory";

  private final ConfigurableEnvironment environment;
  private final Binder binder;
  private final Set<String> used = new HashSet<>();

  ActiveMqStarterProperties(ConfigurableEnvironment environment) {
    this.environment = environment;
    this.binder = Binder.get(environment);
  }

  /** Reads a property under either prefix, converted as Boot would, and counts it as used. */
  <T> Optional<Property<T>> find(String key, Class<T> type) {
    return find(key, name -> Optional.ofNullable(binder.bind(name, type).orElse(null)));
  }

  private <T> Optional<Property<T>> find(String key, Function<String, Optional<T>> read) {
    List<Property<T>> found =
        PREFIXES.stream()
            .map(prefix -> prefix + key)
            .flatMap(name -> read.apply(name).map(value -> new Property<>(name, value)).stream())
            .toList();
    if (found.size() > 1 && !found.get(0).value().equals(found.get(1).value())) {
      throw conflict(found.get(0).name(), found.get(1).name());
    }
    found.forEach(property -> used.add(lettersOf(property.name())));
    return found.stream().findFirst();
  }

  <T> Optional<T> value(String key, Class<T> type) {
    return find(key, type).map(Property::value);
  }

  /** Tells whether a property is set, without counting it as used. */
  boolean has(String key) {
    return PREFIXES.stream().anyMatch(prefix -> binder.bind(prefix + key, String.class).isBound());
  }

  static IllegalArgumentException conflict(String one, String other) {
    return new IllegalArgumentException(
        "Properties '%s' and '%s' contradict each other, and Spillway reads both. Remove one."
            .formatted(one, other));
  }

  void applyLogin(SpillwayConnectionFactory factory) {
    if (value("user", String.class).filter(user -> !user.isBlank()).isPresent()) {
      copy("user", String.class, factory, "user");
      copy("password", String.class, factory, "password");
    }
  }

  void applyEmbeddedSettings(SpillwayConnectionFactory factory) {
    copy("embedded.persistent", Boolean.class, factory, "persistent");
    copy("embedded.data-directory", String.class, factory, "dataDir");
  }

  /** Passes on those that are options of Classic's client, which the provider knows by name. */
  void applyClientOptions(SpillwayConnectionFactory factory) {
    find("packages.trusted", new PropertyReader(binder)::text)
        .ifPresent(found -> set(factory, "trustedPackages", found));
    copy("packages.trust-all", Boolean.class, factory, "trustAllPackages");
    copy("non-blocking-redelivery", Boolean.class, factory, "nonBlockingRedelivery");
    copy("send-timeout", Duration.class, factory, "jms.sendTimeout");
    copy("close-timeout", Duration.class, factory, "closeTimeout");
  }

  /** Gives a property, if it is set, to the provider under the provider's own key. */
  private void copy(String from, Class<?> type, SpillwayConnectionFactory factory, String to) {
    find(from, type).ifPresent(found -> set(factory, to, found));
  }

  private static void set(SpillwayConnectionFactory factory, String key, Property<?> property) {
    Object value = property.value() instanceof Duration time ? time.toMillis() : property.value();
    PropertyReader.apply(property.name(), value.toString(), text -> factory.set(key, text));
  }

  /** Tells whether pooling is turned on, and throws if its library is then missing. */
  boolean wantsPool() {
    Optional<Property<Boolean>> on = find("pool.enabled", Boolean.class).filter(Property::value);
    if (on.isPresent() && !ClassUtils.isPresent(POOL_CLASS, null)) {
      throw new IllegalArgumentException(
          "Property '%s' asks for a pool. Add the dependency org.messaginghub:pooled-jms, or remove the property."
              .formatted(on.get().name()));
    }
    return on.isPresent();
  }

  /** Logs the names of those that nothing has read. */
  void reportUnused() {
    Set<String> unused = new TreeSet<>();
    for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
      if (source instanceof IterableConfigurationPropertySource names) {
        names.stream()
            .map(ConfigurationPropertyName::toString)
            .filter(name -> PREFIXES.stream().anyMatch(name::startsWith))
            .filter(name -> !used.contains(lettersOf(name)))
            .forEach(unused::add);
      }
    }
    if (!unused.isEmpty()) {
      LoggerFactory.getLogger(ActiveMqStarterProperties.class)
          .warn(
              "These properties have no effect on Spillway, whose own start with 'spillway.': {}",
              Printable.escape(unused.toString()));
    }
  }

  /** What all the spellings of a name have in common, whether it is a list's or a variable's. */
  private static String lettersOf(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[^a-z]", "");
  }
}
