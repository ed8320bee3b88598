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
 * The table of settings, for every place that a setting can be given. A default that depends on
 * something else is in words here, and is worked out by the class that reads the setting.
 */
@SuppressWarnings("ImmutableEnumChecker") // Every ValueType is an immutable record.
public enum Setting {
  DATA_DIR(
      "dataDir",
      BROKER,
      new Location("directory"),
      "spillway-data/NAME",
      "Where the journal, the index and the spill files are kept."),
  PERSISTENT(
      "persistent",
      BROKER,
      new Flag(),
      "true",
      "With false, nothing is kept across restarts; overflow goes to a temporary folder."),
  DELETE_ALL_MESSAGES_ON_STARTUP(
      "deleteAllMessagesOnStartup",
      BROKER,
      new Flag(),
      "false",
      "With true, each start deletes all stored messages, subscriptions and prepared transactions."),
  CLOSE_AT_EXIT(
      "closeAtExit",
      BROKER,
      new Flag(),
      "true",
      "With false, no shutdown hook closes the broker, so a container can do that in its own order."),
  JMX(
      "jmx",
      BROKER,
      new Flag(),
      "true",
      "With false, an embedded broker or a server registers no JMX beans."),
  MEMORY_LIMIT(
      "memoryLimit",
      BROKER,
      new Size(1, Long.MAX_VALUE, false),
      "a quarter of the heap, at most 256MB",
      "One budget for the messages that all queues and open transactions hold in memory."),
  ACK_SYNC(
      "ackSync",
      BROKER,
      new Choice(List.of(AckSync.values()), "explicit, always or never"),
      "explicit",
      "Which acknowledgements wait until they are on disk."),
  DISK_FLOOR(
      "diskFloor",
      BROKER,
      new Size(0, Long.MAX_VALUE, false),
      "128MB",
      "Sends wait while the volume has less than this free."),
  SEND_TIMEOUT(
      "sendTimeout",
      BROKER,
      new Time(0, false),
      "10s",
      "How long a send or a commit waits for room before it fails."),
  MAX_MESSAGE_SIZE(
      "maxMessageSize",
      BROKER,
      new Size(1, GB, false),
      "an eighth of the heap, at most 100MB",
      "The largest message, with its headers and properties."),
  JOURNAL_FILE_SIZE(
      "journalFileSize",
      BROKER,
      new Size(64 * KB, GB, false),
      "32MB",
      "The size of one journal segment."),
  SPILL_FILE_SIZE(
      "spillFileSize",
      BROKER,
      new Size(64 * KB, GB, false),
      "16MB",
      "The size at which a spill file of non-persistent messages rolls over."),
  LARGE_TRANSACTION_MESSAGES(
      "largeTransactionMessages",
      BROKER,
      new Count(1, Integer.MAX_VALUE, false),
      "10000",
      "The number of messages at which an open transaction moves to disk."),
  LARGE_TRANSACTION_SIZE(
      "largeTransactionSize",
      BROKER,
      new Size(1, 64 * MB, false),
      "4MB",
      "The size at which an open transaction moves to disk."),
  // JTA counts seconds where JMS counts milliseconds, so a bare number would be a guess.
  TRANSACTION_TIMEOUT(
      "transactionTimeout",
      BROKER,
      new Time(1, true),
      "5m",
      "How long an XA branch may stay unprepared before it is rolled back."),
  DUPLICATE_ID_WINDOW(
      "duplicateIdWindow",
      BROKER,
      new Count(0, Integer.MAX_VALUE, false),
      "20000",
      "How many recent duplicate ids are remembered for each destination."),
  MAX_DESTINATIONS(
      "maxDestinations",
      BROKER,
      new Count(1, Integer.MAX_VALUE, false),
      "one for each 8KB of heap, at most 100000",
      "The most destinations that can exist at once."),
  USERS(
      "users.NAME",
      BROKER,
      new Secret(true),
      "no users",
      "The password of the user NAME, or its hash. Give one such key for each user."),
  MAY_SEND(
      "rights.NAME.send",
      BROKER,
      new Patterns(Rights.Right.SEND),
      "all, if no key gives any right",
      "Where the user NAME, or with * everybody, may send."),
  MAY_CONSUME(
      "rights.NAME.consume",
      BROKER,
      new Patterns(Rights.Right.CONSUME),
      "all, if no key gives any right",
      "What that user may consume and browse."),
  MAY_MANAGE(
      "rights.NAME.manage",
      BROKER,
      new Patterns(Rights.Right.MANAGE),
      "all, if no key gives any right",
      "What that user may administer."),
  ALLOW_ANONYMOUS(
      "allowAnonymous",
      BROKER,
      new Flag(),
      "true if there are no users",
      "Whether a connection needs no user name."),

