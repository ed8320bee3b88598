package io.spillway.config;

import static java.util.stream.Collectors.toUnmodifiableMap;

import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one broker runs with: the given settings, checked against each other, and defaults for the
 * rest. {@link Setting} says what each means. Immutable, and cheap enough to read on every send.
 */
public final class BrokerSettings {
  private static final long MAX_DEFAULT_MEMORY_LIMIT = 256 * Units.MB;
  private static final long MAX_DEFAULT_DESTINATIONS = 100_000;
  private static final long HEAP_BYTES_PER_DESTINATION = 8 * Units.KB;

  private final Settings given;
  private final Map<String, String> users;
  private final Set<String> roles;
  private final @Nullable JaasSettings jaas;
  private final Map<Setting, Object> values = new EnumMap<>(Setting.class);
  private final DestinationRules destinations;
  private final List<Forward> forwards;
  private final int maxInlineSize;
  private final List<IoManagerSettings> ioManagers;

  BrokerSettings(String brokerName, Settings given, long heapBytes) {
    this.given = given;
    this.users =
        given.assignments().stream()
            .filter(each -> each.setting() == Setting.USERS)
            .collect(toUnmodifiableMap(user -> user.key().qualifier(), Assignment::text));
    this.roles = Roles.declaredIn(given);
    this.jaas = JaasSettings.of(given);
    this.destinations = new DestinationRules(given);
    this.forwards = Forwards.of(given);
    for (Setting setting : Setting.values()) {
      if (setting.scope() == Setting.Scope.BROKER && !setting.isNamed()) {
        Object value = given.given(setting);
        values.put(setting, value != null ? value : defaultOf(setting, brokerName, heapBytes));
      }
    }
    this.maxInlineSize = (int) Math.min(maxMessageSize(), heapBytes / 8);
    for (Assignment assignment : given.assignments()) {
      crossCheck(assignment, heapBytes);
    }
    List<IoManagerSettings> managers = IoManagerSettings.of(given, dataDir(), diskFloor());
    this.ioManagers = persistent() ? managers : managers.subList(0, 1);
  }

  /** An absolute path. */
  public Path dataDir() {
    return (Path) get(Setting.DATA_DIR);
  }

  public boolean persistent() {
    return (boolean) get(Setting.PERSISTENT);
  }

  public boolean deleteAllMessagesOnStartup() {
    return (boolean) get(Setting.DELETE_ALL_MESSAGES_ON_STARTUP);
  }

  public boolean closeAtExit() {
    return (boolean) get(Setting.CLOSE_AT_EXIT);
  }

  public boolean jmx() {
    return (boolean) get(Setting.JMX);
  }

  public long memoryLimit() {
    return (long) get(Setting.MEMORY_LIMIT);
  }

  public AckSync ackSync() {
    return (AckSync) get(Setting.ACK_SYNC);
  }

  public long diskFloor() {
    return (long) get(Setting.DISK_FLOOR);
  }

  public Duration sendTimeout() {
    return (Duration) get(Setting.SEND_TIMEOUT);
  }

  public int maxMessageSize() {
    return getInt(Setting.MAX_MESSAGE_SIZE);
  }

  /** The largest message that may reach the broker in one piece, and so must fit its heap. */
  public int maxInlineSize() {
    return maxInlineSize;
  }

  public long maxStreamSize() {
    return (long) get(Setting.MAX_STREAM_SIZE);
  }

  public Duration streamTimeout() {
    return (Duration) get(Setting.STREAM_TIMEOUT);
  }

  public int bodyFileThreshold() {
    return getInt(Setting.BODY_FILE_THRESHOLD);
  }

  public int journalFileSize() {
    return getInt(Setting.JOURNAL_FILE_SIZE);
  }

  public int spillFileSize() {
    return getInt(Setting.SPILL_FILE_SIZE);
  }

  public int largeTransactionMessages() {
    return getInt(Setting.LARGE_TRANSACTION_MESSAGES);
  }

