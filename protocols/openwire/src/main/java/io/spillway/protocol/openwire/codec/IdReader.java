package io.spillway.protocol.openwire.codec;

import io.spillway.config.CompositeDestination;
import io.spillway.config.Printable;
import io.spillway.message.Address;
import io.spillway.wire.ProtocolViolationException;
import java.util.Objects;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTempQueue;
import org.apache.activemq.command.ActiveMQTempTopic;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.command.BrokerId;
import org.apache.activemq.command.CommandTypes;
import org.apache.activemq.command.ConnectionId;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.DataStructure;
import org.apache.activemq.command.LocalTransactionId;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.ProducerId;
import org.apache.activemq.command.SessionId;
import org.apache.activemq.command.XATransactionId;
import org.jspecify.annotations.Nullable;

/** Reads the ids and destinations inside one frame. Used by one thread. */
final class IdReader {
  /** An id's text is a host name and a few numbers. An XA id's parts have 64 bytes at most. */
  static final int MAX_ID_LENGTH = 512;

  /** Only a message id and a local transaction's id hold another id. */
  private static final int MAX_DEPTH = 2;

  private final FrameFields in;
  private final MarshalCache cache;
  private final int version;
  private int depth;

  /** A list of destinations in the cache. Its members would take many times the room. */
  private record ListName(byte type, String name) {}

  IdReader(FrameFields in, MarshalCache cache, int version) {
    this.in = in;
    this.cache = cache;
    this.version = version;
  }

  /** Reads a field that may be an index into the marshal cache. */
  <T> @Nullable T cached(Class<T> kind) {
    if (!cache.isEnabled()) {
      return nested(kind);
    }
    boolean isNew = in.readFlag();
    int index = in.readUnsignedShort();
    if (!isNew) {
      Object entry = cache.get(index);
      return as(kind, entry instanceof ListName list ? destination(list.type, list.name) : entry);
    }
    T value = nested(kind);
    Object entry =
        value instanceof ActiveMQDestination list && list.isComposite()
            ? new ListName(list.getDataStructureType(), list.getPhysicalName())
            : value;
    cache.put(index, entry, sizeOf(value));
    return value;
  }

  private static int sizeOf(@Nullable Object entry) {
    if (entry instanceof ActiveMQDestination destination) {
      return destination.getPhysicalName().length();
    } else if (entry instanceof XATransactionId xid) {
      return xid.getGlobalTransactionId().length + xid.getBranchQualifier().length;
    } else if (entry instanceof LocalTransactionId local) {
      return local.getConnectionId().getValue().length();
    }
    if (entry instanceof MessageId) {
      throw new ProtocolViolationException("it put a message's id into its marshal cache");
    }
    return entry == null ? 0 : entry.toString().length();
  }

  <T> @Nullable T nested(Class<T> kind) {
    if (!in.readFlag()) {
      return null;
    }
    if (++depth > MAX_DEPTH) {
      throw new ProtocolViolationException("it sent ids that are nested too deeply");
    }
    DataStructure value = read(in.readByte());
    depth--;
    return as(kind, value);
  }

  /** Skips a list of ids, which only brokers in a network use. */
  void skipList() {
    for (int left = in.readFlag() ? in.readUnsignedShort() : 0; left > 0; left--) {
      nested(DataStructure.class);
    }
  }

  static <T> T required(@Nullable T value, String what) {
    if (value == null) {
      throw new ProtocolViolationException("it left out " + what);
    }
    return value;
  }

  private static <T> @Nullable T as(Class<T> kind, @Nullable Object value) {
    if (value != null && !kind.isInstance(value)) {
      throw new ProtocolViolationException(
          "it sent a %s in place of a %s"
              .formatted(value.getClass().getSimpleName(), kind.getSimpleName()));
    }
    return kind.cast(value);
  }