  HIGH_WATERMARK(
      "highWatermark",
      DESTINATION,
      new Count(1, Integer.MAX_VALUE, false),
      "20000",
      "With this many messages of a queue in memory, further ones stay on disk only."),
  LOW_WATERMARK(
      "lowWatermark",
      DESTINATION,
      new Count(0, Integer.MAX_VALUE, false),
      "a tenth of highWatermark",
      "With this few messages of a queue left in memory, spilled ones are read back."),
  MAX_MESSAGES(
      "maxMessages",
      DESTINATION,
      new Count(1, Long.MAX_VALUE, true),
      "unlimited",
      "The most messages in a queue, in memory and on disk together."),
  MAX_BYTES(
      "maxBytes",
      DESTINATION,
      new Size(1, Long.MAX_VALUE, true),
      "unlimited",
      "The most bytes of messages in a queue, in memory and on disk together."),
  WHEN_FULL(
      "whenFull",
      DESTINATION,
      new Choice(List.of(WhenFull.values()), "wait, fail or dropOldest"),
      "wait",
      "What a send does when a queue is at maxMessages or maxBytes."),
  MAX_DELIVERIES(
      "maxDeliveries",
      DESTINATION,
      new Count(1, Integer.MAX_VALUE, true),
      "10",
      "How often a message is delivered before it goes to the dead-letter queue."),
  REDELIVERY_DELAY(
      "redeliveryDelay",
      DESTINATION,
      new Time(0, false),
      "0",
      "The pause before the first redelivery."),
  REDELIVERY_MULTIPLIER(
      "redeliveryMultiplier",
      DESTINATION,
      new Factor(1, 1000),
      "1",
      "Each further pause is this many times the one before."),
  MAX_REDELIVERY_DELAY(
      "maxRedeliveryDelay",
      DESTINATION,
      new Time(0, false),
      "1h",
      "The longest pause before a redelivery. It is never less than redeliveryDelay."),
  DEAD_LETTER_QUEUE(
      "deadLetterQueue",
      DESTINATION,
      new QueueName(false),
      "DLQ",
      "Where a message goes after maxDeliveries."),
  EXPIRY_QUEUE(
      "expiryQueue",
      DESTINATION,
      new QueueName(true),
      "ExpiryQueue",
      "Where a persistent message goes when it expires. With none, it is discarded."),
  EXCLUSIVE(
      "exclusive",
      DESTINATION,
      new Flag(),
      "false",
      "Whether one consumer gets all of a queue's messages while the others stand by."),

