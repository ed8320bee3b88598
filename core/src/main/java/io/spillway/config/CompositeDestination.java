package io.spillway.config;

import io.spillway.message.Address;
import java.util.List;
import java.util.stream.Stream;

/** Reads ActiveMQ Classic's lists of destinations, such as {@code orders, topic://audit}. */
public final class CompositeDestination {
  /** The most members of one list. */
  public static final int MAX_MEMBERS = 100;

  private CompositeDestination() {}

  /** Tells whether a name is a list. One such as {@code cn=a,ou=b} is a single name. */
  public static boolean isComposite(String name) {
    return name.indexOf(',') > 0 && name.indexOf('=') < 0;
  }

  /**
   * Returns the distinct members of a list, which may have just one. A member with no scheme is of
   * the list's own kind.
   *
   * @throws IllegalArgumentException if there are none or too many, or one is only a scheme
   */
  public static List<Address> members(Address list) {
    List<Address> members =
        Stream.of(list.name().split(",", -1))
            .map(String::strip)
            .filter(name -> !name.isEmpty())
            .map(name -> withoutScheme(Address.named(name, list.isQueue())))
            .distinct()
            .toList();
    if (members.isEmpty() || members.size() > MAX_MEMBERS) {
      throw new IllegalArgumentException(
          "A list has from 1 to %s destinations, not %s.".formatted(MAX_MEMBERS, members.size()));
    }
    return members;
  }

  /**
   * Returns what a name such as {@code topic://news} stands for; the same address if it has no
   * scheme.
   *
   * @throws IllegalArgumentException if nothing follows the scheme
   */
  public static Address withoutScheme(Address address) {
    Address.Kind kind = Address.Kind.ofScheme(address.name());
    if (kind == null) {
      return address;
    }
    var bare = new Address(kind, address.name().substring(kind.scheme().length()));
    if (bare.name().isBlank()) {
      throw new IllegalArgumentException("A name must follow '" + kind.scheme() + "'.");
    }
    return bare.isTemporary() ? bare : Address.named(bare.name(), bare.isQueue());
  }
}
