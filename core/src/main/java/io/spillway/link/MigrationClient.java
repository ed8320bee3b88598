package io.spillway.link;

import org.jspecify.annotations.Nullable;

/**
 * What {@code spillway migrate} and the broker agree on. Its messages have been routed once, by the
 * old broker. So on a connection with its kind of client id no forwarding rule applies, and {@code
 * TOPIC::#ID} reaches the subscription whose queue has that id, whatever its selector. Either needs
 * the right {@code manage}, as an operator's move does.
 */
public final class MigrationClient {
  public static final String ID_PREFIX = "spillway-migrate-";

  private static final String SUBSCRIBER_PREFIX = ID_PREFIX + "for:";

  private MigrationClient() {}

  /**
   * Returns the client id with which to create durable subscriptions for another client id, or for
   * none. They belong to no user, as in the old broker, and creating one needs {@code manage}.
   */
  public static String idToSubscribeFor(@Nullable String clientId) {
    return SUBSCRIBER_PREFIX + (clientId == null ? "" : clientId);
  }

  public static boolean subscribesForAnother(@Nullable String clientId) {
    return clientId != null && clientId.startsWith(SUBSCRIBER_PREFIX);
  }

  /** Undoes {@link #idToSubscribeFor}. */
  public static @Nullable String subscriberOf(String clientId) {
    return clientId.equals(SUBSCRIBER_PREFIX)
        ? null
        : clientId.substring(SUBSCRIBER_PREFIX.length());
  }

  /** Returns the name of a topic that leads to one of its subscriptions alone. */
  public static String addressOf(String topic, long queueId) {
    return topic + "::" + nameOf(queueId);
  }

  /** Returns what follows the {@code ::} in such a name. */
  public static String nameOf(long queueId) {
    return "#" + queueId;
  }

  public static boolean hasId(@Nullable String clientId) {
    return clientId != null && clientId.startsWith(ID_PREFIX);
  }
}
