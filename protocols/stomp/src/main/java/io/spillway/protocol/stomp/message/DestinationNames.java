package io.spillway.protocol.stomp.message;

import io.spillway.config.CompositeDestination;
import io.spillway.link.BrokerException;
import io.spillway.message.Address;
import io.spillway.protocol.foreign.Names;
import io.spillway.protocol.stomp.codec.ClientFrame;
import io.spillway.protocol.stomp.codec.Command;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Translates one client's names for destinations, which are ActiveMQ Classic's. A temporary
 * destination is created when the client first names it. Owned by the client's executor.
 */
public final class DestinationNames {
  private static final String OWN_QUEUE = "/temp-queue/";
  private static final String OWN_TOPIC = "/temp-topic/";

  /** So that both names of a temporary destination fit the heap that it is charged for. */
  private static final int MAX_OWN_LENGTH = 512;

  private static final List<Address.Kind> KINDS = List.of(Address.Kind.values());

  private final Function<Address.Kind, Address> createTemporary;
  private final Map<String, Address> ownByName = new HashMap<>();
  private final Map<Address, String> ownNames = new HashMap<>();

  public DestinationNames(Function<Address.Kind, Address> createTemporary) {
    this.createTemporary = createTemporary;
  }

  private static String prefixOf(Address.Kind kind) {
    return switch (kind) {
      case QUEUE -> "/queue/";
      case TOPIC -> "/topic/";
      case TEMPORARY_QUEUE -> "/remote-temp-queue/";
      case TEMPORARY_TOPIC -> "/remote-temp-topic/";
    };
  }

  /** Tells whether a name says what kind of destination it is. */
  static boolean hasPrefix(String name) {
    String text = name.strip();
    return kindOf(text) != null || isOwn(text);
  }

  private static boolean isOwn(String name) {
    return name.startsWith(OWN_QUEUE) || name.startsWith(OWN_TOPIC);
  }

  private static Address.@Nullable Kind kindOf(String name) {
    for (Address.Kind kind : KINDS) {
      if (name.startsWith(prefixOf(kind))) {
        return kind;
      }
    }
    return null;
  }

  /**
   * Returns the address of a frame's {@code destination}. A name with no prefix is a queue's,
   * unless one of Artemis's headers says otherwise.
   */
  public Address addressIn(ClientFrame frame) {
    String type =
        frame.header(frame.command() == Command.SEND ? "destination-type" : "subscription-type");
    return addressOf(frame.required("destination"), !"MULTICAST".equalsIgnoreCase(type));
  }

  Address addressOf(String name, boolean isQueueByDefault) {
    String text = name.strip();
    if (!CompositeDestination.isComposite(text)) {
      return single(text, isQueueByDefault);
    }
    List<String> names =
        Stream.of(text.split(",", -1)).map(String::strip).filter(each -> !each.isEmpty()).toList();
    if (names.size() > CompositeDestination.MAX_MEMBERS) {
      throw invalid("A list may have up to " + CompositeDestination.MAX_MEMBERS + " destinations.");
    }
    List<Address> members = names.stream().map(each -> single(each, isQueueByDefault)).toList();
    if (members.size() == 1) {
      return members.get(0);
    }
    String list =
        members.stream()
            .map(each -> each.kind().scheme() + each.name())
            .collect(Collectors.joining(","));
    return Names.checked(members.get(0).isQueue() ? Address.queue(list) : Address.topic(list));
  }

  private Address single(String name, boolean isQueueByDefault) {
    Address.Kind kind = kindOf(name);
    if (kind != null) {
      var address = new Address(kind, name.substring(prefixOf(kind).length()));
      return Names.checked(
          address.isTemporary() ? address : Address.named(address.name(), address.isQueue()));
    }
    if (isOwn(name)) {
      return ownByName.computeIfAbsent(name, this::createOwn);
    }
    try {
      return Names.checked(
          CompositeDestination.withoutScheme(Address.named(name, isQueueByDefault)));
    } catch (IllegalArgumentException e) {
      throw invalid(String.valueOf(e.getMessage()));
    }
  }

  private Address createOwn(String name) {
    if (name.length() > MAX_OWN_LENGTH) {
      throw invalid(
          "A temporary destination's name may have up to " + MAX_OWN_LENGTH + " characters.");
    }
    Address address =
        createTemporary.apply(
            name.startsWith(OWN_QUEUE)
                ? Address.Kind.TEMPORARY_QUEUE
                : Address.Kind.TEMPORARY_TOPIC);
    ownNames.put(address, name);
    return address;
  }

  private static BrokerException invalid(String why) {
    return new BrokerException(BrokerException.Reason.INVALID_DESTINATION, why);
  }

  /** Returns the name by which this client can send to an address. */
  public String nameOf(Address address) {
    try {
      if (CompositeDestination.isComposite(address.name())) {
        return CompositeDestination.members(address).stream()
            .map(this::nameOfSingle)
            .collect(Collectors.joining(","));
      }
      return nameOfSingle(CompositeDestination.withoutScheme(address));
    } catch (IllegalArgumentException malformed) {
      return nameOfSingle(address); // Nothing has checked an address for replies.
    }
  }

  private String nameOfSingle(Address address) {
    String own = address.isTemporary() ? ownNames.get(address) : null;
    return own != null ? own : prefixOf(address.kind()) + address.name();
  }
}
