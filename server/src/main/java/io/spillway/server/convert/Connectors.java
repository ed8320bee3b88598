package io.spillway.server.convert;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillway.config.Printable;
import io.spillway.config.Setting;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Chooses the one connector that Spillway's listener stands for, and converts its address. */
final class Connectors {
  private static final Pattern URI =
      Pattern.compile(
          "([\\w+]+)://(\\[[^\\]]+]|[^:/?;]+)(?::(\\d+))?/?(?:\\?(.*))?", Pattern.DOTALL);
  private static final String LOOPBACK = "(?i)localhost|127(\\.\\d+){3}|::1";

  /** One that JMS clients use. The options of its URI are children of its node. */
  record Connector(Node node, String host, String port, boolean tls) {}

  /** A URI without its options. */
  record Location(String scheme, String host, String port) {}

  private Connectors() {}

  /** Reads a URI, and adds its options to the connector's node. */
  static Location parse(Node connector, String uri, String separators) {
    Matcher parts = URI.matcher(uri);
    if (!parts.matches()) {
      throw new IllegalArgumentException("Its URI is not SCHEME://HOST:PORT?OPTIONS.");
    }
    for (String option : Objects.toString(parts.group(4), "").split(separators, -1)) {
      String[] pair = option.strip().split("=", 2);
      if (pair.length == 2) {
        connector.add(Node.Kind.OPTION, pair[0], connector.line(), decode(pair[1]));
      } else if (!option.isBlank()) {
        throw new IllegalArgumentException("An option of its URI has no '='.");
      }
    }
    return new Location(
        parts.group(1).toLowerCase(Locale.ROOT),
        parts.group(2).replaceAll("[\\[\\]]", ""),
        Objects.toString(parts.group(3), Setting.PORT.defaultText()));
  }

  private static String decode(String value) {
    try {
      return URLDecoder.decode(value, UTF_8);
    } catch (IllegalArgumentException e) {
      // Its own message shows a part of the value, which may be a password.
      throw new IllegalArgumentException("An option of its URI has a % that starts no escape.", e);
    }
  }

  /**
   * Converts the first connector with TLS, or else the first. Call it once the users are known.
   *
   * @param tls converts the stores of a connector that has TLS
   */
  static Optional<Node> convert(
      List<Connector> connectors, Accounts accounts, Conversion out, Consumer<Node> tls) {
    Connector chosen = connectors.stream().max(Comparator.comparing(Connector::tls)).orElse(null);
    if (chosen == null) {
      return Optional.empty();
    }
    for (Connector other : connectors) {
      if (!other.equals(chosen)) {
        out.noteWhole(
            Conversion.Level.LEFT,
            other.node,
            "Spillway has one port, for which line %s was used.".formatted(chosen.node.line()));
      }
    }
    boolean done =
        out.attempt(
            chosen.node,
            node -> {
              out.set(Setting.PORT, chosen.port);
              // If this fails the host stays unset, so nothing leaves the machine unencrypted.
              if (chosen.tls) {
                tls.accept(node);
              }
              convertHost(chosen, accounts, out);
            });
    return done ? Optional.of(chosen.node) : Optional.empty();
  }

  private static void convertHost(Connector connector, Accounts accounts, Conversion out) {
    String certificates = out.valueOf(Setting.CLIENT_CERTIFICATES);
    boolean passwords = accounts.hasUsers() && !out.valueOf(Setting.ALLOW_ANONYMOUS).equals("true");
    if (accounts.hasUsers() && !certificates.equals("off")) {
      out.left(
          connector.node,
          "In Spillway a trusted certificate is a login, as its common name, with no password.");
    }
    if (passwords || certificates.equals("required") || connector.host.matches(LOOPBACK)) {
      out.set(Setting.HOST, connector.host);
    } else {
      out.left(
          connector.node,
          "Spillway stays on loopback, since anybody could connect. Add users or allowInsecure=true, and set host to %s."
              .formatted(Printable.quote(connector.host)));
    }
  }

  /**
   * Converts a key store and a trust store, or nothing if any part fails.
   *
   * @param suffix what follows {@code keyStore} and {@code trustStore} in the names of their paths
   */
  static void convertStores(
      Node holder, String suffix, boolean need, boolean want, Conversion out) {
    Map<Setting, String> found = new EnumMap<>(Setting.class);
    found.put(Setting.KEY_STORE, pathOf(holder, "keyStore" + suffix, out));
    holder
        .get("keyStorePassword")
        .ifPresent(it -> found.put(Setting.KEY_STORE_PASSWORD, it.exactText()));
    if (need || want) {
      found.put(Setting.CLIENT_CERTIFICATES, need ? "required" : "optional");
      found.put(Setting.TRUST_STORE, pathOf(holder, "trustStore" + suffix, out));
      holder
          .get("trustStorePassword")
          .ifPresent(it -> found.put(Setting.TRUST_STORE_PASSWORD, it.exactText()));
    }
    found.forEach((setting, value) -> Conversion.check(setting.key(), value));
    found.forEach(out::set);
  }

  /** Both brokers have the directory of their XML file on the class path. */
  private static String pathOf(Node holder, String name, Conversion out) {
    Path path =
        out.directory()
            .resolve(holder.required(name).replaceFirst("^(file:(//(?=/))?|classpath:/?)", ""));
    if (!Files.isRegularFile(path)) {
      out.left(
          holder,
          "Its %s is not at %s. Put it there, or change the setting."
              .formatted(name, Printable.quote(path.toString())));
    }
    return path.normalize().toString();
  }
}
