package io.spillway.config;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a broker listens, and whether it speaks TLS there.
 *
 * @param options what a member of a failover list has of its own
 */
public record Endpoint(String host, int port, boolean tls, Settings options) {
  private static final int DEFAULT_PORT = 61_616;
  private static final Pattern FORM =
      Pattern.compile(
          "(tcp|ssl)://(\\[[\\p{XDigit}:.]++(?:%\\w++)?]|[\\w.-]++)(?::(\\d{1,5}))?/?",
          Pattern.CASE_INSENSITIVE);

  public Endpoint(String host, int port, boolean tls) {
    this(host, port, tls, Settings.none());
  }

  Endpoint withOptions(Settings own) {
    return new Endpoint(host, port, tls, own);
  }

  /** Reads {@code tcp://HOST:PORT} or {@code ssl://HOST:PORT}; null if it is neither. */
  public static @Nullable Endpoint parse(String text) {
    Matcher parts = FORM.matcher(text.strip());
    if (!parts.matches()) {
      return null;
    }
    int port = parts.group(3) == null ? DEFAULT_PORT : Integer.parseInt(parts.group(3));
    String host = parts.group(2).replace("[", "").replace("]", "");
    return port >= 1 && port <= 65_535
        ? new Endpoint(host, port, parts.group(1).equalsIgnoreCase("ssl"))
        : null;
  }

  /** Tells whether both are written with the same host and port. */
  public boolean isAt(Endpoint other) {
    return port == other.port && host.equalsIgnoreCase(other.host);
  }

  /** Leaves the options out. */
  @Override
  public String toString() {
    String shownHost = host.contains(":") ? "[" + host + "]" : host;
    return (tls ? "ssl://" : "tcp://") + shownHost + ":" + port;
  }
}