  private DataStructure read(byte type) {
    return switch (type) {
      case CommandTypes.ACTIVEMQ_QUEUE,
          CommandTypes.ACTIVEMQ_TOPIC,
          CommandTypes.ACTIVEMQ_TEMP_QUEUE,
          CommandTypes.ACTIVEMQ_TEMP_TOPIC ->
          destination(type, required(in.readString(), "a destination's name"));
      case CommandTypes.BROKER_ID -> new BrokerId(idText());
      case CommandTypes.CONNECTION_ID -> new ConnectionId(idText());
      case CommandTypes.SESSION_ID -> sessionId();
      case CommandTypes.CONSUMER_ID -> new ConsumerId(sessionId(), in.readLong());
      case CommandTypes.PRODUCER_ID -> producerId();
      case CommandTypes.MESSAGE_ID -> messageId();
      case CommandTypes.ACTIVEMQ_LOCAL_TRANSACTION_ID -> localTransactionId();
      case CommandTypes.ACTIVEMQ_XA_TRANSACTION_ID -> xaTransactionId();
      default ->
          throw new ProtocolViolationException(
              "it sent a structure of type " + type + " in place of an id or a destination");
    };
  }

  private static ActiveMQDestination destination(byte type, String text) {
    // A client applies a name's options itself, and does not send them.
    int options = text.indexOf('?');
    String name = options < 0 ? text : text.substring(0, options);
    if (name.length() > Address.MAX_NAME_LENGTH || hasTooManyMembers(name)) {
      return new OversizedDestination();
    }
    try {
      return switch (type) {
        case CommandTypes.ACTIVEMQ_QUEUE -> new ActiveMQQueue(name);
        case CommandTypes.ACTIVEMQ_TOPIC -> new ActiveMQTopic(name);
        case CommandTypes.ACTIVEMQ_TEMP_QUEUE -> new ActiveMQTempQueue(name);
        default -> new ActiveMQTempTopic(name);
      };
    } catch (IllegalArgumentException empty) {
      throw new ProtocolViolationException(
          "it sent the destination " + Printable.quote(name) + ", which lacks a name");
    }
  }

  private static boolean hasTooManyMembers(String name) {
    return name.indexOf(',') >= 0
        && name.chars().filter(c -> c == ',').count() > CompositeDestination.MAX_MEMBERS;
  }

  private String idText() {
    String text = required(in.readString(), "the text of an id");
    checkIdLength(text.length());
    return text;
  }

  private SessionId sessionId() {
    return new SessionId(new ConnectionId(idText()), in.readLong());
  }

  private ProducerId producerId() {
    var id = new ProducerId();
    id.setConnectionId(idText());
    id.setValue(in.readLong());
    id.setSessionId(in.readLong());
    return id;
  }

  private MessageId messageId() {
    String text = version >= 10 ? in.readString() : null;
    ProducerId producer = required(cached(ProducerId.class), "the producer in a message's id");
    var id = new MessageId(producer, in.readLong());
    id.setTextView(text);
    id.setBrokerSequenceId(in.readLong());
    return id;
  }

  private LocalTransactionId localTransactionId() {
    long number = in.readLong();
    ConnectionId connection = required(cached(ConnectionId.class), "a transaction's connection");
    return new LocalTransactionId(connection, number);
  }

  private XATransactionId xaTransactionId() {
    var id = new XATransactionId();
    id.setFormatId(in.readInt());
    id.setGlobalTransactionId(xidPart());
    id.setBranchQualifier(xidPart());
    return id;
  }

  private byte[] xidPart() {
    byte[] part = Objects.requireNonNullElse(in.readBytes(), new byte[0]);
    checkIdLength(part.length);
    return part;
  }

  private static void checkIdLength(int length) {
    if (length > MAX_ID_LENGTH) {
      throw new ProtocolViolationException(
          "it sent an id of length " + length + ", and the limit is " + MAX_ID_LENGTH);
    }
  }
}