  CLIENT_ID("clientId", CLIENT, new Text(), "none", "The client id of each connection."),
  USER("user", CLIENT, new Text(), "none", "The user for connections that name none."),
  PASSWORD("password", CLIENT, new Secret(false), "none", "That user's password."),
  TRUSTED_PACKAGES(
      "trustedPackages",
      CLIENT,
      new Packages(),
      "none",
      "Packages whose classes an ObjectMessage may hold, beyond the built-in safe ones."),
  TRUST_ALL_PACKAGES(
      "trustAllPackages",
      CLIENT,
      new Flag(),
      "false",
      "Whether an ObjectMessage may hold any class."),
  CREATE(
      "create",
      CLIENT,
      new Flag(),
      "true",
      "With false, the factory only joins an embedded broker that is running."),
  WAIT_FOR_START(
      "waitForStart",
      CLIENT,
      new Time(0, false),
      "0",
      "How long the factory waits for another to start the embedded broker, before create applies."),
  SHUTDOWN_GRACE(
      "shutdownGrace",
      CLIENT,
      new Time(0, false),
      "0",
      "At JVM exit, how long an embedded broker waits for this factory to be closed."),
  CONNECT_TIMEOUT(
      "connectTimeout",
      NETWORK,
      new Time(1, false),
      "10s",
      "How long one attempt to connect and log in may take."),
  LOCAL_ADDRESS("localAddress", NETWORK, new Text(), "none", "The local address to connect from."),
  LOCAL_PORT(
      "localPort",
      NETWORK,
      new Count(0, 65_535, false),
      "0",
      "The local port to connect from; 0 for any free one."),
  PREFETCH(
      "prefetch",
      NETWORK,
      new Count(0, 65_536, false),
      "1000",
      "The most messages that a fast consumer fetches ahead."),
  ALWAYS_SYNC_SEND(
      "alwaysSyncSend",
      NETWORK,
      new Flag(),
      "false",
      "Whether every send waits for the broker's answer, even if non-persistent or in a transaction."),
  MAX_RECONNECT_ATTEMPTS(
      "maxReconnectAttempts",
      NETWORK,
      new Count(0, Long.MAX_VALUE, true),
      "unlimited",
      "How many rounds of a failover list may fail before the connection is broken for good."),
  STARTUP_MAX_RECONNECT_ATTEMPTS(
      "startupMaxReconnectAttempts",
      NETWORK,
      new Count(0, Long.MAX_VALUE, true),
      "maxReconnectAttempts, or 1 with no failover",
      "How many rounds a new connection may take to find a broker."),
  INITIAL_RECONNECT_DELAY(
      "initialReconnectDelay",
      NETWORK,
      new Time(1, false),
      "10ms",
      "The pause after the first failed round."),
  RECONNECT_MULTIPLIER(
      "reconnectMultiplier",
      NETWORK,
      new Factor(1, 1000),
      "2",
      "Each further pause is this many times the one before."),
  MAX_RECONNECT_DELAY(
      "maxReconnectDelay",
      NETWORK,
      new Time(1, false),
      "2s, or 30s if the attempts are limited",
      "The longest such pause. It is never less than the first."),
  FAILOVER_TIMEOUT(
      "failoverTimeout",
      NETWORK,
      new Time(1, false),
      "1m",
      "How long a call waits for a broker of a failover list before it fails."),
  RANDOMIZE(
      "randomize",
      NETWORK,
      new Flag(),
      "false",
      "Whether a failover list is tried in random order."),
  USE_TLS(
      "useTls", NETWORK, new Flag(), "false", "With true, tcp:// in the URL stands for ssl://."),
  VERIFY_HOST_NAME(
      "verifyHostName",
      NETWORK,
      new Flag(),
      "true",
      "Whether the broker's certificate must name the host in the URL."),
  KEY_STORE(
      "keyStore",
      TLS,
      new Location("file"),
      "none",
      "This end's key and certificate. A listener that has one speaks only TLS."),
  KEY_STORE_PASSWORD(
      "keyStorePassword", TLS, new Secret(false), "none", "The password of that file and its key."),
  TRUST_STORE(
      "trustStore",
      TLS,
      new Location("file"),
      "the JDK's",
      "The certificates that this end trusts."),
  TRUST_STORE_PASSWORD(
      "trustStorePassword", TLS, new Secret(false), "none", "The password of that file."),
  HOST("host", LISTENER, new Text(), "127.0.0.1", "The address to listen on; 0.0.0.0 for all."),
  PORT(
      "port",
      LISTENER,
      new Count(0, 65_535, false),
      "61616",
      "The port for JMS clients; 0 for any free one."),
  HTTP_PORT(
      "httpPort",
      LISTENER,
      new Count(0, 65_535, false),
      "0",
      "The port for the console, the HTTP API and metrics; 0 for no HTTP."),
  HTTP_HOST_NAMES(
      "httpHostNames",
      LISTENER,
      new ValueType.HostNames(),
      "none",
      "Names by which HTTP clients may call this server, besides localhost and its address."),
  ALLOW_INSECURE(
      "allowInsecure",
      LISTENER,
      new Flag(),
      "false",
      "Whether to listen beyond loopback although clients need not authenticate."),
  CLIENT_CERTIFICATES(
      "clientCertificates",
      LISTENER,
      new Choice(
          List.of(ListenerSettings.ClientCertificates.values()), "off, optional or required"),
      "off",
      "Whether TLS clients are asked for a certificate."),
  MAX_CONNECTIONS(
      "maxConnections",
      LISTENER,
      new Count(1, Integer.MAX_VALUE, false),
      "one for each 32KB of heap, at most 10000",
      "The most open connections."),
  MAX_SESSIONS(
      "maxSessions",
      LISTENER,
      new Count(1, Integer.MAX_VALUE, false),
      "100000",
      "The most sessions and consumers, over all connections. They must also fit in an eighth of the heap."),
  NETWORK_MEMORY(
      "networkMemory",
      LISTENER,
      new Size(MB, Long.MAX_VALUE, false),
      "a quarter of the heap",
      "One budget for the bytes in flight over all connections."),
  HEARTBEAT_TIMEOUT(
      "heartbeatTimeout",
      LISTENER,
      new Time(100, false),
      "30s",
      "After this much silence, either end takes the other for dead."),
  LOGIN_TIMEOUT(
      "loginTimeout",
      LISTENER,
      new Time(100, false),
      "10s",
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
  }

  private final String key;
  private final Scope scope;
  private final ValueType type;
  private final String defaultText;
  private final String meaning;

  Setting(String key, Scope scope, ValueType type, String defaultText, String meaning) {
    this.key = key;
    this.scope = scope;
    this.type = type;
    this.defaultText = defaultText;
    this.meaning = meaning;
  }

  public String key() {
    return key;
  }

  public Scope scope() {
    return scope;
  }

  /** The type and range of the value, in words. */
  public String expected() {
    return type.expected();
  }

  public String defaultText() {
    return defaultText;
  }

  public String meaning() {
    return meaning;
  }

  /** Whether the value must stay out of errors and logs. */
  public boolean isSecret() {
    return type instanceof Secret;
  }

  /** Tells whether its key names a user. */
  boolean isPerUser() {
    return key.contains("NAME");
  }

  /** Tells whether each member of a failover list can have a value of its own. */
  boolean isPerEndpoint() {
    return switch (this) {
      case CONNECT_TIMEOUT, LOCAL_ADDRESS, LOCAL_PORT, USE_TLS, VERIFY_HOST_NAME -> true;
      default -> scope == TLS;
    };
  }

  ValueType type() {
    return type;
  }

  /** The default of a setting whose default is a constant. */
  Object constantDefault() {
    return Objects.requireNonNull(type.parse(defaultText), key);
  }
}
