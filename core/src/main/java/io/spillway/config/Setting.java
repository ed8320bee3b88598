package io.spillway.config;

import static io.spillway.config.Setting.Scope.BROKER;
import static io.spillway.config.Setting.Scope.CLIENT;
import static io.spillway.config.Setting.Scope.CLUSTER;
import static io.spillway.config.Setting.Scope.DESTINATION;
import static io.spillway.config.Setting.Scope.LISTENER;
import static io.spillway.config.Setting.Scope.NETWORK;
import static io.spillway.config.Setting.Scope.TLS;
import static io.spillway.config.Units.GB;
import static io.spillway.config.Units.KB;
import static io.spillway.config.Units.MB;
import static io.spillway.config.ValueType.FILE;
import static io.spillway.config.ValueType.FLAG;
import static io.spillway.config.ValueType.MULTIPLIER;
import static io.spillway.config.ValueType.PROPERTY_NAME_OR_NONE;
import static io.spillway.config.ValueType.SECRET;
import static io.spillway.config.ValueType.TEXT;
import static io.spillway.config.ValueType.choice;
import static io.spillway.config.ValueType.count;
import static io.spillway.config.ValueType.countOrUnlimited;
import static io.spillway.config.ValueType.grant;
import static io.spillway.config.ValueType.size;
import static io.spillway.config.ValueType.time;

import io.spillway.config.Rights.Right;
import java.util.Objects;

/**
 * The table of settings, for every place where a setting can be given. Each row has the scope, key,
 * type and default, and then the meaning. A default that depends on something else is in words
 * here, and is worked out by the class that reads the setting.
 */
