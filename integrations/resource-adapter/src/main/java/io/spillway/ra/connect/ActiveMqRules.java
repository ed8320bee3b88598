package io.spillway.ra.connect;

import jakarta.resource.spi.InvalidPropertyException;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Sorts {@link ActiveMqProperties} into options of the provider's client, and those it refuses. */
final class ActiveMqRules {
  private static final Set<String> REDELIVERY_POLICY =
      Set.of(
          "maximumRedeliveries",
          "initialRedeliveryDelay",
          "maximumRedeliveryDelay",
          "backOffMultiplier",
          "useExponentialBackOff");

  /** The provider knows these by the same names, and honours or refuses each. */
  private static final Set<String> CLIENT_OPTIONS =
      Set.of(
          "trustStore",
          "trustStorePassword",
          "keyStore",
          "keyStorePassword",
          "blockOnAcknowledge",
          "blockOnNonDurableSend",
          "deserializationAllowList",
          "deserializationWhiteList",
          "deserializationDenyList",
          "deserializationBlackList",
          "autoGroup",
          "groupID",
          "preAcknowledge",
          "enable1xPrefixes");

  private static final String GIVE_URL = "Name the broker in 'brokerURL' instead.";
  private static final String USE_CONTAINER =
      "A pooled session is in the container's transaction, or in none. Send inside one.";

  /** What to do instead. A flag among these is taken if it is false. */
  private static final Map<String, String> REFUSED =
      Map.of(
          "connectorClassName", GIVE_URL,
          "connectionParameters", GIVE_URL,
          "discoveryAddress", GIVE_URL,
          "jgroupsFile", GIVE_URL,
          "brokerXmlConfig",
              "Give an embedded broker its settings in 'brokerURL', as vm://NAME?key=value.",
          "useSessionArgs", USE_CONTAINER,
          "allowLocalTransactions", USE_CONTAINER,
          "useInboundSession", USE_CONTAINER);

  private ActiveMqRules() {}

  /** Returns those of some properties that are the client's options, by property name. */
  static Map<String, String> clientOptions(Map<String, String> properties)
      throws InvalidPropertyException {
    Map<String, String> options = new TreeMap<>();
    for (Map.Entry<String, String> property : properties.entrySet()) {
      String name = property.getKey();
      if (REFUSED.containsKey(name) && !property.getValue().equalsIgnoreCase("false")) {
        throw PropertyText.invalid(name, "cannot be honoured. " + REFUSED.get(name));
      }
      if (REDELIVERY_POLICY.contains(name) || CLIENT_OPTIONS.contains(name)) {
        options.put(name, property.getValue());
      }
    }
    return options;
  }

  /** Returns the provider's key for one of those options. */
  static String keyOf(String property) {
    return REDELIVERY_POLICY.contains(property) ? "redeliveryPolicy." + property : property;
  }
}
