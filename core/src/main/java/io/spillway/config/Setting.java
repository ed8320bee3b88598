package io.spillway.config;

import static io.spillway.config.Setting.Scope.BROKER;
import static io.spillway.config.Setting.Scope.CLIENT;
import static io.spillway.config.Setting.Scope.DESTINATION;
import static io.spillway.config.Setting.Scope.LISTENER;
import static io.spillway.config.Setting.Scope.NETWORK;
import static io.spillway.config.Setting.Scope.TLS;
import static io.spillway.config.Units.GB;
import static io.spillway.config.Units.KB;
import static io.spillway.config.Units.MB;

import io.spillway.config.ValueType.Choice;
import io.spillway.config.ValueType.Count;
import io.spillway.config.ValueType.Factor;
import io.spillway.config.ValueType.Flag;
import io.spillway.config.ValueType.Location;
import io.spillway.config.ValueType.Packages;
import io.spillway.config.ValueType.Patterns;
import io.spillway.config.ValueType.QueueName;
import io.spillway.config.ValueType.Secret;
import io.spillway.config.ValueType.Size;
import io.spillway.config.ValueType.Text;
import io.spillway.config.ValueType.Time;
import java.util.List;
import java.util.Objects;

/**
 * The table of settings, for every place where a setting can be given. Each row has the scope, key,
 * type and default, and then the meaning. A default that depends on something else is in words
 * here, and is worked out by the class that reads the setting.
 */
@SuppressWarnings("ImmutableEnumChecker") // Every ValueType is an immutable record.
public enum Setting {
  DATA_DIR(
      BROKER.key("dataDir", new Location("directory"), "spillway-data/NAME"),
      "Where the journal, the index and the spill files are kept."),
  PERSISTENT(
      BROKER.key("persistent", new Flag(), "true"),
      "With false, nothing is kept across restarts; overflow goes to a temporary folder."),
  DELETE_ALL_MESSAGES_ON_STARTUP(
      BROKER.key("deleteAllMessagesOnStartup", new Flag(), "false"),
      "With true, each start deletes all stored messages, subscriptions and prepared transactions."),
  CLOSE_AT_EXIT(
      BROKER.key("closeAtExit", new Flag(), "true"),
      "With false, no shutdown hook closes the broker, so a container can do that in its own order."),
  JMX(
      BROKER.key("jmx", new Flag(), "true"),
      "With false, an embedded broker or a server registers no JMX beans."),
  MEMORY_LIMIT(
      BROKER.key(
          "memoryLimit",
          new Size(1, Long.MAX_VALUE, false),
          "a quarter of the heap, at most 256MB"),
      "One budget for the messages that all queues and open transactions hold in memory."),
  ACK_SYNC(
      BROKER.key(
          "ackSync",
          new Choice(List.of(AckSync.values()), "explicit, always or never"),
          "explicit"),
      "Which acknowledgements wait until they are on disk."),
  DISK_FLOOR(
      BROKER.key("diskFloor", new Size(0, Long.MAX_VALUE, false), "128MB"),
      "Sends wait while the volume has less than this free."),
  SEND_TIMEOUT(
      BROKER.key("sendTimeout", new Time(0, false), "10s"),
      "How long a send or a commit waits for room before it fails."),
  MAX_MESSAGE_SIZE(
      BROKER.key("maxMessageSize", new Size(1, GB, false), "an eighth of the heap, at most 100MB"),
      "The largest message, with its headers and properties."),
  JOURNAL_FILE_SIZE(
      BROKER.key("journalFileSize", new Size(64 * KB, GB, false), "32MB"),
      "The size of one journal segment."),
  SPILL_FILE_SIZE(
      BROKER.key("spillFileSize", new Size(64 * KB, GB, false), "16MB"),
      "The size at which a spill file of non-persistent messages rolls over."),
  LARGE_TRANSACTION_MESSAGES(
      BROKER.key("largeTransactionMessages", new Count(1, Integer.MAX_VALUE, false), "10000"),
      "The number of messages at which an open transaction moves to disk."),
  LARGE_TRANSACTION_SIZE(
      BROKER.key("largeTransactionSize", new Size(1, 64 * MB, false), "4MB"),
      "The size at which an open transaction moves to disk."),
  // JTA counts seconds where JMS counts milliseconds, so a bare number would be a guess.
  TRANSACTION_TIMEOUT(
      BROKER.key("transactionTimeout", new Time(1, true), "5m"),
      "How long an XA branch may stay unprepared before it is rolled back."),
  DUPLICATE_ID_WINDOW(
      BROKER.key("duplicateIdWindow", new Count(0, Integer.MAX_VALUE, false), "20000"),
      "How many recent duplicate ids are remembered for each destination."),
  MAX_DESTINATIONS(
      BROKER.key(
          "maxDestinations",
          new Count(1, Integer.MAX_VALUE, false),
          "one for each 8KB of heap, at most 100000"),
      "The most destinations that can exist at once."),
  USERS(
      BROKER.key("users.NAME", new Secret(true), "no users"),
      "The password of the user NAME, or its hash. Give one such key for each user."),
  MAY_SEND(
      BROKER.key(
          "rights.NAME.send", new Patterns(Rights.Right.SEND), "all, if no key gives any right"),
      "Where the user NAME, or with * everybody, may send."),
  MAY_CONSUME(
      BROKER.key(
          "rights.NAME.consume",
          new Patterns(Rights.Right.CONSUME),
          "all, if no key gives any right"),
      "What that user may consume and browse."),
  MAY_MANAGE(
      BROKER.key(
          "rights.NAME.manage",
          new Patterns(Rights.Right.MANAGE),
          "all, if no key gives any right"),
      "What that user may administer."),
  ALLOW_ANONYMOUS(
      BROKER.key("allowAnonymous", new Flag(), "true if there are no users"),
      "Whether a connection needs no user name."),