@SuppressWarnings("ImmutableEnumChecker") // Every ValueType is an immutable record.
public enum Setting {
  DATA_DIR(
      BROKER.key("dataDir", ValueType.DIRECTORY, "spillway-data/NAME"),
      "Where the journal, the index and the spill files are kept."),
  PERSISTENT(
      BROKER.key("persistent", FLAG, "true"),
      "With false, nothing is kept across restarts; overflow goes to a temporary folder."),
  DELETE_ALL_MESSAGES_ON_STARTUP(
      BROKER.key("deleteAllMessagesOnStartup", FLAG, "false"),
      "With true, each start deletes all stored messages, subscriptions and prepared transactions."),
  CLOSE_AT_EXIT(
      BROKER.key("closeAtExit", FLAG, "true"),
      "With false, no shutdown hook closes the broker, so a container can do that in its own order."),
  JMX(
      BROKER.key("jmx", FLAG, "true"),
      "With false, an embedded broker or a server registers no JMX beans."),
  MEMORY_LIMIT(
      BROKER.key("memoryLimit", size(1, Long.MAX_VALUE), "a quarter of the heap, at most 256MB"),
      "One budget for the messages that all queues and open transactions hold in memory."),
  ACK_SYNC(
      BROKER.key("ackSync", choice(AckSync.values(), "explicit, always or never"), "explicit"),
      "Which acknowledgements wait until they are on disk."),
  DISK_FLOOR(
      BROKER.key("diskFloor", size(0, Long.MAX_VALUE), "128MB"),
      "Sends wait while the volume has less than this free."),
  SEND_TIMEOUT(
      BROKER.key("sendTimeout", time(0), "10s"),
      "How long a send or a commit waits for room before it fails."),
  MAX_MESSAGE_SIZE(
      BROKER.key("maxMessageSize", size(1, GB), "100MB"),
      "The largest message that is not streamed, with its headers and properties."),
  MAX_STREAM_SIZE(
      BROKER.key("maxStreamSize", size(1, 1024 * GB), "16GB"),
      "The longest body in a file of its own, and so the longest that can be streamed."),
  STREAM_TIMEOUT(
      BROKER.key("streamTimeout", time(1), "1m"),
      "How long the transfer of a large body may make no progress before it fails."),
  BODY_FILE_THRESHOLD(
      BROKER.key("bodyFileThreshold", size(KB, GB), "500KB"),
      "A body that is larger than this is stored in a file of its own."),
  JOURNAL_FILE_SIZE(
      BROKER.key("journalFileSize", size(64 * KB, GB), "32MB"), "The size of one journal segment."),
  SPILL_FILE_SIZE(
      BROKER.key("spillFileSize", size(64 * KB, GB), "16MB"),
      "The size at which a spill file of non-persistent messages rolls over."),
  LARGE_TRANSACTION_MESSAGES(
      BROKER.key("largeTransactionMessages", count(1, Integer.MAX_VALUE), "10000"),
      "The number of messages at which an open transaction moves to disk."),
  LARGE_TRANSACTION_SIZE(
      BROKER.key("largeTransactionSize", size(1, 64 * MB), "4MB"),
      "The size at which an open transaction moves to disk."),
  // JTA counts seconds where JMS counts milliseconds, so a bare number would be a guess.
  TRANSACTION_TIMEOUT(
      BROKER.key("transactionTimeout", time(1).withUnit(), "5m"),
      "How long an XA branch may stay unprepared before it is rolled back."),
  DUPLICATE_ID_WINDOW(
      BROKER.key("duplicateIdWindow", count(0, Integer.MAX_VALUE), "20000"),
      "How many recent duplicate ids are remembered for each destination."),
  MAX_DESTINATIONS(
      BROKER.key(
          "maxDestinations",
          count(1, Integer.MAX_VALUE),
          "one for each 8KB of heap, at most 100000"),
      "The most destinations that can exist at once."),
  QUEUES(
      BROKER.key("queues", ValueType.NAMES, "none"),
      "The queues that exist from the start, and are never deleted."),
  TOPICS(
      BROKER.key("topics", ValueType.NAMES, "none"),
      "The topics that may be used where autoCreate is false."),
  VIRTUAL_TOPICS(
      BROKER.key("virtualTopics", ValueType.VIRTUAL_TOPICS, "Consumer.*.{VirtualTopic.>}"),
      "The queues that get a copy of each message of the topic in their name."),
  FORWARD_FROM(
      BROKER.key("forward.NAME.from", ValueType.FORWARD_SOURCES, "no rules"),
      "The destinations whose messages the rule NAME forwards."),
  FORWARD_TO(
      BROKER.key("forward.NAME.to", ValueType.FORWARD_TARGETS, "no rules"),
      "Where that rule forwards them."),
  FORWARD_SELECTOR(
      BROKER.key("forward.NAME.selector", ValueType.SELECTOR, "all messages"),
      "Which messages that rule forwards."),
  FORWARD_MODE(
      BROKER.key(
          "forward.NAME.mode",
          choice(Forward.Mode.values(), "copy, divert or forwardOnly"),
          "copy"),
      "Whether the source keeps all of its messages, those that are not forwarded, or none."),
  IO_MANAGER_DIR(
      BROKER.key("ioManager.NAME.dir", ValueType.DIRECTORY, "only the default manager"),
      "Declares the I/O manager NAME, with a directory for its body files and spill files."),
  IO_MANAGER_DISK_FLOOR(
      BROKER.key("ioManager.NAME.diskFloor", size(0, Long.MAX_VALUE), "the broker's diskFloor"),
      "Sends that need that manager's volume wait while it has less than this free."),
  IO_MANAGER_THREADS(
      BROKER.key("ioManager.NAME.threads", count(1, 64), "4"),
      "How many threads read and write that manager's body files."),
  IO_MANAGER_STALL_TIMEOUT(
      BROKER.key("ioManager.NAME.stallTimeout", time(10).orNever(), "1s"),
      "How long other queues can be held up before that manager's volume counts as stalled."),
  POPULATE_USER_ID(
      BROKER.key("populateUserId", FLAG, "false"),
      "With true, the broker sets each message's JMSXUserID to the user who sent it."),
  USERS(
      BROKER.key("users.NAME", ValueType.SECRET_OR_HASH, "no users"),
      "The password of the user NAME, or its hash. Give one such key for each user."),
  OLD_PASSWORDS(
      BROKER.key("oldPasswords.NAME", ValueType.SECRET_OR_HASH, "none"),
      "A second password of the user NAME, which works too while it is being rotated."),
  MAY_SEND(
      BROKER.key("rights.NAME.send", grant(Right.SEND), "all, if no key gives any right"),
      "Where the user NAME, or with * everybody, may send."),
  MAY_CONSUME(
      BROKER.key("rights.NAME.consume", grant(Right.CONSUME), "all, if no key gives any right"),
      "What that user may consume and browse."),
  MAY_VIEW(
      BROKER.key("rights.NAME.view", grant(Right.VIEW), "all, if no key gives any right"),
      "Whose figures and diagnoses that user may read."),
  MAY_MANAGE(
      BROKER.key("rights.NAME.manage", grant(Right.MANAGE), "all, if no key gives any right"),
      "What that user may administer."),
  ROLES(BROKER.key("rights.NAME.roles", ValueType.ROLES, "none"), "The roles that user has."),
  ROLE_MAY_SEND(
      BROKER.key("roles.NAME.send", grant(Right.SEND), "no roles"),
      "Where those who have the role NAME may send."),
  ROLE_MAY_CONSUME(
      BROKER.key("roles.NAME.consume", grant(Right.CONSUME), "no roles"), "What they may consume."),
  ROLE_MAY_VIEW(
      BROKER.key("roles.NAME.view", grant(Right.VIEW), "no roles"), "What they may view."),
  ROLE_MAY_MANAGE(
      BROKER.key("roles.NAME.manage", grant(Right.MANAGE), "no roles"), "What they may manage."),
  ALLOW_ANONYMOUS(
      BROKER.key("allowAnonymous", FLAG, "true with no users and no jaasDomain"),
      "Whether a connection needs no user name."),
  JAAS_DOMAIN(
      BROKER.key("jaasDomain", ValueType.JAAS_DOMAIN, "none"),
      "The JAAS entry that checks the logins of names without a users key."),
  JAAS_CONFIG(BROKER.key("jaasConfig", FILE, "the JVM's"), "The login.config with that entry."),
  JAAS_TIMEOUT(BROKER.key("jaasTimeout", time(10), "5s"), "How long a JAAS login may take."),
  JAAS_CACHE_TIME(
      BROKER.key("jaasCacheTime", time(0), "1m"), "How long a JAAS login is remembered."),

