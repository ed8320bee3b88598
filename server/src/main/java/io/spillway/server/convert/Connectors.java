package io.spillway.server.convert;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillway.config.Printable;
import io.spillway.config.Setting;
import io.spillway.config.WireProtocol;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Converts a broker's connectors: one to the main port, and the rest to others. */
final class Connectors {
  private static final Pattern URI =
      Pattern.compile(
          "([\\w+]+)://(\\[[^\\]]+]|[^:/?;]+)(?::(\\d+))?/?(?:\\?(.*))?", Pattern.DOTALL);
  private static final String LOOPBACK = "(?i)localhost|127(\\.\\d+){3}|::1";

  /**
   * One connector. The options of its URI are children of its node.
   *
   * @param protocols what its port is to speak. That includes Spillway's own if JMS clients used
   *     it.
   */
  record Connector(Node node, String host, String port, boolean tls, Set<WireProtocol> protocols) {
    boolean servesJms() {
      return protocols.contains(WireProtocol.SPILLWAY);
    }
  }

  /** Converts the stores of a connector that has TLS, to keys with a prefix. */
  interface TlsConverter {
    void convert(Node connector, String prefix);
  }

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
   * Converts them all, and returns the one that has become the main port: of those for JMS clients,
   * the first with TLS, which HTTP then has too, or else the first. Call it once the users are
   * known.
   */
  static Optional<Node> convert(
      List<Connector> connectors, Accounts accounts, Conversion out, TlsConverter tls) {
    Connector main =
        connectors.stream()
            .max(Comparator.comparing(Connector::servesJms).thenComparing(Connector::tls))
            .orElse(null);
    if (main == null) {
      return Optional.empty();
    }
    boolean done =
        out.attempt(
            main.node,
            node -> {
              out.set(Setting.PORT, main.port);
              // If this fails the host stays unset, so nothing leaves the machine unencrypted.
              if (main.tls) {
                tls.convert(node, "");
              }
              convertHost(main, "", accounts, out);
              // The command line reaches a server by its own protocol.
              Set<WireProtocol> protocols = EnumSet.of(WireProtocol.SPILLWAY);
              protocols.addAll(main.protocols);
              setProtocols("", protocols, out);
            });
    Set<String> ports = new HashSet<>(Set.of(main.port));
    for (Connector other : connectors) {
      if (!other.equals(main)) {
        out.attempt(other.node, node -> convertOther(other, ports, accounts, out, tls));
      }
    }
    return done ? Optional.of(main.node) : Optional.empty();
  }

  private static void convertOther(
      Connector connector, Set<String> ports, Accounts accounts, Conversion out, TlsConverter tls) {
    String prefix = prefixFor(connector, out);
    Conversion.check(prefix + Setting.PORT.key(), connector.port);
    if (!connector.port.equals("0") && !ports.add(connector.port)) {
      throw new IllegalArgumentException(
          "Another connector has its port. Add it as listener.NAME, with a host of its own.");
    }
    // First, so that a failure leaves no port at all.
    if (connector.tls) {
      tls.convert(connector.node, prefix);
    }
    out.set(prefix + Setting.PORT.key(), connector.port);
    convertHost(connector, prefix, accounts, out);
    setProtocols(prefix, connector.protocols, out);
  }

  private static void setProtocols(String prefix, Set<WireProtocol> spoken, Conversion out) {
    String protocols =
        spoken.size() == WireProtocol.values().length
            ? "all"
            : spoken.stream().sorted().map(WireProtocol::label).collect(Collectors.joining(", "));
    if (!protocols.equals(out.valueOf(Setting.PROTOCOLS))) {
      out.set(prefix + Setting.PROTOCOLS.key(), protocols);
    }
  }

  /** Returns the start of its keys, with its own name as far as that is allowed and free. */
  private static String prefixFor(Connector connector, Conversion out) {
    String given = connector.node.get("name").map(Node::written).orElse("port-" + connector.port);
    String name = given.replaceAll("[^\\w-]", "-").replaceFirst("^(.{50}).+|^$", "$1-");
    String prefix = "listener." + name + ".";
    for (int n = 2; out.settings().containsKey(prefix + Setting.PORT.key()); n++) {
      prefix = "listener." + name + "-" + n + ".";
    }
    return prefix;
  }

  private static void convertHost(
      Connector connector, String prefix, Accounts accounts, Conversion out) {
    String certificates =
        out.settings().getOrDefault(prefix + Setting.CLIENT_CERTIFICATES.key(), "off");
    boolean passwords = accounts.hasUsers() && !out.valueOf(Setting.ALLOW_ANONYMOUS).equals("true");
    if (accounts.hasUsers() && !certificates.equals("off")) {
      out.left(
          connector.node,
          "In Spillway a trusted certificate is a login, as its common name, with no password.");
    }
    if (passwords || certificates.equals("required") || connector.host.matches(LOOPBACK)) {
      out.set(prefix + Setting.HOST.key(), connector.host);
    } else {
      out.left(
          connector.node,
          "Spillway stays on loopback, since anybody could connect. Add users or allowInsecure=true, and set %shost to %s."
              .formatted(prefix, Printable.quote(connector.host)));
    }
  }

  /**
   * Converts a key store and a trust store, or nothing if any part fails.
   *
   * @param suffix what follows {@code keyStore} and {@code trustStore} in the names of their paths
   * @param prefix what the keys of their port start with
   */
  static void convertStores(
      Node holder, String suffix, String prefix, boolean need, boolean want, Conversion out) {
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
    found.forEach((setting, value) -> out.set(prefix + setting.key(), value));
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
