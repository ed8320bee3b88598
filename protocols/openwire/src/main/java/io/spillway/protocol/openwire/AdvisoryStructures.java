package io.spillway.protocol.openwire;

import static java.util.Objects.requireNonNull;

import io.spillway.message.Address;
import io.spillway.message.Advisory;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import io.spillway.message.NestedValue;
import io.spillway.message.ValueCursor;
import io.spillway.protocol.openwire.message.Destinations;
import io.spillway.protocol.openwire.message.OutboundMessage;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ConnectionId;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.DataStructure;
import org.apache.activemq.command.DestinationInfo;
import org.apache.activemq.command.ProducerId;
import org.apache.activemq.command.ProducerInfo;
import org.apache.activemq.command.RemoveInfo;
import org.apache.activemq.command.SessionId;
import org.jspecify.annotations.Nullable;

/** Builds, from one advisory's properties, the data structure that Classic's would carry. */
final class AdvisoryStructures {
  /** A string in a command must take less than 32 KB, and a char takes up to three bytes. */
  private static final int MAX_TEXT_LENGTH = 10_000;

  private final EncodedMessage advisory;

  private AdvisoryStructures(EncodedMessage advisory) {
    this.advisory = advisory;
  }

  /** Sets the data structure of a message, if it is an advisory. */
  static void attach(ActiveMQDestination source, EncodedMessage stored, ActiveMQMessage message) {
    // A queue may hold what a client of an earlier release has sent to such a topic.
    if (source.isTopic()
        && !stored.persistent()
        && Advisory.TYPE.equals(message.getType())
        && Advisory.isTopic(stored.destination())) {
      message.setDataStructure(new AdvisoryStructures(stored).build());
    }
  }

  private @Nullable DataStructure build() {
    String event = text(Advisory.EVENT);
    boolean added = Advisory.ADDED.equals(event);
    String consumer = text(Advisory.CONSUMER_ID);
    String producer = text(Advisory.PRODUCER_ID);
    String connection = text(Advisory.CONNECTION_ID);
    if (event == null) {
      return null;
    } else if (!added && !event.equals(Advisory.REMOVED)) {
      return failedMessage();
    } else if (consumer != null) {
      var id = new ConsumerId(sessionIn(consumer), lastNumberIn(consumer));
      return added ? consumerInfo(id) : new RemoveInfo(id);
    } else if (producer != null) {
      var id = new ProducerId(sessionIn(producer), lastNumberIn(producer));
      return added ? producerInfo(id) : new RemoveInfo(id);
    } else if (connection != null) {
      var id = new ConnectionId(connection);
      return added ? connectionInfo(id) : new RemoveInfo(id);
    }
    return destinationInfo(address(), added);
  }

  static DestinationInfo destinationInfo(Address address, boolean added) {
    var info = new DestinationInfo();
    info.setDestination(Destinations.destinationOf(address));
    info.setOperationType(
        added ? DestinationInfo.ADD_OPERATION_TYPE : DestinationInfo.REMOVE_OPERATION_TYPE);
    return info;
  }

  private ConnectionInfo connectionInfo(ConnectionId id) {
    var info = new ConnectionInfo(id);
    info.setClientId(text(Advisory.CLIENT_ID));
    info.setUserName(text(Advisory.USER));
    info.setPassword("");
    String address = String.valueOf(text(Advisory.CLIENT_ADDRESS));
    info.setClientIp(address.contains(":") ? "tcp://" + address : "vm://" + address);
    return info;
  }

  private ConsumerInfo consumerInfo(ConsumerId id) {
    var info = new ConsumerInfo(id);
    info.setDestination(destination());
    info.setClientId(text(Advisory.CLIENT_ID));
    info.setSelector(text(Advisory.SELECTOR));
    info.setSubscriptionName(text(Advisory.SUBSCRIPTION));
    info.setNoLocal(Boolean.TRUE.equals(advisory.property(Advisory.NO_LOCAL)));
    return info;
  }

  private ProducerInfo producerInfo(ProducerId id) {
    var info = new ProducerInfo(id);
    info.setDestination(destination());
    return info;
  }

  private ActiveMQMessage failedMessage() {
    Map<String, @Nullable Object> properties = new LinkedHashMap<>();
    if (advisory.property(Advisory.PROPERTIES) instanceof NestedValue map) {
      for (ValueCursor entries = ValueCursor.over(map); entries.hasMore(); ) {
        properties.put(entries.name(), entries.value());
      }
    }
    EncodedMessage withoutBody =
        new MessageBuilder(address())
            .messageId(text(Advisory.MESSAGE_ID))
            .correlationId(text(Advisory.CORRELATION_ID))
            .type(text(Advisory.MESSAGE_TYPE))
            .timestamp(number(Advisory.TIMESTAMP))
            .expiration(number(Advisory.EXPIRATION))
            .priority((int) number(Advisory.PRIORITY))
            .persistent(Boolean.TRUE.equals(advisory.property(Advisory.PERSISTENT)))
            .properties(properties)
            .build();
    return OutboundMessage.of(withoutBody, 0, 1).message();
  }

  /** Reads the first two parts of {@code connection:session:number}. */
  private static SessionId sessionIn(String id) {
    String session = id.substring(0, id.lastIndexOf(':'));
    String connection = session.substring(0, session.lastIndexOf(':'));
    return new SessionId(new ConnectionId(connection), lastNumberIn(session));
  }

  private static long lastNumberIn(String id) {
    return Long.parseLong(id.substring(id.lastIndexOf(':') + 1));
  }

  private ActiveMQDestination destination() {
    return Destinations.destinationOf(address());
  }

  private Address address() {
    String text = requireNonNull(text(Advisory.DESTINATION));
    Address.Kind kind = requireNonNull(Address.Kind.ofScheme(text));
    return new Address(kind, text.substring(kind.scheme().length()));
  }

  private @Nullable String text(String name) {
    return advisory.property(name) instanceof String text && text.length() <= MAX_TEXT_LENGTH
        ? text
        : null;
  }

  private long number(String name) {
    return advisory.property(name) instanceof Number number ? number.longValue() : 0;
  }
}