  HIGH_WATERMARK(
      DESTINATION.key("highWatermark", count(1, Integer.MAX_VALUE), "20000"),
      "With this many messages of a queue in memory, further ones stay on disk only."),
  LOW_WATERMARK(
      DESTINATION.key("lowWatermark", count(0, Integer.MAX_VALUE), "a tenth of highWatermark"),
      "With this few messages of a queue left in memory, spilled ones are read back."),
  MAX_MESSAGES(
      DESTINATION.key("maxMessages", countOrUnlimited(1, Long.MAX_VALUE), "unlimited"),
      "The most messages in a queue, in memory and on disk together."),
  MAX_BYTES(
      DESTINATION.key("maxBytes", size(1, Long.MAX_VALUE).orUnlimited(Long.MAX_VALUE), "unlimited"),
      "The most bytes of messages in a queue, in memory and on disk together."),
  WHEN_FULL(
      DESTINATION.key("whenFull", choice(WhenFull.values(), "wait, fail or dropOldest"), "wait"),
      "What a send does when a queue is at maxMessages or maxBytes."),
  MAX_DELIVERIES(
      DESTINATION.key("maxDeliveries", countOrUnlimited(1, Integer.MAX_VALUE), "10"),
      "How often a message is delivered before it goes to the dead-letter queue."),
  REDELIVERY_DELAY(
      DESTINATION.key("redeliveryDelay", time(0), "0"), "The pause before the first redelivery."),
  REDELIVERY_MULTIPLIER(
      DESTINATION.key("redeliveryMultiplier", MULTIPLIER, "1"),
      "Each further pause is this many times the one before."),
  MAX_REDELIVERY_DELAY(
      DESTINATION.key("maxRedeliveryDelay", time(0), "1h"),
      "The longest pause before a redelivery. It is never less than redeliveryDelay."),
  DEAD_LETTER_QUEUE(
      DESTINATION.key("deadLetterQueue", ValueType.QUEUE_NAME, "DLQ"),
      "Where a message goes after maxDeliveries."),
  EXPIRY_QUEUE(
      DESTINATION.key("expiryQueue", ValueType.QUEUE_NAME_OR_NONE, "ExpiryQueue"),
      "Where a persistent message goes when it expires. With none, it is discarded."),
  EXCLUSIVE(
      DESTINATION.key("exclusive", FLAG, "false"),
      "Whether one consumer gets all of a queue's messages while the others stand by."),
  ACK_TIMEOUT(
      DESTINATION.key("ackTimeout", time(0), "0"),
      "How long a consumer may hold a message before it goes back to its queue; 0 for no limit."),
  LAST_VALUE_KEY(
      DESTINATION.key("lastValueKey", PROPERTY_NAME_OR_NONE, "none"),
      "A message replaces the waiting one that has the same value of this property."),
  RETAIN_MESSAGES(
      DESTINATION.key("retainMessages", count(0, Long.MAX_VALUE), "0"),
      "A topic keeps at most this many of its latest messages for later subscribers; 0 is unset."),
  RETAIN_BYTES(
      DESTINATION.key("retainBytes", size(0, Long.MAX_VALUE), "0"),
      "A topic keeps at most this much of its latest messages for later subscribers; 0 is unset."),
  RETAIN_TIME(
      DESTINATION.key("retainTime", time(0), "0"),
      "A topic keeps its messages for at most this long for later subscribers; 0 is unset."),
  RETROACTIVE(
      DESTINATION.key("retroactive", FLAG, "false"),
      "Whether every new subscription gets a topic's retained messages, without asking."),
  IO_MANAGER(
      DESTINATION.key("ioManager", ValueType.IO_MANAGER_NAME, IoManagerSettings.DEFAULT),
      "The I/O manager that holds a destination's body files and spill files."),
  AUTO_CREATE(
      DESTINATION.key("autoCreate", FLAG, "true"),
      "With false, a queue or topic can be used only if it is declared or exists already."),
  DELETE_WHEN_IDLE(
      DESTINATION.key("deleteWhenIdle", time(1000).withUnit().orNever(), "never"),
      "How long an empty queue, or a durable subscription with all its messages, is kept unused."),

