package io.spillway.spring;

import static java.util.Objects.requireNonNull;

import io.spillway.config.Printable;
import io.spillway.config.Setting;
import io.spillway.jms.SpillwayConnectionFactory;
import java.net.URL;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.util.ClassUtils;

/** Reads {@code spillway.*} by the provider's table of settings, so that the two cannot differ. */
final class SpillwayProperties {
  static final String DEFAULT_GRACE = "30s";

  private static final String PREFIX = "spillway.";
  private static final String USERS = "users.";
  private static final String RIGHTS = "rights.";
  private static final String DESTINATION = "destination.";
  private static final String URL = "broker-url";
  private static final Pattern WORD_BREAK = Pattern.compile("[-_](.)");

  /** Boot's prefixes for the peers, each with a class that shows that peer to be still in use. */
  private static final Map<String, String> PEERS =
      Map.of(
          "spring.activemq.", "org.apache.activemq.ActiveMQConnectionFactory",
          "spring.artemis.", "org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory");

  private static final Map<String, String> PEER_KEYS =
      Map.of(
          "user", "user",
          "password", "password",
          "packages.trusted", "trustedPackages",
          "packages.trust-all", "trustAllPackages",
          "embedded.persistent", "persistent");

  private final ConfigurableEnvironment environment;
  private final Binder binder;

  SpillwayProperties(ConfigurableEnvironment environment) {
    this.environment = environment;
    this.binder = Binder.get(environment);
  }

  /** The name under which a setting is documented, such as {@code spillway.memory-limit}. */
  static String nameOf(Setting setting) {
    String key = setting.key().replaceFirst("\\.NAME.*", "");
    return PREFIX + key.replaceAll("([A-Z])", "-$1").toLowerCase(Locale.ROOT);
  }

  /** Makes a factory with every property applied, or throws naming the property at fault. */
  SpillwayConnectionFactory newFactory() {
    var factory = new SpillwayConnectionFactory();
    if (!binder.bind(PREFIX + URL, String.class).isBound()) {
      applyPeerProperties(factory);
    }
    read(PREFIX + URL, factory::setBrokerURL);
    // The context closes the factory, from a shutdown hook that runs beside the broker's own.
    if (!factory.getBrokerURL().contains(Setting.SHUTDOWN_GRACE.key())
        && binder.bind("spring.main.register-shutdown-hook", Boolean.class).orElse(true)) {
      factory.set(Setting.SHUTDOWN_GRACE.key(), DEFAULT_GRACE);
    }
    applyFreeFormKeys(factory);
    for (Setting setting : Setting.values()) {
      if (!isQualified(setting.key()) && setting.scope() != Setting.Scope.LISTENER) {
        read(nameOf(setting), value -> factory.set(setting.key(), value));
      }
    }
    return factory;
  }

  /**
   * An application that only swapped its starter must not end up on an embedded broker unawares.
   */
  private void applyPeerProperties(SpillwayConnectionFactory factory) {
    for (String prefix : new TreeSet<>(PEERS.keySet())) {
      if (!ClassUtils.isPresent(requireNonNull(PEERS.get(prefix)), null)) {
        read(prefix + URL, factory::setBrokerURL);
        PEER_KEYS.forEach((name, key) -> read(prefix + name, value -> factory.set(key, value)));
      }
    }
  }

  private void read(String name, Consumer<String> use) {
    // Bound as a list first, a password would be cut at its commas.
    String value = binder.bind(name, String.class).orElse(null);
    if (value == null) {
      value =
          binder
              .bind(name, Bindable.listOf(String.class))
              .map(list -> String.join(",", list))
              .orElse(null);
    }
    if (value != null) {
      apply(name, value, use);
    }
  }

  private static void apply(String name, String value, Consumer<String> use) {
    try {
      use.accept(value);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "Property " + Printable.quote(name) + " is invalid. " + e.getMessage(), e);
    }
  }

  /**
   * Applies the keys that hold a name or a pattern, and refuses unknown ones. These are read as
   * they were written, because Boot's binder drops characters such as {@code >} without a word.
   */
  private void applyFreeFormKeys(SpillwayConnectionFactory factory) {
    var placeholders = new PropertySourcesPlaceholdersResolver(environment);
    Set<String> done = new HashSet<>(Set.of("brokerurl", "enabled"));
    Set<String> ofListener = new HashSet<>();
    for (Setting setting : Setting.values()) {
      (setting.scope() == Setting.Scope.LISTENER ? ofListener : done)
          .add(setting.key().toLowerCase(Locale.ROOT));
    }
    // The sources come in order of precedence, so the first value of a key is the one that counts.
    for (PropertySource<?> source : environment.getPropertySources()) {
      if (source instanceof EnumerablePropertySource<?> names) {
        for (String name : names.getPropertyNames()) {
          String key = keyOf(name, source instanceof SystemEnvironmentPropertySource);
          if (key != null && ofListener.contains(key.toLowerCase(Locale.ROOT))) {
            throw new IllegalArgumentException(
                "Property "
                    + Printable.quote(name)
                    + " is for a server. To reach one, set spillway.broker-url=tcp://HOST:PORT.");
          }
          if (key != null && done.add(isQualified(key) ? key : key.toLowerCase(Locale.ROOT))) {
            String text = String.valueOf(source.getProperty(name));
            apply(
                name,
                String.valueOf(placeholders.resolvePlaceholders(text)),
                value -> factory.set(key, value));
          }
        }
      }
    }
  }

  /** The provider's key for a property, or null if the property is not for the provider. */
  private static @Nullable String keyOf(String name, boolean fromEnvironment) {
    String dotted = fromEnvironment ? name.toLowerCase(Locale.ROOT).replace('_', '.') : name;
    if (!dotted.startsWith(PREFIX)) {
      return null;
    }
    String key =
        dotted
            .substring(PREFIX.length())
            .replaceFirst("^(users|rights|destination)\\.?\\[(.*)]", "$1.$2");
    if (key.startsWith(USERS) || key.startsWith(RIGHTS)) {
      return key;
    }
    if (key.startsWith(DESTINATION)) {
      int last = key.lastIndexOf('.') + 1;
      return key.substring(0, last) + standardSpelling(key.substring(last));
    }
    // Platforms make up variables such as SPILLWAY_PORT, which are no mistake.
    return fromEnvironment ? null : standardSpelling(key.replaceFirst("\\[\\d+]$", ""));
  }

  private static boolean isQualified(String key) {
    return key.startsWith(USERS) || key.startsWith(RIGHTS) || key.startsWith(DESTINATION);
  }

  private static String standardSpelling(String relaxed) {
    String key =
        WORD_BREAK
            .matcher(relaxed)
            .replaceAll(word -> Matcher.quoteReplacement(word.group(1).toUpperCase(Locale.ROOT)));
    return Arrays.stream(Setting.values())
        .map(Setting::key)
        .filter(key::equalsIgnoreCase)
        .findFirst()
        .orElse(key);
  }
}
