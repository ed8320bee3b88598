package io.spillway.jndi;

import io.spillway.config.Printable;
import io.spillway.config.Secrets;
import io.spillway.config.Settings;
import io.spillway.config.Spelling;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javax.naming.ConfigurationException;
import javax.naming.Context;

/**
 * Classifies the keys of an environment. Frameworks add their own keys, so an unknown key is
 * allowed, unless it looks like a misspelling of one of ours.
 */
final class JndiKeys {
  static final String FACTORY = "connectionFactory.";
  static final String QUEUE = "queue.";
  static final String TOPIC = "topic.";
  static final String BROKER_URL = "brokerURL";
  static final String FACTORY_NAMES = "connectionFactoryNames";
  static final String FOR_ONE_FACTORY = "connection.";

  private static final List<String> WHOLE_KEYS =
      List.of(
          Context.PROVIDER_URL,
          Context.SECURITY_PRINCIPAL,
          Context.SECURITY_CREDENTIALS,
          BROKER_URL,
          FACTORY_NAMES);
  private static final List<String> PREFIXES = List.of(FACTORY, QUEUE, TOPIC, FOR_ONE_FACTORY);

  private JndiKeys() {}

  static boolean namesAnObject(String key) {
    return key.startsWith(FACTORY) || key.startsWith(QUEUE) || key.startsWith(TOPIC);
  }

  /** Tells whether a key has a meaning here, as a setting or otherwise. */
  static boolean isOurs(String key) {
    if (key.startsWith(FOR_ONE_FACTORY)) {
      for (int dot = key.indexOf('.', FOR_ONE_FACTORY.length());
          dot > 0;
          dot = key.indexOf('.', dot + 1)) {
        String property = key.substring(dot + 1);
        if (isUrl(property) || Settings.isKey(property)) {
          return true;
        }
      }
    }
    return WHOLE_KEYS.contains(key) || namesAnObject(key) || Settings.isKey(key);
  }

  static boolean isUrl(String key) {
    return key.equals(BROKER_URL) || key.equals(Context.PROVIDER_URL);
  }

  /**
   * Refuses an unknown key that looks like a misspelling of one of ours.
   *
   * @param entry the whole key, of which {@code key} may be the end
   */
  static void refuseNearMiss(String entry, String key) throws ConfigurationException {
    Optional<String> meant = meantKey(key);
    if (meant.isPresent()) {
      throw unknown(entry, "The nearest known key is " + Printable.quote(meant.get()) + ".");
    }
    if (Spelling.resemblesSetting(key)) {
      try {
        Settings.none().with(key, "");
      } catch (IllegalArgumentException e) {
        throw unknown(entry, String.valueOf(e.getMessage()));
      }
    }
  }

  private static Optional<String> meantKey(String key) {
    // Frameworks use this for the name that they look up. If ours was meant, the look-up fails.
    if (key.equals("connectionFactoryName")) {
      return Optional.empty();
    }
    if (Spelling.isNear("java.naming." + key, Context.PROVIDER_URL)) {
      return Optional.of(Context.PROVIDER_URL);
    }
    int dot = key.indexOf('.');
    Stream<String> prefixes = dot > 0 ? PREFIXES.stream() : Stream.empty();
    return Spelling.nearest(key, WHOLE_KEYS.stream())
        .or(
            () ->
                Spelling.nearest(key.substring(0, dot + 1), prefixes)
                    .filter(
                        prefix ->
                            !prefix.equals(FOR_ONE_FACTORY)
                                || isOurs(prefix + key.substring(dot + 1)))
                    .map(prefix -> prefix + "NAME"));
  }

  static ConfigurationException unknown(String entry, String advice) {
    return new ConfigurationException(
        "JNDI entry " + Secrets.quoteKey(entry) + " is unknown. " + advice);
  }
}
