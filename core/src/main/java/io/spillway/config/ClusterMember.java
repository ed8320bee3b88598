package io.spillway.config;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A node of a cluster: its name, and the address at which the other nodes reach it. */
public record ClusterMember(String name, String host, int port) {
  /** The most nodes in a cluster. */
  public static final int MAX_MEMBERS = 9;

  static final String NAME_RULE = "1 to 64 letters, digits, '-' and '_'";
  static final Pattern NAME = Pattern.compile("[\\w-]{1,64}");

  /** Only what is loopback by its spelling, since a name may resolve otherwise tomorrow. */
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|::1|(0{1,4}:){7}0{0,3}1");

  /**
   * Reads {@code NAME=HOST:PORT}.
   *
   * @throws IllegalArgumentException if it is anything else
   */
  public static ClusterMember parse(String text) {
    String[] parts = text.split("=", 2);
    Endpoint address = parts.length == 2 ? parseAddress(parts[1]) : null;
    if (address == null) {
      throw new IllegalArgumentException(
          "Expected a member as NAME=HOST:PORT, not " + Printable.quote(text.strip()) + ".");
    }
    String name = parts[0].strip();
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "A node's name is %s, not %s.".formatted(NAME_RULE, Printable.quote(name)));
    }
    return new ClusterMember(name, address.host(), address.port());
  }

  /** Reads {@code HOST:PORT}; null if it is anything else. */
  static @Nullable Endpoint parseAddress(String text) {
    return text.strip().matches(".*:\\d+") ? Endpoint.parse("tcp://" + text.strip()) : null;
  }

  /** Reads members that are separated by commas, no two of which share a name or an address. */
  static Members parseAll(String text) {
    List<ClusterMember> members = new ArrayList<>();
    for (String part : text.replaceFirst(",\\s*+$", "").split(",", -1)) {
      if (members.size() == MAX_MEMBERS) {
        throw new IllegalArgumentException("A cluster has at most " + MAX_MEMBERS + " members.");
      }
      ClusterMember member = parse(part);
      members.forEach(member::checkDiffersFrom);
      members.add(member);
    }
    return new Members(List.copyOf(members));
  }

  /** The value of {@code cluster.members}. */
  record Members(List<ClusterMember> list) {}

  private void checkDiffersFrom(ClusterMember other) {
    if (name.equalsIgnoreCase(other.name)) {
      throw new IllegalArgumentException("Two members are called '" + name + "'.");
    } else if (address().equalsIgnoreCase(other.address())) {
      throw new IllegalArgumentException(
          "Members '%s' and '%s' are both at %s.".formatted(other.name, name, address()));
    }
  }

  /** Returns HOST:PORT, with brackets around an IPv6 address. */
  public String address() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }

  /** Tells whether only this machine can reach it. */
  public boolean isLoopback() {
    return LOOPBACK.matcher(host).matches();
  }

  @Override
  public String toString() {
    return name + "=" + address();
  }
}