  CLIENT_ID(CLIENT.key("clientId", TEXT, "none"), "The client id of each connection."),
  USER(CLIENT.key("user", TEXT, "none"), "The user for connections that name none."),
  PASSWORD(CLIENT.key("password", SECRET, "none"), "That user's password."),
  TRUSTED_PACKAGES(
      CLIENT.key("trustedPackages", ValueType.PACKAGES, "none"),
      "Packages whose classes an ObjectMessage may hold, beyond the built-in safe ones."),
  TRUST_ALL_PACKAGES(
      CLIENT.key("trustAllPackages", FLAG, "false"),
      "Whether an ObjectMessage may hold any class."),
  NESTED_MAP_AND_LIST_ENABLED(
      CLIENT.key("nestedMapAndListEnabled", FLAG, "true"),
      "Whether a property or an entry of a MapMessage can be set to a map or a list."),
  CREATE(
      CLIENT.key("create", FLAG, "true"),
      "With false, the factory only joins an embedded broker that is running."),
  WAIT_FOR_START(
      CLIENT.key("waitForStart", time(0), "0"),
      "How long the factory waits for another to start the embedded broker, before create applies."),
  SHUTDOWN_GRACE(
      CLIENT.key("shutdownGrace", time(0), "0"),
      "At JVM exit, how long an embedded broker waits for this factory to be closed."),
  CONNECT_TIMEOUT(
      NETWORK.key("connectTimeout", time(1), "10s"),
      "How long one attempt to connect and log in may take."),
  LOCAL_ADDRESS(NETWORK.key("localAddress", TEXT, "none"), "The local address to connect from."),
  LOCAL_PORT(
      NETWORK.key("localPort", count(0, 65_535), "0"),
      "The local port to connect from; 0 for any free one."),
  PREFETCH(
      NETWORK.key("prefetch", count(0, 65_536), "1000"),
      "The most messages that a fast consumer fetches ahead."),
  ALWAYS_SYNC_SEND(
      NETWORK.key("alwaysSyncSend", FLAG, "false"),
      "Whether every send waits for the broker's answer, even if non-persistent or in a transaction."),
  MAX_RECONNECT_ATTEMPTS(
      NETWORK.key("maxReconnectAttempts", countOrUnlimited(0, Long.MAX_VALUE), "unlimited"),
      "How many rounds of a failover list may fail before the connection is broken for good."),
  STARTUP_MAX_RECONNECT_ATTEMPTS(
      NETWORK.key(
          "startupMaxReconnectAttempts",
          countOrUnlimited(0, Long.MAX_VALUE),
          "maxReconnectAttempts, or 1 with no failover"),
      "How many rounds a new connection may take to find a broker."),
  INITIAL_RECONNECT_DELAY(
      NETWORK.key("initialReconnectDelay", time(1), "10ms"),
      "The pause after the first failed round."),
  RECONNECT_MULTIPLIER(
      NETWORK.key("reconnectMultiplier", MULTIPLIER, "2"),
      "Each further pause is this many times the one before."),
  MAX_RECONNECT_DELAY(
      NETWORK.key("maxReconnectDelay", time(1), "2s, or 30s if the attempts are limited"),
      "The longest such pause. It is never less than the first."),
  FAILOVER_TIMEOUT(
      NETWORK.key("failoverTimeout", time(1), "1m"),
      "How long a call waits for a broker of a failover list before it fails."),
  RANDOMIZE(
      NETWORK.key("randomize", FLAG, "false"), "Whether a failover list is tried in random order."),
  USE_TLS(NETWORK.key("useTls", FLAG, "false"), "With true, tcp:// in the URL stands for ssl://."),
  VERIFY_HOST_NAME(
      NETWORK.key("verifyHostName", FLAG, "true"),
      "Whether the broker's certificate must name the host in the URL."),
  KEY_STORE(
      TLS.key("keyStore", FILE, "none"),
      "This end's key and certificate. A listener that has one speaks only TLS."),
  KEY_STORE_PASSWORD(
      TLS.key("keyStorePassword", SECRET, "none"), "The password of that file and its key."),
  TRUST_STORE(TLS.key("trustStore", FILE, "the JDK's"), "The certificates that this end trusts."),
  TRUST_STORE_PASSWORD(TLS.key("trustStorePassword", SECRET, "none"), "The password of that file."),
  HOST(LISTENER.key("host", TEXT, "127.0.0.1"), "The address to listen on; 0.0.0.0 for all."),
  PORT(
      LISTENER.key("port", count(0, 65_535), "61616"),
      "The port for JMS clients; 0 for any free one."),
  PROTOCOLS(
      LISTENER.key("protocols", ValueType.PROTOCOLS, "all"),
      "The protocols that clients may speak on that port."),
  WEB_SOCKET_ORIGINS(
      LISTENER.key("webSocketOrigins", ValueType.ORIGINS, "none"),
      "The sites whose pages may open a WebSocket for STOMP."),
  HTTP_PORT(
      LISTENER.key("httpPort", count(0, 65_535), "0"),
      "The port for the console, the HTTP API and metrics; 0 for no HTTP."),
  HTTP_HOST_NAMES(
      LISTENER.key("httpHostNames", ValueType.HOST_NAMES, "none"),
      "Names by which HTTP clients may call this server, besides localhost and its address."),
  HTTP_SESSION_TIMEOUT(
      LISTENER.key("httpSessionTimeout", time(1000).withUnit(), "30m"),
      "How long a login to the console lasts without a click or a key."),
  ALLOW_INSECURE(
      LISTENER.key("allowInsecure", FLAG, "false"),
      "Whether to listen beyond loopback although clients need not authenticate."),
  CLIENT_CERTIFICATES(
      LISTENER.key("clientCertificates", ValueType.CLIENT_CERTIFICATES, "off"),
      "Whether TLS clients are asked for a certificate."),
  MAX_CONNECTIONS(
      LISTENER.key(
          "maxConnections",
          count(1, Integer.MAX_VALUE),
          "one for each 32KB of heap, at most 10000"),
      "The most open connections."),
  MAX_SESSIONS(
      LISTENER.key("maxSessions", count(1, Integer.MAX_VALUE), "100000"),
      "The most sessions and consumers, over all connections. They must also fit in an eighth of the heap."),
  NETWORK_MEMORY(
      LISTENER.key("networkMemory", size(MB, Long.MAX_VALUE), "a quarter of the heap"),
      "One budget for the bytes in flight over all connections."),
  HEARTBEAT_TIMEOUT(
      LISTENER.key("heartbeatTimeout", time(100), "30s"),
      "After this much silence, either end takes the other for dead."),
  LOGIN_TIMEOUT(
      LISTENER.key("loginTimeout", time(100), "10s"),
      "How long a connection has to send its login, or its next HTTP request."),
  LOG_LEVEL(LISTENER.key("logLevel", LogSettings.LEVEL, "info"), "How much Spillway logs."),
  LIBRARY_LOG_LEVEL(
      LISTENER.key("libraryLogLevel", LogSettings.LEVEL, "warn"),
      "How much its libraries log, such as Netty and Ratis."),
  LOG_FORMAT(
      LISTENER.key("logFormat", choice(LogSettings.Format.values(), "text or json"), "text"),
      "Whether each line of the log is text or a JSON object."),
  OTHER_PORT(
      LISTENER.key("listener.NAME.port", count(0, 65_535), "no other ports"),
      "A further port for clients, called NAME; 0 for any free one."),
  OTHER_HOST(
      LISTENER.key("listener.NAME.host", TEXT, "127.0.0.1"),
      "That port's address; 0.0.0.0 for all."),
  OTHER_PROTOCOLS(
      LISTENER.key("listener.NAME.protocols", ValueType.PROTOCOLS, "the value of protocols"),
      "The protocols that clients may speak there."),
  OTHER_KEY_STORE(
      LISTENER.key("listener.NAME.keyStore", FILE, "none"), "With one, that port speaks only TLS."),
  OTHER_KEY_STORE_PASSWORD(
      LISTENER.key("listener.NAME.keyStorePassword", SECRET, "none"), "That file's password."),
  OTHER_TRUST_STORE(
      LISTENER.key("listener.NAME.trustStore", FILE, "none"), "The certificates that port trusts."),
  OTHER_TRUST_STORE_PASSWORD(
      LISTENER.key("listener.NAME.trustStorePassword", SECRET, "none"), "That file's password."),
  OTHER_CLIENT_CERTIFICATES(
      LISTENER.key("listener.NAME.clientCertificates", ValueType.CLIENT_CERTIFICATES, "off"),
      "Whether that port's TLS clients are asked for a certificate."),

