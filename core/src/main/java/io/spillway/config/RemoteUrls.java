package io.spillway.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the URL of one server, or of a list of them in which each member has its own options. */
final class RemoteUrls {
  private static final int MAX_ENDPOINTS = 64;

  /** Classic writes the list with or without brackets, and Artemis with the brackets alone. */
  private static final Pattern LIST =
      Pattern.compile(
          "(?:failover:(?://)?)?\\s*+\\(([^)]*+)\\)/?\\s*+(\\?.*)?|failover:(?://)?([^(?]*+)(\\?.*)?",
          Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

  private static final Pattern NEXT_MEMBER = Pattern.compile(",(?=\\s*+(?:[\\w+]++://|$))");

  private RemoteUrls() {}

  static BrokerUrl parse(String url) {
    var query = new UrlQuery(url);
    Matcher list = LIST.matcher(url);
    if (!list.matches()) {
      Endpoint only = member(url, url, query);
      return new BrokerUrl("", List.of(only.withOptions(Settings.none())), false, only.options());
    }
    int group = list.group(1) != null ? 1 : 3;
    String[] texts = NEXT_MEMBER.split(list.group(group).strip());
    if (texts.length > MAX_ENDPOINTS) {
      throw new IllegalArgumentException(
          "The broker URL lists %d brokers, and the limit is %d."
              .formatted(texts.length, MAX_ENDPOINTS));
    }
    List<Endpoint> members = new ArrayList<>();
    for (String text : texts.length == 0 ? new String[] {""} : texts) {
      members.add(member(text, url, query));
    }
    Settings outer = query.read(Objects.requireNonNullElse(list.group(group + 1), ""));
    return new BrokerUrl(
        "",
        url.startsWith("(") ? asInArtemis(members, outer) : asInClassic(members, outer),
        true,
        shared(members).with(outer));
  }

  /** Reads one member of a list. In Artemis's URLs, options can override its host and port. */
  private static Endpoint member(String text, String url, UrlQuery query) {
    Endpoint endpoint = Endpoint.parse(BrokerUrl.beforeQuery(text));
    if (endpoint == null) {
      throw BrokerUrl.refusal(
          url,
          "is malformed: expected vm://NAME, tcp://HOST:PORT, ssl://HOST:PORT or"
              + " failover:(URL,URL), and then any settings as ?key=value&key=value.");
    }
    Settings options = query.read(text);
    return new Endpoint(
        Objects.requireNonNullElse(options.textOf(Setting.HOST), endpoint.host()),
        options.given(Setting.PORT) instanceof Long port ? port.intValue() : endpoint.port(),
        endpoint.tls(),
        options.without(Setting.HOST.key()).without(Setting.PORT.key()));
  }

  /** Each member keeps its own options, and those after the list override them. */
  private static List<Endpoint> asInClassic(List<Endpoint> members, Settings outer) {
    // One member's useTls covers those that do not say, so that none is in the clear by oversight.
    boolean anyTls =
        members.stream().anyMatch(each -> (boolean) each.options().valueOf(Setting.USE_TLS));
    Settings usual = anyTls ? Settings.none().with(Setting.USE_TLS.key(), "true") : Settings.none();
    return members.stream()
        .map(each -> each.withOptions(usual.with(own(each)).without(outer)))
        .toList();
  }

  /** The later members start from the first one's options, except that they check host names. */
  private static List<Endpoint> asInArtemis(List<Endpoint> members, Settings outer) {
    Settings first = own(members.get(0)).without(outer);
    Settings inherited = first.without(Setting.VERIFY_HOST_NAME.key());
    List<Endpoint> all = new ArrayList<>(List.of(members.get(0).withOptions(first)));
    for (Endpoint later : members.subList(1, members.size())) {
      all.add(later.withOptions(inherited.with(own(later))));
    }
    return all;
  }

  private static Settings own(Endpoint member) {
    return member.options().where(given -> given.setting().isPerEndpoint());
  }

  /** Returns the options that apply to the whole connection, on which all members must agree. */
  private static Settings shared(List<Endpoint> members) {
    Settings all = Settings.none();
    for (Endpoint member : members) {
      Settings given = member.options().without(own(member));
      Map<String, String> earlier = all.where(each -> !each.implied()).asMap();
      for (Map.Entry<String, String> each : given.where(any -> !any.implied()).asMap().entrySet()) {
        if (!earlier.getOrDefault(each.getKey(), each.getValue()).equals(each.getValue())) {
          throw new IllegalArgumentException(
              "Setting %s differs between the brokers in the URL, and a connection has only one. Give it once, after the list."
                  .formatted(Printable.quote(each.getKey())));
        }
      }
      all = all.with(given);
    }
    return all;
  }
}
