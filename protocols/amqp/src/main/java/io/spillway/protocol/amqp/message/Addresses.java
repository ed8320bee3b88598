package io.spillway.protocol.amqp.message;

import static java.util.Objects.requireNonNullElse;

import io.spillway.message.Address;
import io.spillway.protocol.foreign.Names;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Translates between AMQP's addresses and destinations. */
public final class Addresses {
  /** The values of the annotations that give a kind of destination, from 0. */
  static final List<Address.Kind> JMS_KINDS =
      List.of(
          Address.Kind.QUEUE,
          Address.Kind.TOPIC,
          Address.Kind.TEMPORARY_QUEUE,
          Address.Kind.TEMPORARY_TOPIC);

  private Addresses() {}

  /**
   * Returns the destination that an address names, or throws if no destination can have that name.
   *
   * @param kind what a capability or an annotation says, which counts if there is no scheme
   */
  public static Address parse(String address, Address.@Nullable Kind kind) {
    return Names.checked(parseUnchecked(address, kind));
  }

  static Address parseUnchecked(String address, Address.@Nullable Kind kind) {
    Address.Kind byScheme = Address.Kind.ofScheme(address);
    String name = byScheme == null ? address : address.substring(byScheme.scheme().length());
    Address.Kind chosen =
        byScheme != null ? byScheme : requireNonNullElse(kind, Address.Kind.QUEUE);
    var given = new Address(chosen, name);
    return given.isTemporary() ? given : Address.named(name, given.isQueue());
  }

  /** Returns an address that leads to a destination with no capability or annotation beside it. */
  public static String format(Address destination) {
    boolean plain =
        parseUnchecked(destination.name(), null).equals(destination) && destination.isQueue();
    return plain ? destination.name() : destination.kind().scheme() + destination.name();
  }
}