  public long largeTransactionSize() {
    return (long) get(Setting.LARGE_TRANSACTION_SIZE);
  }

  public Duration transactionTimeout() {
    return (Duration) get(Setting.TRANSACTION_TIMEOUT);
  }

  public int duplicateIdWindow() {
    return getInt(Setting.DUPLICATE_ID_WINDOW);
  }

  public int maxDestinations() {
    return getInt(Setting.MAX_DESTINATIONS);
  }

  /** The declared queues. */
  public Set<String> queues() {
    return getNames(Setting.QUEUES);
  }

  /** The declared topics. */
  public Set<String> topics() {
    return getNames(Setting.TOPICS);
  }

  public VirtualTopics virtualTopics() {
    return (VirtualTopics) get(Setting.VIRTUAL_TOPICS);
  }

  /** The forwarding rules, among which there is no loop. Their selectors are not yet checked. */
  public List<Forward> forwards() {
    return forwards;
  }

  /**
   * The default I/O manager, and then the others. A broker that is not persistent has no others.
   */
  public List<IoManagerSettings> ioManagers() {
    return ioManagers;
  }

  /** The name of the I/O manager for a queue or a topic. */
  public String ioManagerOf(String destination) {
    return persistent()
        ? (String) destinations.valueFor(Setting.IO_MANAGER, destination)
        : IoManagerSettings.DEFAULT;
  }

  public boolean populateUserId() {
    return (boolean) get(Setting.POPULATE_USER_ID);
  }

  /** Whether the factory that gave these settings may start the broker. */
  public boolean create() {
    return (boolean) given.valueOf(Setting.CREATE);
  }

  /** How long that factory waits for another to start it. */
  public Duration waitForStart() {
    return (Duration) given.valueOf(Setting.WAIT_FOR_START);
  }

  /** How long, at JVM exit, the broker waits for that factory. */
  public Duration shutdownGrace() {
    return (Duration) given.valueOf(Setting.SHUTDOWN_GRACE);
  }

  /** Passwords, or their hashes, by user name. */
  public Map<String, String> users() {
    return users;
  }

  /** Returns a user's password, and in a rotation the old one too; none for an unknown user. */
  public List<String> passwordsOf(String user) {
    return Stream.of(users.get(user), (String) given.given(SettingKey.OLD_PASSWORDS + user))
        .filter(Objects::nonNull)
        .toList();
  }

  /** The names of the roles that exist. */
  public Set<String> roles() {
    return roles;
  }

  /** Returns null if the broker does not use JAAS. */
  public @Nullable JaasSettings jaas() {
    return jaas;
  }

  /** Tells whether anybody can log in with a password. */
  public boolean checksPasswords() {
    return !users.isEmpty() || jaas != null;
  }

  /**
   * Returns the rights of a user, or with null of an anonymous client.
   *
   * @param groups the roles that the login gave, besides those of the settings
   */
  public Rights rightsOf(@Nullable String user, Set<String> groups) {
    return Rights.of(given, user, groups);
  }

  /**
   * Tells whether maxMessages or maxBytes was given. An expiry queue's default limit does not
   * count.
   */
  public boolean limitsAnyDestination() {
    return given.assignments().stream()
        .anyMatch(
            each -> each.setting() == Setting.MAX_MESSAGES || each.setting() == Setting.MAX_BYTES);
  }

  public boolean allowAnonymous() {
    return (boolean) get(Setting.ALLOW_ANONYMOUS);
  }

  /** For each key, the most specific pattern that matches wins, and then the plain key. */
  public QueueSettings forDestination(String name) {
    return destinations.forDestination(name);
  }

  /** As {@link #forDestination}, for a subscription, which is never an expiry queue. */
  public QueueSettings forTopic(String name) {
    return destinations.forTopic(name);
  }

  public boolean autoCreate(String destination) {
    return (boolean) destinations.valueFor(Setting.AUTO_CREATE, destination);
  }

  /** Returns zero if the destination is never deleted. */
  public Duration deleteWhenIdle(String destination) {
    return (Duration) destinations.valueFor(Setting.DELETE_WHEN_IDLE, destination);
  }

