package io.spillway.protocol.openwire.codec;

import static io.spillway.protocol.openwire.codec.ClassicPeer.CONNECTION;
import static io.spillway.protocol.openwire.codec.ClassicPeer.CONSUMER;
import static io.spillway.protocol.openwire.codec.ClassicPeer.PRODUCER;
import static io.spillway.protocol.openwire.codec.ClassicPeer.SESSION;

import jakarta.jms.JMSException;
import java.util.List;
import java.util.Random;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQTextMessage;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.ConnectionControl;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.ConsumerControl;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.DestinationInfo;
import org.apache.activemq.command.FlushCommand;
import org.apache.activemq.command.KeepAliveInfo;
import org.apache.activemq.command.LocalTransactionId;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.MessagePull;
import org.apache.activemq.command.ProducerInfo;
import org.apache.activemq.command.RemoveInfo;
import org.apache.activemq.command.RemoveSubscriptionInfo;
import org.apache.activemq.command.Response;
import org.apache.activemq.command.SessionInfo;
import org.apache.activemq.command.ShutdownInfo;
import org.apache.activemq.command.TransactionId;
import org.apache.activemq.command.TransactionInfo;
import org.apache.activemq.command.XATransactionId;

/** One of each command that a client sends, with random values in its fields. */
final class SampleCommands {
  private final Random random;

  SampleCommands(long seed) {
    random = new Random(seed);
  }

  List<Command> all() throws JMSException {
    List<Command> commands =
        List.of(
            connection(),
            new SessionInfo(SESSION),
            consumer(),
            producer(),
            new TransactionInfo(CONNECTION, transaction(), (byte) random.nextInt(6)),
            new TransactionInfo(CONNECTION, null, TransactionInfo.RECOVER),
            new DestinationInfo(CONNECTION, (byte) random.nextInt(2), destination()),
            unsubscribe(),
            new KeepAliveInfo(),
            new FlushCommand(),
            new Response(),
            consumerControl(),
            connectionControl(),
            pull(),
            acknowledgement(),
            message(),
            removal(),
            new ShutdownInfo());
    for (Command command : commands) {
      command.setCommandId(random.nextInt());
      command.setResponseRequired(random.nextBoolean());
    }
    return commands;
  }

  private String text() {
    return List.of("", "plain", "Grüße", "\u0000\ud83d\ude00").get(random.nextInt(4));
  }

  /** Tight encoding has a form for each width. */
  private long number() {
    return random.nextLong() >> random.nextInt(Long.SIZE);
  }

  private ActiveMQDestination destination() {
    String name = "name." + random.nextInt(400) + (random.nextInt(5) == 0 ? ",topic://other" : "");
    String scheme = List.of("queue", "topic", "temp-queue", "temp-topic").get(random.nextInt(4));
    return ActiveMQDestination.createDestination(scheme + "://" + name, (byte) 0);
  }

  private TransactionId transaction() {
    if (random.nextBoolean()) {
      return new LocalTransactionId(CONNECTION, number());
    }
    var id = new XATransactionId();
    id.setFormatId(random.nextInt());
    id.setGlobalTransactionId(new byte[] {1, (byte) random.nextInt()});
    id.setBranchQualifier(new byte[random.nextInt(64)]);
    return id;
  }

  private MessageId messageId() {
    var id = new MessageId(PRODUCER, number());
    id.setBrokerSequenceId(number());
    return id;
  }

  private ConnectionInfo connection() {
    var info = new ConnectionInfo(CONNECTION);
    info.setClientId(text());
    info.setUserName(text());
    info.setPassword(text());
    info.setFaultTolerant(random.nextBoolean());
    info.setFailoverReconnect(random.nextBoolean());
    info.setManageable(random.nextBoolean());
    return info;
  }

  private ConsumerInfo consumer() {
    var info = new ConsumerInfo(CONSUMER);
    info.setDestination(destination());
    info.setBrowser(random.nextBoolean());
    info.setPrefetchSize(random.nextInt());
    info.setSelector(text());
    info.setSubscriptionName(text());
    info.setNoLocal(random.nextBoolean());
    info.setExclusive(random.nextBoolean());
    info.setRetroactive(random.nextBoolean());
    info.setPriority((byte) random.nextInt());
    info.setOptimizedAcknowledge(random.nextBoolean());
    return info;
  }

  private ProducerInfo producer() {
    var info = new ProducerInfo(PRODUCER);
    info.setDestination(random.nextBoolean() ? null : destination());
    info.setWindowSize(random.nextInt());
    return info;
  }

  private RemoveSubscriptionInfo unsubscribe() {
    var info = new RemoveSubscriptionInfo();
    info.setConnectionId(CONNECTION);
    info.setSubscriptionName(text());
    info.setClientId(text());
    return info;
  }

  private ConsumerControl consumerControl() {
    var control = new ConsumerControl();
    control.setConsumerId(CONSUMER);
    control.setDestination(destination());
    control.setPrefetch(random.nextInt());
    return control;
  }

  private ConnectionControl connectionControl() {
    var control = new ConnectionControl();
    control.setFaultTolerant(random.nextBoolean());
    return control;
  }

  private MessagePull pull() {
    var pull = new MessagePull();
    pull.setConsumerId(CONSUMER);
    pull.setDestination(destination());
    pull.setTimeout(number());
    return pull;
  }

  private MessageAck acknowledgement() {
    var ack = new MessageAck();
    ack.setConsumerId(CONSUMER);
    ack.setDestination(destination());
    ack.setTransactionId(random.nextBoolean() ? null : transaction());
    ack.setAckType((byte) random.nextInt(7));
    ack.setFirstMessageId(random.nextBoolean() ? null : messageId());
    ack.setLastMessageId(messageId());
    ack.setMessageCount(random.nextInt());
    return ack;
  }

  private ActiveMQMessage message() throws JMSException {
    ActiveMQTextMessage message = ClassicPeer.addressed(new ActiveMQTextMessage());
    message.setText(text());
    message.setStringProperty("name", text());
    message.setMessageId(messageId());
    message.setDestination(destination());
    message.setReplyTo(destination());
    message.setTransactionId(transaction());
    message.setGroupID(text());
    message.setGroupSequence(random.nextInt());
    message.setCorrelationId(text());
    message.setType(text());
    message.setUserID(text());
    message.setPersistent(random.nextBoolean());
    message.setPriority((byte) random.nextInt(10));
    message.setTimestamp(number());
    message.setExpiration(number());
    return message;
  }

  private RemoveInfo removal() {
    var info =
        new RemoveInfo(List.of(CONNECTION, SESSION, PRODUCER, CONSUMER).get(random.nextInt(4)));
    info.setLastDeliveredSequenceId(number());
    return info;
  }
}
