package io.spillway.config;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One port of a listener. A further port takes neither address nor TLS from the main one, so that
 * adding a port never exposes more than its own keys say.
 *
 * @param name the NAME of its {@code listener.NAME} keys; empty for the main port
 */
public record PortSettings(
    String name,
    String host,
    int port,
    Set<WireProtocol> protocols,
    ClientCertificates clientCertificates,
    TlsSettings tls) {
  private static final int MAX_OTHER_PORTS = 32;
  private static final Pattern NAME = Pattern.compile("[\\w-]{1,64}");

  /** Whether a TLS port asks its clients for certificates. */
  public enum ClientCertificates {
    OFF,
    OPTIONAL,
    REQUIRED
  }

  public PortSettings {
    if (clientCertificates != ClientCertificates.OFF
        && (tls.keys() == null || tls.trust() == null)) {
      throw new IllegalArgumentException(
          "Setting '%1$sclientCertificates' needs a %1$skeyStore, and a %1$strustStore that says which certificates to accept."
              .formatted(prefixOf(name)));
    }
  }

  /** Returns the key by which this port is given what a plain key gives the main one. */
  public String keyOf(Setting plain) {
    return prefixOf(name) + plain.key();
  }

  private static String prefixOf(String name) {
    return name.isEmpty() ? "" : SettingKey.LISTENER + name + ".";
  }

  /** Returns the main port, and then the others by name. */
  static List<PortSettings> allOf(Settings given) {
    Set<String> names = new TreeSet<>();
    for (Assignment assignment : given.assignments()) {
      if (assignment.key().text().startsWith(SettingKey.LISTENER)) {
        checkOther(assignment.key(), given);
        names.add(assignment.key().qualifier());
      }
    }
    if (names.size() > MAX_OTHER_PORTS) {
      throw new IllegalArgumentException(
          "The settings name %d further listeners, and the limit is %d."
              .formatted(names.size(), MAX_OTHER_PORTS));
    }
    List<PortSettings> ports = new ArrayList<>();
    ports.add(of("", given, EnumSet.allOf(WireProtocol.class)));
    names.forEach(name -> ports.add(of(name, given, ports.get(0).protocols())));
    return List.copyOf(ports);
  }

  private static void checkOther(SettingKey key, Settings given) {
    String port = prefixOf(key.qualifier()) + Setting.PORT.key();
    if (!NAME.matcher(key.qualifier()).matches()) {
      throw new IllegalArgumentException(
          "Setting %s is invalid. A listener's name is 1 to 64 letters, digits, '-' and '_'."
              .formatted(Printable.quote(key.text())));
    } else if (given.given(port) == null) {
      throw new IllegalArgumentException(
          "Setting '%s' is for a listener that has no port. Add '%s', or correct the name."
              .formatted(key.text(), port));
    }
  }

  private static PortSettings of(String name, Settings given, Set<WireProtocol> byDefault) {
    String prefix = prefixOf(name);
    String protocols = prefix + Setting.PROTOCOLS.key();
    return new PortSettings(
        name,
        (String) valueOf(given, prefix, Setting.HOST),
        Math.toIntExact((long) valueOf(given, prefix, Setting.PORT)),
        given.given(protocols) instanceof String text ? protocolsIn(protocols, text) : byDefault,
        (ClientCertificates) valueOf(given, prefix, Setting.CLIENT_CERTIFICATES),
        TlsSettings.of(given, prefix));
  }

  private static Object valueOf(Settings given, String prefix, Setting plain) {
    return requireNonNullElse(given.given(prefix + plain.key()), plain.constantDefault());
  }

  private static Set<WireProtocol> protocolsIn(String key, String text) {
    if (text.equalsIgnoreCase("all")) {
      return EnumSet.allOf(WireProtocol.class);
    }
    Set<WireProtocol> protocols = EnumSet.noneOf(WireProtocol.class);
    for (String word : text.toLowerCase(Locale.ROOT).split(",", -1)) {
      protocols.add(
          Stream.of(WireProtocol.values())
              .filter(protocol -> protocol.label().equals(word.strip()))
              .findAny()
              .orElseThrow(
                  () ->
                      new IllegalArgumentException(
                          "Setting '%s' cannot be %s: expected %s."
                              .formatted(
                                  key, Secrets.quoteValue(text), Setting.PROTOCOLS.expected()))));
    }
    return protocols;
  }

  /** Tells whether a client could log in with a certificate, on any port. */
  static boolean anyAsksForCertificates(Settings given) {
    return given.assignments().stream()
        .anyMatch(
            each -> each.value() instanceof ClientCertificates it && it != ClientCertificates.OFF);
  }
}
