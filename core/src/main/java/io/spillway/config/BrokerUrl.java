package io.spillway.config;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Names a broker: {@code vm://NAME}, {@code tcp://HOST:PORT}, {@code ssl://HOST:PORT} or {@code
 * failover:(URL,URL)}, each with optional {@code ?key=value&key=value}. It is read more leniently
 * than {@link java.net.URI} would, so that a file path or a destination pattern can be written as
 * it is.
 *
 * @param name of an embedded broker; empty for a remote one
 * @param endpoints of a remote broker; none for an embedded one
 */
public record BrokerUrl(
    String name, List<Endpoint> endpoints, boolean failover, Settings settings) {
  /** The longest URL, in characters. */
  static final int MAX_LENGTH = 65_536;

  /** The longest broker name. It is the default name of the data directory. */
  static final int MAX_NAME_LENGTH = 100;

  private static final String PREFIX = "vm://";

  /** In Artemis's URLs it is options, and not the scheme, that ask for TLS and for reconnection. */
  public BrokerUrl {
    endpoints = endpoints.stream().map(endpoint -> withTlsIfAsked(endpoint, settings)).toList();
    failover |=
        !endpoints.isEmpty()
            && settings.given(Setting.MAX_RECONNECT_ATTEMPTS) instanceof Long rounds
            && rounds > 0;
  }

  private static Endpoint withTlsIfAsked(Endpoint endpoint, Settings settings) {
    return (boolean) settings.with(endpoint.options()).valueOf(Setting.USE_TLS)
        ? new Endpoint(endpoint.host(), endpoint.port(), true, endpoint.options())
        : endpoint;
  }

  /** Where a factory with no URL connects, which is where ActiveMQ's clients would. */
  public static String byDefault() {
    return ActiveMqUrls.byDefault();
  }

  /**
   * Reads a URL and checks each of its settings.
   *
   * @throws IllegalArgumentException with a message that holds no password
   */
  public static BrokerUrl parse(String text) {
    if (text.length() > MAX_LENGTH) {
      throw new IllegalArgumentException(
          "The broker URL has %d characters, and the limit is %d."
              .formatted(text.length(), MAX_LENGTH));
    }
    String url = ActiveMqUrls.rewrite(Assignment.trim(text));
    return url.regionMatches(true, 0, PREFIX, 0, PREFIX.length())
        ? new BrokerUrl(nameIn(url), List.of(), false, new UrlQuery(url).read(url))
        : RemoteUrls.parse(url);
  }

  public boolean isEmbedded() {
    return endpoints.isEmpty();
  }

  /** Refuses settings that contradict each other, do not fit the heap, or cannot take effect. */
  public void checkConsistent() {
    settings.checkRedelivery();
    String clusterKey = ClusterSettings.firstKeyIn(settings);
    if (clusterKey != null) {
      throw new IllegalArgumentException(
          "Setting '%s' is for a server. A client reaches a cluster with failover:(URL,URL,URL)."
              .formatted(clusterKey));
    }
    if (isEmbedded()) {
      settings.broker(name);
      return;
    }
    for (Assignment given : settingsForTheServer().assignments()) {
      if (changesResults(given)) {
        throw new IllegalArgumentException(
            "Setting %s cannot be given to a client of %s. Give it to the server.%s"
                .formatted(
                    Printable.quote(given.key().text()), address(), otherWay(given.setting())));
      }
    }
  }

  /** The other settings only tune an embedded broker, so a remote client can ignore them. */
  private static boolean changesResults(Assignment given) {
    return switch (given.setting()) {
      case HIGH_WATERMARK, LOW_WATERMARK -> false;
      case DELETE_ALL_MESSAGES_ON_STARTUP, EXCLUSIVE, POPULATE_USER_ID -> (boolean) given.value();
      case QUEUES, TOPICS, VIRTUAL_TOPICS -> true;
      case FORWARD_FROM, FORWARD_TO, FORWARD_SELECTOR, FORWARD_MODE -> true;
      default -> given.setting().scope() == Setting.Scope.DESTINATION;
    };
  }

  private static String otherWay(Setting setting) {
    return switch (setting) {
      case EXCLUSIVE ->
          " In place of exclusiveConsumer, a client can name a queue as NAME?exclusive=true.";
      case MAX_DELIVERIES, REDELIVERY_DELAY, REDELIVERY_MULTIPLIER, MAX_REDELIVERY_DELAY ->
          " A client's own policy is redeliveryPolicy.maximumRedeliveries and the like.";
      default -> "";
    };
  }

  /** Whether it asks that every acknowledgement be waited for. */
  public boolean needsSyncedAcknowledgements() {
    return settings.given(Setting.ACK_SYNC) == AckSync.ALWAYS;
  }

  /** The settings in a remote URL that only the server can be given. */
  public Settings settingsForTheServer() {
    Settings rest = settings.only(scope -> scope.isBrokers() || scope.isServers());
    rest = rest.without(Setting.PROTOCOLS.key()); // Artemis's URLs often have it, to no effect.
    return needsSyncedAcknowledgements() ? rest.without(Setting.ACK_SYNC.key()) : rest;
  }

  /** Returns this URL with some settings added or replaced, for every member of a list. */
  public BrokerUrl with(Settings overrides) {
    List<Endpoint> members =
        endpoints.stream().map(old -> old.withOptions(old.options().without(overrides))).toList();
    return new BrokerUrl(name, members, failover, settings.with(overrides));
  }

  /** Returns those of some settings that neither this URL nor any of its members has. */
  public Settings notGivenAmong(Settings defaults) {
    Settings rest = defaults.without(settings);
    for (Endpoint endpoint : endpoints) {
      rest = rest.without(endpoint.options());
    }
    return rest;
  }

  /** Returns the URL without its settings. */
  public String address() {
    return addressWith(Endpoint::toString);
  }

  private String addressWith(Function<Endpoint, String> member) {
    String all = endpoints.stream().map(member).collect(Collectors.joining(","));
    return isEmbedded() ? PREFIX + name : failover ? "failover:(" + all + ")" : all;
  }

  static String beforeQuery(String url) {
    return url.contains("?") ? url.substring(0, url.indexOf('?')) : url;
  }

  /** Classic's URLs may have a port after the name, which means nothing. */
  private static String nameIn(String url) {
    String name =
        beforeQuery(url).substring(PREFIX.length()).strip().replaceFirst("(:\\d{1,5})?/?$", "");
    if (!isName(name)) {
      throw refusal(
          url,
          ("has no valid broker name: expected 1 to %d letters, digits, '-', '_' or '.', not"
                  + " starting with '.'. Settings, the user and password too, follow a '?'.")
              .formatted(MAX_NAME_LENGTH));
    }
    return name;
  }

  private static boolean isName(String name) {
    return !name.isEmpty()
        && name.length() <= MAX_NAME_LENGTH
        && !name.startsWith(".")
        && name.chars().allMatch(c -> Character.isLetterOrDigit(c) || "-_.".indexOf(c) >= 0);
  }

  /** Says what is wrong with a URL, and adds the cause if that is quotes, a comment or the like. */
  static IllegalArgumentException refusal(String url, String problem) {
    String message = "Broker URL " + Secrets.quoteValue(url) + " " + problem;
    try {
      WrittenText.check(url);
      return new IllegalArgumentException(message);
    } catch (IllegalArgumentException cause) {
      return new IllegalArgumentException(message + " " + cause.getMessage(), cause);
    }
  }

  /** For people to read: passwords are hidden, and nothing is percent-encoded. */
  @Override
  public String toString() {
    return addressWith(member -> member + query(member.options())) + query(settings);
  }

  private static String query(Settings options) {
    String query = options.toString();
    return query.isEmpty() ? "" : "?" + query;
  }
}
