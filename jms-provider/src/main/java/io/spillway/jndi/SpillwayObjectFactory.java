package io.spillway.jndi;

import io.spillway.client.destination.SpillwayQueue;
import io.spillway.client.destination.SpillwayTopic;
import io.spillway.config.BrokerUrl;
import io.spillway.config.Printable;
import io.spillway.config.Settings;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import java.net.URL;
import java.util.Collections;
import java.util.Hashtable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.naming.ConfigurationException;
import javax.naming.Context;
import javax.naming.Name;
import javax.naming.NamingException;
import javax.naming.RefAddr;
import javax.naming.Reference;
import javax.naming.spi.ObjectFactory;
import org.jspecify.annotations.Nullable;

/**
 * Builds a connection factory or a destination from a {@link Reference}: one that the object gave
 * of itself, or one that a container made, as Tomcat does from a {@code <Resource>}.
 *
 * <p>A factory has the address {@code brokerURL}, and one for each setting. A destination has
 * {@code name} or, since Tomcat keeps that word for the JNDI name, {@code destinationName}, or
 * ActiveMQ's {@code physicalName} or {@code address}.
 */
@SuppressWarnings("exports") // Users need no JSpecify module to compile against @Nullable.
public final class SpillwayObjectFactory implements ObjectFactory {
  private static final String URL = "brokerURL";
  private static final List<String> NAMES =
      List.of("destinationName", "physicalName", "address", "name");

  // Whoever names one of these classes will cast to it.
  private static final String QUEUE_BEAN = io.spillway.jms.SpillwayQueue.class.getName();
  private static final String TOPIC_BEAN = io.spillway.jms.SpillwayTopic.class.getName();

  // A <Resource> written for ActiveMQ names its classes, which need not be on the class path.
  private static final String CLASSIC = "org.apache.activemq.";
  private static final String ARTEMIS = "org.apache.activemq.artemis.jms.client.";

  /** Addresses in which a container keeps its own notes. */
  private static final Set<String> CONTAINER_ADDRESSES =
      Set.of(
          "auth",
          "closeMethod",
          "description",
          "factory",
          "forceString",
          "lookupName",
          "mappedName",
          "scope",
          "singleton",
          "type");

  private static final Set<String> FACTORY_TYPES =
      Set.of(
          SpillwayConnectionFactory.class.getName(),
          "jakarta.jms.ConnectionFactory",
          "jakarta.jms.QueueConnectionFactory",
          "jakarta.jms.TopicConnectionFactory",
          "jakarta.jms.XAConnectionFactory",
          "jakarta.jms.XAQueueConnectionFactory",
          "jakarta.jms.XATopicConnectionFactory",
          CLASSIC + "ActiveMQConnectionFactory",
          CLASSIC + "ActiveMQSslConnectionFactory",
          CLASSIC + "ActiveMQXAConnectionFactory",
          CLASSIC + "ActiveMQXASslConnectionFactory",
          ARTEMIS + "ActiveMQConnectionFactory",
          ARTEMIS + "ActiveMQJMSConnectionFactory",
          ARTEMIS + "ActiveMQQueueConnectionFactory",
          ARTEMIS + "ActiveMQTopicConnectionFactory",
          ARTEMIS + "ActiveMQXAConnectionFactory",
          ARTEMIS + "ActiveMQXAQueueConnectionFactory",
          ARTEMIS + "ActiveMQXATopicConnectionFactory");
  private static final Set<String> QUEUE_TYPES =
      Set.of(
          SpillwayQueue.class.getName(),
          QUEUE_BEAN,
          "jakarta.jms.Queue",
          CLASSIC + "command.ActiveMQQueue",
          ARTEMIS + "ActiveMQQueue");
  private static final Set<String> TOPIC_TYPES =
      Set.of(
          SpillwayTopic.class.getName(),
          TOPIC_BEAN,
          "jakarta.jms.Topic",
          CLASSIC + "command.ActiveMQTopic",
          ARTEMIS + "ActiveMQTopic");

  public SpillwayObjectFactory() {}

  /**
   * Returns the object, or null if the reference is to something else, so that JNDI can try other
   * factories.
   *
   * @throws ConfigurationException naming an address that is missing, unknown or invalid
   */
  @Override
  public @Nullable Object getObjectInstance(
      @Nullable Object object,
      @Nullable Name name,
      @Nullable Context context,
      @Nullable Hashtable<?, ?> environment)
      throws NamingException {
    if (!(object instanceof Reference reference)) {
      return null;
    }
    String type = String.valueOf(reference.getClassName());
    boolean namesThisFactory = getClass().getName().equals(reference.getFactoryClassName());
    if (type.startsWith(CLASSIC) && !namesThisFactory) {
      return null;
    }
    if (FACTORY_TYPES.contains(type)) {
      return factory(addressesOf(reference));
    }
    if (QUEUE_TYPES.contains(type)) {
      Map.Entry<String, String> address = nameAmong(addressesOf(reference));
      Queue queue = AdministeredObjects.queue(address.getKey(), address.getValue());
      return type.equals(QUEUE_BEAN)
          ? new io.spillway.jms.SpillwayQueue(address.getValue())
          : queue;
    }
    if (TOPIC_TYPES.contains(type)) {
      Map.Entry<String, String> address = nameAmong(addressesOf(reference));
      Topic topic = AdministeredObjects.topic(address.getKey(), address.getValue());
      return type.equals(TOPIC_BEAN)
          ? new io.spillway.jms.SpillwayTopic(address.getValue())
          : topic;
    }
    if (namesThisFactory) {
      throw new ConfigurationException(
          "Spillway cannot make a %s. Use jakarta.jms.ConnectionFactory, jakarta.jms.Queue or jakarta.jms.Topic."
              .formatted(Printable.quote(type)));
    }
    return null;
  }

  private static Object factory(Map<String, String> addresses) throws ConfigurationException {
    String url = addresses.remove(URL);
    Settings settings = Settings.none();
    for (Map.Entry<String, String> address : addresses.entrySet()) {
      String key = address.getKey();
      if (Settings.isKey(key)) {
        Settings earlier = settings;
        settings = AdministeredObjects.checked(key, () -> earlier.with(key, address.getValue()));
      } else if (url == null) {
        throw JndiKeys.unknown(
            key, "It may be meant to name the broker, since there is no " + URL + ".");
      } else {
        JndiKeys.refuseNearMiss(key, key);
      }
    }
    return AdministeredObjects.factory(URL, url == null ? BrokerUrl.byDefault() : url, settings);
  }

  private static Map.Entry<String, String> nameAmong(Map<String, String> addresses)
      throws ConfigurationException {
    for (String key : addresses.keySet()) {
      if (!NAMES.contains(key)) {
        throw AdministeredObjects.invalid(key, "A destination takes only its destinationName.");
      }
    }
    for (String key : NAMES) {
      String name = addresses.get(key);
      if (name != null) {
        return Map.entry(key, name);
      }
    }
    throw new ConfigurationException(
        "The reference to a destination has no name. Give it as destinationName.");
  }

  private static Map<String, String> addressesOf(Reference reference) {
    Map<String, String> addresses = new LinkedHashMap<>();
    for (RefAddr address : Collections.list(reference.getAll())) {
      if (address.getContent() != null && !CONTAINER_ADDRESSES.contains(address.getType())) {
        addresses.put(address.getType(), address.getContent().toString());
      }
    }
    return addresses;
  }
}
