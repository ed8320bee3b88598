package io.spillway.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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

  private static final int MAX_ENDPOINTS = 64;
  private static final String PREFIX = "vm://";

  /** Classic writes the list with or without brackets, and Artemis with the brackets alone. */
  private static final Pattern FAILOVER =
      Pattern.compile(
          "(?:failover:(?://)?)?\\s*+\\(([^)]*+)\\)\\s*+(\\?.*)?|failover:(?://)?([^(?]*+)(\\?.*)?",
          Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

  /** In Artemis's URLs it is options, and not the scheme, that ask for TLS and for reconnection. */
  public BrokerUrl {
    if ((boolean) settings.valueOf(Setting.USE_TLS)) {
      endpoints =
          endpoints.stream().map(plain -> new Endpoint(plain.host(), plain.port(), true)).toList();
    }
    failover |=
        !endpoints.isEmpty()
            && settings.given(Setting.MAX_RECONNECT_ATTEMPTS) instanceof Long rounds
            && rounds > 0;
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
    String url = PeerUrls.rewrite(text.strip());
    if (url.regionMatches(true, 0, PREFIX, 0, PREFIX.length())) {
      return new BrokerUrl(nameIn(url), List.of(), false, UrlQuery.of(url));
    }
    Matcher list = FAILOVER.matcher(url);
    if (!list.matches()) {
      return new BrokerUrl("", List.of(endpointIn(url, url)), false, UrlQuery.of(url));
    }
    int group = list.group(1) != null ? 1 : 3;
    String[] members = list.group(group).split(",(?=\\s*+\\w++://)", -1);
    if (members.length > MAX_ENDPOINTS) {
      throw new IllegalArgumentException(
          "The broker URL lists %d brokers, and the limit is %d."
              .formatted(members.length, MAX_ENDPOINTS));
    }
    List<Endpoint> endpoints = new ArrayList<>();
    Settings settings = Settings.none();
    for (String member : members) {
      endpoints.add(endpointIn(member, url));
      settings = settings.with(UrlQuery.of(member));
    }
    String outer = Objects.requireNonNullElse(list.group(group + 1), "");
    return new BrokerUrl("", List.copyOf(endpoints), true, settings.with(UrlQuery.of(outer)));
  }

  public boolean isEmbedded() {
    return endpoints.isEmpty();
  }

  /** Refuses settings that contradict each other, do not fit the heap, or would be in vain. */
  public void checkConsistent() {
    if (isEmbedded()) {
      settings.broker(name);
    } else if ((boolean) settings.valueOf(Setting.EXCLUSIVE)) {
      throw new IllegalArgumentException(
          "A client cannot make all of a server's queues exclusive (exclusive, exclusiveConsumer)."
              + " Give the server exclusive=true instead, or name each queue as NAME?exclusive=true.");
    }
  }

  /** Whether it asks that every acknowledgement be waited for. */
  public boolean needsSyncedAcknowledgements() {
    return settings.given(Setting.ACK_SYNC) == AckSync.ALWAYS;
  }

  /** The settings in a remote URL that only the server can be given. */
  public Settings settingsForTheServer() {
    Settings rest = settings.only(scope -> scope.isBrokers() || scope == Setting.Scope.LISTENER);
    for (Setting honoured : ClientRedelivery.SETTINGS) {
      rest = rest.without(honoured.key());
    }
    return needsSyncedAcknowledgements() ? rest.without(Setting.ACK_SYNC.key()) : rest;
  }

  /** Returns this URL with some settings added or replaced. */
  public BrokerUrl with(Settings overrides) {
    return new BrokerUrl(name, endpoints, failover, settings.with(overrides));
  }

  /** Returns the URL without its settings. */
  public String address() {
    String all = endpoints.stream().map(Endpoint::toString).collect(Collectors.joining(","));
    return isEmbedded() ? PREFIX + name : failover ? "failover:(" + all + ")" : all;
  }

  private static String beforeQuery(String url) {
    return url.contains("?") ? url.substring(0, url.indexOf('?')) : url;
  }

  private static Endpoint endpointIn(String member, String url) {
    Endpoint endpoint = Endpoint.parse(beforeQuery(member));
    if (endpoint == null) {
      throw new IllegalArgumentException(
          ("Broker URL %s is malformed: expected vm://NAME, tcp://HOST:PORT, ssl://HOST:PORT or"
                  + " failover:(URL,URL), and then any settings as ?key=value&key=value.")
              .formatted(withoutSecrets(url)));
    }
    return endpoint;
  }

  private static String nameIn(String url) {
    String name = beforeQuery(url).substring(PREFIX.length()).strip();
    if (name.endsWith("/")) {
      name = name.substring(0, name.length() - 1);
    }
    if (!isName(name)) {
      throw new IllegalArgumentException(
          ("Broker URL %s has no valid broker name: expected 1 to %d letters, digits, '-', '_' or"
                  + " '.', not starting with '.'. Settings, the user and password too, follow a '?'.")
              .formatted(withoutSecrets(url), MAX_NAME_LENGTH));
    }
    return name;
  }

  private static boolean isName(String name) {
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      if (!Character.isLetterOrDigit(c) && "-_.".indexOf(c) < 0) {
        return false;
      }
    }
    return !name.isEmpty() && name.length() <= MAX_NAME_LENGTH && !name.startsWith(".");
  }

  /** Stops where a password might start: at {@code user:password@}, or at a misplaced {@code =}. */
  private static String withoutSecrets(String url) {
    int end = url.indexOf('=') < 0 ? url.length() : url.indexOf('=') + 1;
    if (url.indexOf('@') >= 0) {
      end = Math.min(end, url.indexOf(':') + 1);
    }
    return Printable.quote(end < url.length() ? url.substring(0, end) + "..." : url);
  }

  /** For people to read: passwords are hidden, and nothing is percent-encoded. */
  @Override
  public String toString() {
    String query = settings.toString();
    return address() + (query.isEmpty() ? "" : "?" + query);
  }
}
