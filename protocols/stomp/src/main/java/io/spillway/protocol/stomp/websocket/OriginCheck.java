package io.spillway.protocol.stomp.websocket;

import io.netty.util.NetUtil;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which pages may open a WebSocket. A browser lets any site connect to any address, such as
 * a broker on its user's own machine, and only says which site that is.
 */
public final class OriginCheck {
  private static final Pattern ORIGIN =
      Pattern.compile("(?:http|ws)s?://(\\[([\\p{XDigit}:.]++)]|[\\w.-]++)(?::\\d{1,5})?");

  private final Set<String> listed;
  private final Set<String> ownNames;

  /**
   * Makes a check.
   *
   * @param listed the foreign origins that are allowed, among which {@code *} stands for all
   * @param ownNames this server's host names, besides localhost
   */
  public OriginCheck(List<String> listed, List<String> ownNames) {
    this.listed = listed.stream().map(OriginCheck::normalized).collect(Collectors.toSet());
    this.ownNames =
        Stream.concat(ownNames.stream(), Stream.of("localhost"))
            .map(name -> name.toLowerCase(Locale.ROOT))
            .collect(Collectors.toSet());
  }

  /** Returns an origin as a browser writes it. */
  private static String normalized(String origin) {
    return origin
        .toLowerCase(Locale.ROOT)
        .replaceFirst("/$", "")
        .replaceFirst("^(http://.*):80$", "$1")
        .replaceFirst("^(https://.*):443$", "$1");
  }

  /** Takes the headers {@code Origin} and {@code Host}. A client with no origin is no page. */
  boolean allows(@Nullable String origin, @Nullable String host) {
    return origin == null
        || listed.contains("*")
        || listed.contains(normalized(origin))
        || (host != null && isOwn(origin.toLowerCase(Locale.ROOT), host));
  }

  /** The same host is not enough, since a site can point its own name at this server. */
  private boolean isOwn(String origin, String host) {
    Matcher parts = ORIGIN.matcher(origin);
    if (!parts.matches() || !origin.substring(parts.start(1)).equalsIgnoreCase(host)) {
      return false;
    }
    String name = parts.group(parts.group(2) != null ? 2 : 1);
    return ownNames.contains(name)
        || NetUtil.isValidIpV4Address(name)
        || NetUtil.isValidIpV6Address(name);
  }
}