  HIGH_WATERMARK(
      DESTINATION.key("highWatermark", new Count(1, Integer.MAX_VALUE, false), "20000"),
      "With this many messages of a queue in memory, further ones stay on disk only."),
  LOW_WATERMARK(
      DESTINATION.key(
          "lowWatermark", new Count(0, Integer.MAX_VALUE, false), "a tenth of highWatermark"),
      "With this few messages of a queue left in memory, spilled ones are read back."),
  MAX_MESSAGES(
      DESTINATION.key("maxMessages", new Count(1, Long.MAX_VALUE, true), "unlimited"),
      "The most messages in a queue, in memory and on disk together."),
  MAX_BYTES(
      DESTINATION.key("maxBytes", new Size(1, Long.MAX_VALUE, true), "unlimited"),
      "The most bytes of messages in a queue, in memory and on disk together."),
  WHEN_FULL(
      DESTINATION.key(
          "whenFull", new Choice(List.of(WhenFull.values()), "wait, fail or dropOldest"), "wait"),
      "What a send does when a queue is at maxMessages or maxBytes."),
  MAX_DELIVERIES(
      DESTINATION.key("maxDeliveries", new Count(1, Integer.MAX_VALUE, true), "10"),
      "How often a message is delivered before it goes to the dead-letter queue."),
  REDELIVERY_DELAY(
      DESTINATION.key("redeliveryDelay", new Time(0, false), "0"),
      "The pause before the first redelivery."),
  REDELIVERY_MULTIPLIER(
      DESTINATION.key("redeliveryMultiplier", new Factor(1, 1000), "1"),
      "Each further pause is this many times the one before."),
  MAX_REDELIVERY_DELAY(
      DESTINATION.key("maxRedeliveryDelay", new Time(0, false), "1h"),
      "The longest pause before a redelivery. It is never less than redeliveryDelay."),
  DEAD_LETTER_QUEUE(
      DESTINATION.key("deadLetterQueue", new QueueName(false), "DLQ"),
      "Where a message goes after maxDeliveries."),
  EXPIRY_QUEUE(
      DESTINATION.key("expiryQueue", new QueueName(true), "ExpiryQueue"),
      "Where a persistent message goes when it expires. With none, it is discarded."),
  EXCLUSIVE(
      DESTINATION.key("exclusive", new Flag(), "false"),
      "Whether one consumer gets all of a queue's messages while the others stand by."),

