package io.spillway.protocol.openwire.codec;

import static io.spillway.protocol.openwire.codec.IdReader.required;

import io.spillway.wire.ProtocolViolationException;
import org.apache.activemq.command.ActiveMQBlobMessage;
import org.apache.activemq.command.ActiveMQBytesMessage;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQMapMessage;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQObjectMessage;
import org.apache.activemq.command.ActiveMQStreamMessage;
import org.apache.activemq.command.ActiveMQTextMessage;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.CommandTypes;
import org.apache.activemq.command.ConnectionControl;
import org.apache.activemq.command.ConnectionId;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.ConsumerControl;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.DataStructure;
import org.apache.activemq.command.DestinationInfo;
import org.apache.activemq.command.FlushCommand;
import org.apache.activemq.command.KeepAliveInfo;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.MessagePull;
import org.apache.activemq.command.ProducerId;
import org.apache.activemq.command.ProducerInfo;
import org.apache.activemq.command.RemoveInfo;
import org.apache.activemq.command.RemoveSubscriptionInfo;
import org.apache.activemq.command.Response;
import org.apache.activemq.command.SessionId;
import org.apache.activemq.command.SessionInfo;
import org.apache.activemq.command.ShutdownInfo;
import org.apache.activemq.command.TransactionId;
import org.apache.activemq.command.TransactionInfo;
import org.apache.activemq.util.ByteSequence;
import org.jspecify.annotations.Nullable;

/**
 * Reads the command in one frame. It knows only the commands that a JMS client sends, and the type
 * of each of their fields, so no frame chooses what is constructed. Used by one thread.
 */
final class CommandReader {
  /** An advisory that a client passes on holds a command, which may be another advisory. */
  private static final int MAX_DEPTH = 4;

  private final FrameFields in;
  private final IdReader ids;
  private final int version;
  private int depth;

  /** Starts after the frame's size and type. */
  CommandReader(ByteReader frame, WireFormat format, MarshalCache cache) {
    this.in = new FrameFields(frame, format.tight());
    this.ids = new IdReader(in, cache, format.version());
    this.version = format.version();
  }

  static boolean isMessage(byte type) {
    return type >= CommandTypes.ACTIVEMQ_MESSAGE && type <= CommandTypes.ACTIVEMQ_BLOB_MESSAGE;
  }

  Command read(byte type) {
    int commandId = in.readInt();
    boolean responseRequired = in.readFlag();
    Command command = fields(type);
    command.setCommandId(commandId);
    command.setResponseRequired(responseRequired);
    return command;
  }

  /** Reads only what is needed to answer a command. */
  Refusal refuse(Failure failure) {
    return new Refusal(in.readInt(), in.readFlag(), failure, null);
  }

  /** Reads a message as far as its content, of which only the size is kept. */
  Refusal refuseMessage(byte type, Failure failure, int frameBytes) {
    int commandId = in.readInt();
    boolean responseRequired = in.readFlag();
    ActiveMQMessage head = messageHead(type);
    head.setCommandId(commandId);
    head.setResponseRequired(responseRequired);
    head.setContent(new ByteSequence(new byte[0], 0, frameBytes));
    return new Refusal(commandId, responseRequired, failure, head);
  }

  private Command fields(byte type) {
    return switch (type) {
      case CommandTypes.CONNECTION_INFO -> connectionInfo();
      case CommandTypes.SESSION_INFO -> new SessionInfo(id(SessionId.class));
      case CommandTypes.CONSUMER_INFO -> consumerInfo();
      case CommandTypes.PRODUCER_INFO -> producerInfo();
      case CommandTypes.TRANSACTION_INFO -> transactionInfo();
      case CommandTypes.DESTINATION_INFO -> destinationInfo();
      case CommandTypes.REMOVE_SUBSCRIPTION_INFO -> removeSubscriptionInfo();
      case CommandTypes.KEEP_ALIVE_INFO -> new KeepAliveInfo();
      case CommandTypes.SHUTDOWN_INFO -> new ShutdownInfo();
      case CommandTypes.REMOVE_INFO -> removeInfo();
      case CommandTypes.FLUSH_COMMAND -> new FlushCommand();
      case CommandTypes.CONSUMER_CONTROL -> consumerControl();
      case CommandTypes.CONNECTION_CONTROL -> connectionControl();
      case CommandTypes.MESSAGE_PULL -> messagePull();
      case CommandTypes.MESSAGE_ACK -> messageAck();
      case CommandTypes.RESPONSE -> response();
      default -> message(type);
    };
  }