  CLUSTER_MEMBERS(
      CLUSTER.key("cluster.members", ValueType.MEMBERS, "no cluster"),
      "Every node's name, and the address at which the other nodes reach it."),
  CLUSTER_NODE(
      CLUSTER.key("cluster.node", ValueType.NODE_NAME, "no cluster"),
      "Which of the members this server is."),
  CLUSTER_LISTEN(
      CLUSTER.key("cluster.listen", ValueType.HOST_AND_PORT, "this member's address"),
      "Where this node listens for the others, if that differs, as it does behind NAT."),
  CLUSTER_CLIENT_URL(
      CLUSTER.key(
          "cluster.clientUrl", ValueType.SERVER_URL, "the main port, on this member's host"),
      "Where clients reach this node. While it leads, the other nodes name this URL."),
  CLUSTER_ELECTION_TIMEOUT(
      CLUSTER.key("cluster.electionTimeout", time(100).withUnit(), "1s"),
      "Followers elect a new leader after one to two times this much silence."),
  CLUSTER_LOG_RETENTION(
      CLUSTER.key("cluster.logRetention", size(MB, Long.MAX_VALUE), "256MB"),
      "How much of the replicated log is kept for a node that is behind. Past that, it copies the store."),
  CLUSTER_KEY_STORE(
      CLUSTER.key("cluster.keyStore", FILE, "none"),
      "This node's key and certificate, for TLS between nodes. Required beyond loopback."),
  CLUSTER_KEY_STORE_PASSWORD(
      CLUSTER.key("cluster.keyStorePassword", SECRET, "none"), "That file's password."),
  CLUSTER_TRUST_STORE(
      CLUSTER.key("cluster.trustStore", FILE, "none"),
      "The certificates that admit a node to the cluster."),
  CLUSTER_TRUST_STORE_PASSWORD(
      CLUSTER.key("cluster.trustStorePassword", SECRET, "none"), "That file's password.");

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
    LISTENER,
    /** A server that is a node of a cluster. */
    CLUSTER;

    /** Tells whether only a server has it, and no connection factory. */
    public boolean isServers() {
      return this == LISTENER || this == CLUSTER;
    }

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
    return type().equals(SECRET) || type().equals(ValueType.SECRET_OR_HASH);
  }

  boolean isPath() {
    return type().equals(FILE) || type().equals(ValueType.DIRECTORY);
  }

  /** Tells whether its key names a user, a role, a forwarding rule or an I/O manager. */
  boolean isNamed() {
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