  CLIENT_ID(CLIENT.key("clientId", new Text(), "none"), "The client id of each connection."),
  USER(CLIENT.key("user", new Text(), "none"), "The user for connections that name none."),
  PASSWORD(CLIENT.key("password", new Secret(false), "none"), "That user's password."),
  TRUSTED_PACKAGES(
      CLIENT.key("trustedPackages", new Packages(), "none"),
      "Packages whose classes an ObjectMessage may hold, beyond the built-in safe ones."),
  TRUST_ALL_PACKAGES(
      CLIENT.key("trustAllPackages", new Flag(), "false"),
      "Whether an ObjectMessage may hold any class."),
  CREATE(
      CLIENT.key("create", new Flag(), "true"),
      "With false, the factory only joins an embedded broker that is running."),
  WAIT_FOR_START(
      CLIENT.key("waitForStart", new Time(0, false), "0"),
      "How long the factory waits for another to start the embedded broker, before create applies."),
  SHUTDOWN_GRACE(
      CLIENT.key("shutdownGrace", new Time(0, false), "0"),
      "At JVM exit, how long an embedded broker waits for this factory to be closed."),
  CONNECT_TIMEOUT(
      NETWORK.key("connectTimeout", new Time(1, false), "10s"),
      "How long one attempt to connect and log in may take."),
  LOCAL_ADDRESS(
      NETWORK.key("localAddress", new Text(), "none"), "The local address to connect from."),
  LOCAL_PORT(
      NETWORK.key("localPort", new Count(0, 65_535, false), "0"),
      "The local port to connect from; 0 for any free one."),
  PREFETCH(
      NETWORK.key("prefetch", new Count(0, 65_536, false), "1000"),
      "The most messages that a fast consumer fetches ahead."),
  ALWAYS_SYNC_SEND(
      NETWORK.key("alwaysSyncSend", new Flag(), "false"),
      "Whether every send waits for the broker's answer, even if non-persistent or in a transaction."),
  MAX_RECONNECT_ATTEMPTS(
      NETWORK.key("maxReconnectAttempts", new Count(0, Long.MAX_VALUE, true), "unlimited"),
      "How many rounds of a failover list may fail before the connection is broken for good."),
  STARTUP_MAX_RECONNECT_ATTEMPTS(
      NETWORK.key(
          "startupMaxReconnectAttempts",
          new Count(0, Long.MAX_VALUE, true),
          "maxReconnectAttempts, or 1 with no failover"),
      "How many rounds a new connection may take to find a broker."),
  INITIAL_RECONNECT_DELAY(
      NETWORK.key("initialReconnectDelay", new Time(1, false), "10ms"),
      "The pause after the first failed round."),
  RECONNECT_MULTIPLIER(
      NETWORK.key("reconnectMultiplier", new Factor(1, 1000), "2"),
      "Each further pause is this many times the one before."),
  MAX_RECONNECT_DELAY(
      NETWORK.key(
          "maxReconnectDelay", new Time(1, false), "2s, or 30s if the attempts are limited"),
      "The longest such pause. It is never less than the first."),
  FAILOVER_TIMEOUT(
      NETWORK.key("failoverTimeout", new Time(1, false), "1m"),
      "How long a call waits for a broker of a failover list before it fails."),
  RANDOMIZE(
      NETWORK.key("randomize", new Flag(), "false"),
      "Whether a failover list is tried in random order."),
  USE_TLS(
      NETWORK.key("useTls", new Flag(), "false"),
      "With true, tcp:// in the URL stands for ssl://."),
  VERIFY_HOST_NAME(
      NETWORK.key("verifyHostName", new Flag(), "true"),
      "Whether the broker's certificate must name the host in the URL."),
  KEY_STORE(
      TLS.key("keyStore", new Location("file"), "none"),
      "This end's key and certificate. A listener that has one speaks only TLS."),
  KEY_STORE_PASSWORD(
      TLS.key("keyStorePassword", new Secret(false), "none"),
      "The password of that file and its key."),
  TRUST_STORE(
      TLS.key("trustStore", new Location("file"), "the JDK's"),
      "The certificates that this end trusts."),
  TRUST_STORE_PASSWORD(
      TLS.key("trustStorePassword", new Secret(false), "none"), "The password of that file."),
  HOST(LISTENER.key("host", new Text(), "127.0.0.1"), "The address to listen on; 0.0.0.0 for all."),
  PORT(
      LISTENER.key("port", new Count(0, 65_535, false), "61616"),
      "The port for JMS clients; 0 for any free one."),
  HTTP_PORT(
      LISTENER.key("httpPort", new Count(0, 65_535, false), "0"),
      "The port for the console, the HTTP API and metrics; 0 for no HTTP."),
  HTTP_HOST_NAMES(
      LISTENER.key("httpHostNames", new ValueType.HostNames(), "none"),
      "Names by which HTTP clients may call this server, besides localhost and its address."),
  ALLOW_INSECURE(
      LISTENER.key("allowInsecure", new Flag(), "false"),
      "Whether to listen beyond loopback although clients need not authenticate."),
  CLIENT_CERTIFICATES(
      LISTENER.key(
          "clientCertificates",
          new Choice(
              List.of(ListenerSettings.ClientCertificates.values()), "off, optional or required"),
          "off"),
      "Whether TLS clients are asked for a certificate."),
  MAX_CONNECTIONS(
      LISTENER.key(
          "maxConnections",
          new Count(1, Integer.MAX_VALUE, false),
          "one for each 32KB of heap, at most 10000"),
      "The most open connections."),
  MAX_SESSIONS(
      LISTENER.key("maxSessions", new Count(1, Integer.MAX_VALUE, false), "100000"),
      "The most sessions and consumers, over all connections. They must also fit in an eighth of the heap."),
  NETWORK_MEMORY(
      LISTENER.key("networkMemory", new Size(MB, Long.MAX_VALUE, false), "a quarter of the heap"),
      "One budget for the bytes in flight over all connections."),
  HEARTBEAT_TIMEOUT(
      LISTENER.key("heartbeatTimeout", new Time(100, false), "30s"),
      "After this much silence, either end takes the other for dead."),
  LOGIN_TIMEOUT(
      LISTENER.key("loginTimeout", new Time(100, false), "10s"),
      "How long a connection has to send its login, or its next HTTP request.");

