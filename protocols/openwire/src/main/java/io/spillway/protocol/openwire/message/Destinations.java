package io.spillway.protocol.openwire.message;

import io.spillway.config.CompositeDestination;
import io.spillway.link.BrokerException;
import io.spillway.message.Address;
import io.spillway.protocol.openwire.codec.OversizedDestination;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.StringJoiner;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTempQueue;
import org.apache.activemq.command.ActiveMQTempTopic;
import org.apache.activemq.command.ActiveMQTopic;

/**
 * Translates destinations. Lists and wildcards are written alike on both sides. A Classic client
 * names its temporary destinations itself, always with a colon. Those names get Spillway's prefix,
 * so that our own client can reply to one by its name alone.
 */
public final class Destinations {
  private static final String TEMPORARY_PREFIX =
      Address.temporary(Address.Kind.TEMPORARY_QUEUE, "").name();

  private Destinations() {}

  /**
   * Returns the address that a client means.
   *
   * @throws BrokerException if the name is too long, or lists too many destinations
   */
  public static Address addressOf(ActiveMQDestination destination) {
    Address address = destination.isComposite() ? listOf(destination) : single(destination);
    if (destination instanceof OversizedDestination || !Address.isValidName(address.name())) {
      throw new BrokerException(
          BrokerException.Reason.INVALID_DESTINATION,
          "A destination's name may have up to %s characters, and list up to %s destinations."
              .formatted(Address.MAX_NAME_LENGTH, CompositeDestination.MAX_MEMBERS));
    }
    return address;
  }

  private static Address single(ActiveMQDestination destination) {
    String name = destination.getPhysicalName();
    if (!destination.isTemporary()) {
      return Address.named(name, destination.isQueue());
    }
    Address.Kind kind =
        destination.isQueue() ? Address.Kind.TEMPORARY_QUEUE : Address.Kind.TEMPORARY_TOPIC;
    return isClassicName(name) && !name.startsWith(TEMPORARY_PREFIX)
        ? Address.temporary(kind, name)
        : new Address(kind, name);
  }

  private static Address listOf(ActiveMQDestination list) {
    String names = list.getPhysicalName();
    if (list.isTemporary() || names.contains("temp-")) {
      var members = new StringJoiner(",", "", ",");
      for (ActiveMQDestination member : list.getCompositeDestinations()) {
        Address address = single(member);
        members.add(address.kind().scheme() + address.name());
      }
      names = members.toString();
    }
    return list.isQueue() ? Address.queue(names) : Address.topic(names);
  }

  private static boolean isClassicName(String temporaryName) {
    return temporaryName.indexOf(':') >= 0;
  }

  /** Returns a destination as a Classic client sees it. */
  public static ActiveMQDestination destinationOf(Address address) {
    String name = address.name();
    if (address.isTemporary() && isClassicName(name) && name.startsWith(TEMPORARY_PREFIX)) {
      name = name.substring(TEMPORARY_PREFIX.length());
    } else if (name.indexOf(',') >= 0) {
      name = name.replaceAll("://" + TEMPORARY_PREFIX + "(?=[^,]*:)", "://");
    }
    try {
      ActiveMQDestination destination = create(address.kind(), name);
      // Without its options, as the client will read it.
      return name.indexOf('?') < 0
          ? destination
          : create(address.kind(), destination.getPhysicalName());
    } catch (IllegalArgumentException notForClassic) {
      // The client would drop its connection over such a name, each time that it was delivered.
      return create(address.kind(), URLEncoder.encode(name, StandardCharsets.UTF_8));
    }
  }

  private static ActiveMQDestination create(Address.Kind kind, String name) {
    return switch (kind) {
      case QUEUE -> new ActiveMQQueue(name);
      case TOPIC -> new ActiveMQTopic(name);
      case TEMPORARY_QUEUE -> new ActiveMQTempQueue(name);
      case TEMPORARY_TOPIC -> new ActiveMQTempTopic(name);
    };
  }
}
