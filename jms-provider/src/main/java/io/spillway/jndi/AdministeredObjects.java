package io.spillway.jndi;

import io.spillway.client.destination.Destinations;
import io.spillway.config.ActiveMqConvention;
import io.spillway.config.BrokerUrl;
import io.spillway.config.NameOptions;
import io.spillway.config.Printable;
import io.spillway.config.Settings;
import io.spillway.config.WrittenText;
import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.message.Address;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import java.util.function.Supplier;
import javax.naming.ConfigurationException;

/** Makes factories and destinations from text. Each error names the key that the text came from. */
final class AdministeredObjects {
  private AdministeredObjects() {}

  /** A factory for the URL, with the given settings over those in the URL. */
  static SpillwayConnectionFactory factory(String key, String url, Settings settings)
      throws ConfigurationException {
    BrokerUrl parsed = url(key, url);
    try {
      // Settings that contradict each other should fail now, not at the first connection.
      parsed.with(settings).checkConsistent();
      SpillwayConnectionFactory factory = new SpillwayConnectionFactory(url);
      settings.asMap().forEach(factory::set);
      return factory;
    } catch (IllegalArgumentException e) {
      throw invalid(key, e);
    }
  }

  static BrokerUrl url(String key, String url) throws ConfigurationException {
    return checked(key, () -> BrokerUrl.parse(url));
  }

  /** Reads the value of an entry, and names the entry if the value is refused. */
  static <T> T checked(String key, Supplier<T> reader) throws ConfigurationException {
    try {
      return reader.get();
    } catch (IllegalArgumentException e) {
      throw invalid(key, e);
    }
  }

  /** Returns a value from a file, unless it has quotes, a comment or the like in it. */
  static String checkWritten(String key, String value) throws ConfigurationException {
    try {
      WrittenText.check(value);
      return value;
    } catch (IllegalArgumentException e) {
      throw invalid(key, e);
    }
  }

  static Queue queue(String key, String name) throws ConfigurationException {
    return (Queue) Destinations.of(Address.queue(destinationName(key, name, true)));
  }

  static Topic topic(String key, String name) throws ConfigurationException {
    return (Topic) Destinations.of(Address.topic(destinationName(key, name, false)));
  }

  private static ConfigurationException invalid(String key, IllegalArgumentException cause) {
    ConfigurationException invalid = invalid(key, String.valueOf(cause.getMessage()));
    invalid.setRootCause(cause);
    return invalid;
  }

  static ConfigurationException invalid(String key, String problem) {
    return new ConfigurationException(
        "JNDI entry " + Printable.quote(key) + " is invalid. " + problem);
  }

  private static String destinationName(String key, String name, boolean isQueue)
      throws ConfigurationException {
    if (!Address.isValidName(name)) {
      throw invalid(
          key, "Expected a destination name of 1 to " + Address.MAX_NAME_LENGTH + " characters.");
    }
    checked(key, () -> NameOptions.resolve(name, isQueue)); // A bad option should fail now.

    ActiveMqConvention.noticeName(name, isQueue);
    return name;
  }
}