  /** What a setting applies to. */
  public enum Scope {
    BROKER,
    /** Every destination, or as {@code destination.PATTERN.KEY} those that match a pattern. */
    DESTINATION,
    /** The connections of one factory. */
    CLIENT,
    /** How one factory reaches a remote broker. */
    NETWORK,
    /** Either end of a TLS link. */
    TLS,
    /** A broker's network listener. */
    LISTENER;

    /** Tells whether it is something that a broker runs with, however it is reached. */
    public boolean isBrokers() {
      return this == BROKER || this == DESTINATION;
    }

    private Key key(String name, ValueType type, String defaultText) {
      return new Key(name, this, type, defaultText);
    }
  }

  private record Key(String name, Scope scope, ValueType type, String defaultText) {}

  private final Key key;
  private final String meaning;

  Setting(Key key, String meaning) {
    this.key = key;
    this.meaning = meaning;
  }

  public String key() {
    return key.name();
  }

  public Scope scope() {
    return key.scope();
  }

  /** The type and range of the value, in words. */
  public String expected() {
    return type().expected();
  }

  public String defaultText() {
    return key.defaultText();
  }

  public String meaning() {
    return meaning;
  }

  /** Whether the value must stay out of errors and logs. */
  public boolean isSecret() {
    return type() instanceof Secret;
  }

  /** Tells whether its key names a user. */
  boolean isPerUser() {
    return key().contains("NAME");
  }

  /** Tells whether each member of a failover list can have a value of its own. */
  boolean isPerEndpoint() {
    return switch (this) {
      case CONNECT_TIMEOUT, LOCAL_ADDRESS, LOCAL_PORT, USE_TLS, VERIFY_HOST_NAME -> true;
      default -> scope() == TLS;
    };
  }

  ValueType type() {
    return key.type();
  }

  /** The default of a setting whose default is a constant. */
  Object constantDefault() {
    return Objects.requireNonNull(type().parse(defaultText()), key());
  }
}