  private <T> T id(Class<T> kind) {
    T id = ids.cached(kind);
    return id != null ? id : required(null, "a command's " + kind.getSimpleName());
  }

  private ConnectionInfo connectionInfo() {
    var info = new ConnectionInfo(id(ConnectionId.class));
    info.setClientId(in.readString());
    info.setPassword(in.readString());
    info.setUserName(in.readString());
    ids.skipList();
    info.setBrokerMasterConnector(in.readFlag());
    info.setManageable(in.readFlag());
    info.setClientMaster(in.readFlag());
    info.setFaultTolerant(in.readFlag());
    info.setFailoverReconnect(in.readFlag());
    info.setClientIp(in.readString());
    return info;
  }

  private ConsumerInfo consumerInfo() {
    var info = new ConsumerInfo(id(ConsumerId.class));
    info.setBrowser(in.readFlag());
    info.setDestination(id(ActiveMQDestination.class));
    info.setPrefetchSize(in.readInt());
    info.setMaximumPendingMessageLimit(in.readInt());
    info.setDispatchAsync(in.readFlag());
    info.setSelector(in.readString());
    info.setClientId(version >= 10 ? in.readString() : null);
    info.setSubscriptionName(in.readString());
    info.setNoLocal(in.readFlag());
    info.setExclusive(in.readFlag());
    info.setRetroactive(in.readFlag());
    info.setPriority(in.readByte());
    ids.skipList();
    if (in.readFlag()) {
      throw new ProtocolViolationException("it sent a filter that only a network bridge uses");
    }
    info.setNetworkSubscription(in.readFlag());
    info.setOptimizedAcknowledge(in.readFlag());
    info.setNoRangeAcks(in.readFlag());
    ids.skipList();
    return info;
  }

  private ProducerInfo producerInfo() {
    var info = new ProducerInfo(id(ProducerId.class));
    info.setDestination(ids.cached(ActiveMQDestination.class));
    ids.skipList();
    info.setDispatchAsync(in.readFlag());
    info.setWindowSize(in.readInt());
    return info;
  }

  private TransactionInfo transactionInfo() {
    var info =
        new TransactionInfo(id(ConnectionId.class), ids.cached(TransactionId.class), in.readByte());
    if (info.getType() != TransactionInfo.RECOVER) {
      required(info.getTransactionId(), "a transaction's id");
    }
    return info;
  }

  private DestinationInfo destinationInfo() {
    var info = new DestinationInfo();
    info.setConnectionId(ids.cached(ConnectionId.class));
    info.setDestination(id(ActiveMQDestination.class));
    info.setOperationType(in.readByte());
    info.setTimeout(in.readLong());
    ids.skipList();
    return info;
  }

  private RemoveSubscriptionInfo removeSubscriptionInfo() {
    var info = new RemoveSubscriptionInfo();
    info.setConnectionId(ids.cached(ConnectionId.class));
    info.setSubscriptionName(in.readString());
    info.setClientId(in.readString());
    return info;
  }

  private RemoveInfo removeInfo() {
    var info = new RemoveInfo(id(DataStructure.class));
    info.setLastDeliveredSequenceId(in.readLong());
    return info;
  }

  private ConsumerControl consumerControl() {
    var control = new ConsumerControl();
    control.setDestination(ids.nested(ActiveMQDestination.class));
    control.setClose(in.readFlag());
    control.setConsumerId(required(ids.nested(ConsumerId.class), "a consumer's id"));
    control.setPrefetch(in.readInt());
    control.setFlush(in.readFlag());
    control.setStart(in.readFlag());
    control.setStop(in.readFlag());
    return control;
  }

  private ConnectionControl connectionControl() {
    var control = new ConnectionControl();
    control.setClose(in.readFlag());
    control.setExit(in.readFlag());
    control.setFaultTolerant(in.readFlag());
    control.setResume(in.readFlag());
    control.setSuspend(in.readFlag());
    control.setConnectedBrokers(in.readString());
    control.setReconnectTo(in.readString());
    control.setRebalanceConnection(in.readFlag());
    control.setToken(in.readBytes());
    return control;
  }

  private MessagePull messagePull() {
    var pull = new MessagePull();
    pull.setConsumerId(id(ConsumerId.class));
    pull.setDestination(ids.cached(ActiveMQDestination.class));
    pull.setTimeout(in.readLong());
    pull.setCorrelationId(in.readString());
    pull.setMessageId(ids.nested(MessageId.class));
    return pull;
  }

