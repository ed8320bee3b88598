package io.spillway.spring;

import io.spillway.config.BrokerUrl;
import io.spillway.config.Printable;
import io.spillway.config.Setting;
import io.spillway.jms.SpillwayConnectionFactory;
import java.net.URL;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Reads {@code spillway.*} by the provider's table of settings, so that the two cannot differ. */
final class SpillwayProperties {
  static final String DEFAULT_GRACE = "30s";

  private static final String PREFIX = "spillway.";
  private static final String USERS = "users.";
  private static final String OLD_PASSWORDS = "oldPasswords.";
  private static final String RIGHTS = "rights.";
  private static final String ROLES = "roles.";
  private static final String FORWARD = "forward.";
  private static final String DESTINATION = "destination.";

  /** Both a setting and a prefix, which Boot's binder would take for a malformed list. */
  private static final String IO_MANAGER = "ioManager";

  private static final String URL = "broker-url";
  private static final Pattern WORD_BREAK = Pattern.compile("[-_](.)");

  private final ConfigurableEnvironment environment;
  private final Binder binder;
  private final PropertyReader reader;
  private final ActiveMqStarterProperties activeMq;

  SpillwayProperties(ConfigurableEnvironment environment) {
    this.environment = environment;
    this.binder = Binder.get(environment);
    this.reader = new PropertyReader(binder);
    this.activeMq = new ActiveMqStarterProperties(environment);
  }

  /** The name under which a setting is documented, such as {@code spillway.memory-limit}. */
  static String nameOf(Setting setting) {
    String key = setting.key().replaceFirst("\\.NAME.*", "");
    return PREFIX + key.replaceAll("([A-Z])", "-$1").toLowerCase(Locale.ROOT);
  }

  /** Makes a factory with every property applied, or throws naming the property at fault. */
  SpillwayConnectionFactory newFactory() {
    var factory = new SpillwayConnectionFactory(BrokerLocation.DEFAULT_EMBEDDED);
    if (hasOwnUrl()) {
      reader.read(PREFIX + URL, factory::setBrokerURL);
    } else {
      var url = new BrokerLocation(binder, activeMq).url();
      PropertyReader.apply(url.name(), url.value(), factory::setBrokerURL);
      if (BrokerUrl.parse(url.value()).isEmbedded()) {
        activeMq.applyEmbeddedSettings(factory);
      }
    }
    if (takesActiveMqLogin(factory)) {
      activeMq.applyLogin(factory);
    }
    activeMq.applyClientOptions(factory);
    // The context closes the factory, from a shutdown hook that runs beside the broker's own.
    if (!factory.getBrokerURL().contains(Setting.SHUTDOWN_GRACE.key())
        && binder.bind("spring.main.register-shutdown-hook", Boolean.class).orElse(true)) {
      factory.set(Setting.SHUTDOWN_GRACE.key(), DEFAULT_GRACE);
    }
    applyFreeFormKeys(factory);
    for (Setting setting : Setting.values()) {
      if (!isQualified(setting.key()) && !setting.scope().isServers()) {
        reader.read(nameOf(setting), value -> factory.set(setting.key(), value));
      }
    }
    return factory;
  }

  boolean hasOwnUrl() {
    return binder.bind(PREFIX + URL, String.class).isBound();
  }

  /** A password that was meant for one broker is never offered to another. */
  private boolean takesActiveMqLogin(SpillwayConnectionFactory factory) {
    return !hasOwnUrl() || (!activeMq.has(URL) && factory.getUser() == null);
  }

  ActiveMqStarterProperties activeMq() {
    return activeMq;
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
      (setting.scope().isServers() ? ofListener : done).add(setting.key().toLowerCase(Locale.ROOT));
    }
    // The sources come in order of precedence, so the first value of a key is the one that counts.
    for (PropertySource<?> source : environment.getPropertySources()) {
      if (source instanceof EnumerablePropertySource<?> names) {
        for (String name : names.getPropertyNames()) {
          String key = keyOf(name, source instanceof SystemEnvironmentPropertySource);
          if (key != null && ofListener.contains(key.toLowerCase(Locale.ROOT))) {
            throw new IllegalArgumentException(
                "Property %s is for a server. To reach one, set spillway.broker-url=tcp://HOST:PORT."
                    .formatted(Printable.quote(name)));
          }
          if (key != null && done.add(isQualified(key) ? key : key.toLowerCase(Locale.ROOT))) {
            Object value =
                placeholders.resolvePlaceholders(String.valueOf(source.getProperty(name)));
            PropertyReader.apply(name, String.valueOf(value), text -> factory.set(key, text));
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
            .replaceFirst("^(?i)io[-_.]?manager\\b", "ioManager")
            .replaceFirst("^(?i)old[-_.]?passwords\\b", "oldPasswords")
            .replaceFirst(
                "^(users|oldPasswords|rights|roles|forward|ioManager|destination)\\.?\\[(.*)]",
                "$1.$2");
    if (Stream.of(USERS, OLD_PASSWORDS, RIGHTS, ROLES, FORWARD).anyMatch(key::startsWith)) {
      return key;
    }
    if (key.startsWith(IO_MANAGER)) {
      int last = key.lastIndexOf('.') + 1;
      String general = IO_MANAGER + ".NAME.";
      return key.substring(0, last)
          + standardSpelling(general + key.substring(last)).substring(general.length());
    }
    if (key.startsWith(DESTINATION)) {
      int last = key.lastIndexOf('.') + 1;
      return key.substring(0, last) + standardSpelling(key.substring(last));
    }
    // Platforms make up variables such as SPILLWAY_PORT, which are no mistake.
    return fromEnvironment ? null : standardSpelling(key.replaceFirst("\\[\\d+]$", ""));
  }

  private static boolean isQualified(String key) {
    return Stream.of(USERS, OLD_PASSWORDS, RIGHTS, ROLES, FORWARD, IO_MANAGER, DESTINATION)
        .anyMatch(key::startsWith);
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
