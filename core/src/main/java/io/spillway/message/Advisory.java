package io.spillway.message;

/**
 * The names of advisory topics, and of the properties of their messages. Only the broker sends to
 * these topics. A listener whose clients expect more than properties builds that from them.
 */
public final class Advisory {
  public static final String TOPIC_PREFIX = "ActiveMQ.Advisory.";

  /** The {@code JMSType} of each advisory. */
  public static final String TYPE = "Advisory";

  // ActiveMQ Classic's properties, in its spelling
  public static final String BROKER_ID = "originBrokerId";
  public static final String BROKER_NAME = "originBrokerName";
  public static final String BROKER_URL = "originBrokerURL";
  public static final String CONSUMER_COUNT = "consumerCount";
  public static final String PRODUCER_COUNT = "producerCount";
  public static final String MESSAGE_ID = "orignalMessageId";
  public static final String DESTINATION = "orignalDestination";
  public static final String CONSUMER_ID = "consumerId";
  public static final String PRODUCER_ID = "producerId";

  // What Classic has in a data structure
  public static final String EVENT = "event";
  public static final String CONNECTION_ID = "connectionId";
  public static final String PROTOCOL = "protocol";
  public static final String CLIENT_ADDRESS = "clientAddress";
  public static final String CLIENT_ID = "clientId";
  public static final String USER = "userName";
  public static final String SELECTOR = "selector";
  public static final String SUBSCRIPTION = "subscriptionName";
  public static final String NO_LOCAL = "noLocal";
  public static final String CORRELATION_ID = "originalCorrelationId";
  public static final String MESSAGE_TYPE = "originalType";
  public static final String TIMESTAMP = "originalTimestamp";
  public static final String EXPIRATION = "originalExpiration";
  public static final String PRIORITY = "originalPriority";
  public static final String PERSISTENT = "originalPersistent";
  public static final String PROPERTIES = "originalProperties";

  // The values of EVENT
  public static final String ADDED = "added";
  public static final String REMOVED = "removed";
  public static final String EXPIRED = "expired";
  public static final String DEAD_LETTERED = "deadLettered";

  private Advisory() {}

  /** Tells whether an address is an advisory topic, or a wildcard over nothing else. */
  public static boolean isTopic(Address address) {
    return address.kind() == Address.Kind.TOPIC && address.name().startsWith(TOPIC_PREFIX);
  }
}