  /** Tells whether deleteWhenIdle was given for any destination. */
  public boolean deletesIdleDestinations() {
    return given.assignments().stream().anyMatch(it -> it.setting() == Setting.DELETE_WHEN_IDLE);
  }

  public Retention retention(String topic) {
    return destinations.retention(topic);
  }

  /** Tells whether any topic that matches a pattern may retain messages. */
  public boolean retainsAny(DestinationPattern topics) {
    return destinations.retainsAny(topics);
  }

  /** Tells whether any such topic may give its retained messages to every new subscription. */
  public boolean isRetroactiveForAny(DestinationPattern topics) {
    return destinations.isSetForAny(Setting.RETROACTIVE, topics);
  }

  public FailureQueues deadLetterQueues() {
    return destinations.deadLetterQueues();
  }

  public FailureQueues expiryQueues() {
    return destinations.expiryQueues();
  }

  /** Tells whether a queue gets the dead letters or expired messages of any that match. */
  public boolean failsInto(DestinationPattern sources, String queue) {
    return destinations.failsInto(sources, queue);
  }

  /** The keys that were given here with a value other than the one the running broker has. */
  public List<String> conflictsWith(BrokerSettings running) {
    return given.assignments().stream()
        .filter(each -> each.setting().scope().isBrokers())
        .filter(each -> !each.value().equals(running.valueAt(each.key())))
        .map(each -> each.key().text())
        .toList();
  }

  private @Nullable Object valueAt(SettingKey key) {
    if (key.setting().scope() == Setting.Scope.DESTINATION) {
      return destinations.valueAt(key);
    }
    return key.setting().isNamed() ? given.given(key.text()) : get(key.setting());
  }

  private Object defaultOf(Setting setting, String brokerName, long heapBytes) {
    return switch (setting) {
      case DATA_DIR -> Path.of("spillway-data", brokerName).toAbsolutePath();
      case MEMORY_LIMIT -> Math.min(MAX_DEFAULT_MEMORY_LIMIT, heapBytes / 4);
      case MAX_DESTINATIONS ->
          Math.min(MAX_DEFAULT_DESTINATIONS, heapBytes / HEAP_BYTES_PER_DESTINATION);
      case ALLOW_ANONYMOUS -> !checksPasswords();
      default -> setting.constantDefault();
    };
  }

  private void crossCheck(Assignment assignment, long heapBytes) {
    switch (assignment.setting()) {
      case MEMORY_LIMIT -> checkAtMost(assignment, heapBytes, "the heap");
      case BODY_FILE_THRESHOLD ->
          checkAtMost(assignment, heapBytes / 16, "a sixteenth of the heap");
      case LOW_WATERMARK -> destinations.checkLowWatermark(assignment);
      case RETROACTIVE -> destinations.checkRetroactive(assignment);
      case QUEUES -> {
        if (queues().size() > maxDestinations()) {
          throw new IllegalArgumentException(
              "Setting 'queues' declares %s queues, which is over maxDestinations=%s."
                  .formatted(queues().size(), maxDestinations()));
        }
      }
      default -> new AccessChecks(this, given).check(assignment);
    }
  }

  private static void checkAtMost(Assignment size, long maxBytes, String what) {
    if ((long) size.value() > maxBytes) {
      String most = Units.formatSize(maxBytes - maxBytes % Units.KB);
      throw new IllegalArgumentException(
          "Setting '%s' cannot be %s: expected at most %s, which is %s. Lower it, or raise -Xmx."
              .formatted(size.key().text(), Printable.quote(size.text()), what, most));
    }
  }

  @SuppressWarnings("unchecked") // It is what ValueType.NAMES makes.
  private Set<String> getNames(Setting setting) {
    return (Set<String>) get(setting);
  }

  private int getInt(Setting setting) {
    return Math.toIntExact((long) get(setting));
  }

  private Object get(Setting setting) {
    return Objects.requireNonNull(values.get(setting));
  }
}