  private MessageAck messageAck() {
    var ack = new MessageAck();
    ack.setDestination(ids.cached(ActiveMQDestination.class));
    ack.setTransactionId(ids.cached(TransactionId.class));
    ack.setConsumerId(id(ConsumerId.class));
    ack.setAckType(in.readByte());
    ack.setFirstMessageId(ids.nested(MessageId.class));
    ack.setLastMessageId(required(ids.nested(MessageId.class), "the id that it acknowledges"));
    ack.setMessageCount(in.readInt());
    if (in.readFlag()) {
      ack.setPoisonCause(new PoisonCause(in.readString(), in.readString()));
    }
    return ack;
  }

  /** A failover client sends its own notes of answered commands again, as responses. */
  private Response response() {
    var response = new Response();
    response.setCorrelationId(in.readInt());
    return response;
  }

  private ActiveMQMessage message(byte type) {
    ActiveMQMessage message = messageHead(type);
    message.setContent(in.readSlice());
    message.setMarshalledProperties(in.readSlice());
    skipAdvisoryCommand();
    ids.cached(ConsumerId.class); // The target, which only a broker sets.
    message.setCompressed(in.readFlag());
    message.setRedeliveryCounter(in.readInt());
    ids.skipList();
    message.setArrival(in.readLong());
    message.setUserID(in.readString());
    message.setRecievedByDFBridge(in.readFlag());
    message.setDroppable(in.readFlag());
    ids.skipList();
    message.setBrokerInTime(in.readLong());
    message.setBrokerOutTime(in.readLong());
    message.setJMSXGroupFirstForConsumer(version >= 10 && in.readFlag());
    if (message instanceof ActiveMQBlobMessage blob) {
      blob.setRemoteBlobUrl(in.readString());
      blob.setMimeType(in.readString());
      blob.setDeletedByBroker(in.readFlag());
    }
    return message;
  }

  private ActiveMQMessage messageHead(byte type) {
    ActiveMQMessage message = newMessage(type);
    message.setProducerId(id(ProducerId.class));
    message.setDestination(id(ActiveMQDestination.class));
    message.setTransactionId(ids.cached(TransactionId.class));
    message.setOriginalDestination(ids.cached(ActiveMQDestination.class));
    message.setMessageId(required(ids.nested(MessageId.class), "a message's id"));
    message.setOriginalTransactionId(ids.cached(TransactionId.class));
    message.setGroupID(in.readString());
    message.setGroupSequence(in.readInt());
    message.setCorrelationId(in.readString());
    message.setPersistent(in.readFlag());
    message.setExpiration(in.readLong());
    message.setPriority(in.readByte());
    message.setReplyTo(ids.nested(ActiveMQDestination.class));
    message.setTimestamp(in.readLong());
    message.setType(in.readString());
    return message;
  }

  private static ActiveMQMessage newMessage(byte type) {
    return switch (type) {
      case CommandTypes.ACTIVEMQ_MESSAGE -> new ActiveMQMessage();
      case CommandTypes.ACTIVEMQ_BYTES_MESSAGE -> new ActiveMQBytesMessage();
      case CommandTypes.ACTIVEMQ_MAP_MESSAGE -> new ActiveMQMapMessage();
      case CommandTypes.ACTIVEMQ_OBJECT_MESSAGE -> new ActiveMQObjectMessage();
      case CommandTypes.ACTIVEMQ_STREAM_MESSAGE -> new ActiveMQStreamMessage();
      case CommandTypes.ACTIVEMQ_TEXT_MESSAGE -> new ActiveMQTextMessage();
      case CommandTypes.ACTIVEMQ_BLOB_MESSAGE -> new ActiveMQBlobMessage();
      default ->
          throw new ProtocolViolationException("it sent a command of unexpected type " + type);
    };
  }

  /** It is read although it is dropped, since it may add to the marshal cache. */
  private void skipAdvisoryCommand() {
    if (!in.readFlag()) {
      return;
    }
    if (++depth > MAX_DEPTH) {
      throw new ProtocolViolationException("it sent messages nested over " + MAX_DEPTH + " deep");
    }
    byte type = in.readByte();
    if (isMessage(type) && in.isTight() && in.readFlag()) {
      throw new ProtocolViolationException("it sent a nested message in a form that is not in use");
    }
    read(type);
    depth--;
  }

  /** Why a client gave up on a message. The class that it names is only text here. */
  private static final class PoisonCause extends Exception {
    private static final long serialVersionUID = 1L;

    PoisonCause(@Nullable String className, @Nullable String text) {
      super(text == null ? String.valueOf(className) : className + ": " + text, null, false, false);
    }
  }
}
