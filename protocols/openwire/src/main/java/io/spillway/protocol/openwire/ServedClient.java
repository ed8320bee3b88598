package io.spillway.protocol.openwire;

import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import io.spillway.protocol.foreign.ForeignClient;
import io.spillway.protocol.openwire.codec.Failure;
import javax.transaction.xa.XAException;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.CommandTypes;
import org.apache.activemq.command.ConsumerControl;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.DestinationInfo;
import org.apache.activemq.command.LocalTransactionId;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessagePull;
import org.apache.activemq.command.ProducerId;
import org.apache.activemq.command.ProducerInfo;
import org.apache.activemq.command.RemoveInfo;
import org.apache.activemq.command.RemoveSubscriptionInfo;
import org.apache.activemq.command.SessionId;
import org.apache.activemq.command.SessionInfo;
import org.apache.activemq.command.TransactionInfo;

/** One logged-in client, whose commands it hands to its parts. Owned by the client's executor. */
final class ServedClient implements ForeignClient {
  private final Login login;
  private final Sessions sessions;
  private final Transactions transactions;
  private final XaBranches branches;
  private final Producers producers;
  private final Consumers consumers;
  private final ClientDestinations destinations;
  private final ReplayGaps gaps;

  ServedClient(Login login) {
    this.login = login;
    this.sessions = new Sessions(login);
    this.transactions = new Transactions(login);
    this.branches = new XaBranches(login, transactions);
    this.producers = new Producers(login, sessions, transactions);
    this.consumers = new Consumers(login, sessions, transactions);
    this.destinations = new ClientDestinations(login, sessions);
    this.gaps = new ReplayGaps(login, transactions, consumers);
  }

  String id() {
    return login.id();
  }

  @Override
  public Login context() {
    return login;
  }

  /** Tells whether a command may hold its thread for a sync of its own. */
  static boolean mayWaitForSync(Command command) {
    return switch (command.getDataStructureType()) {
      case CommandTypes.CONSUMER_INFO,
          CommandTypes.DESTINATION_INFO,
          CommandTypes.REMOVE_SUBSCRIPTION_INFO ->
          true;
      case CommandTypes.REMOVE_INFO -> !((RemoveInfo) command).isProducerRemove();
      case CommandTypes.MESSAGE_ACK -> ((MessageAck) command).isPoisonAck();
      case CommandTypes.TRANSACTION_INFO ->
          ((TransactionInfo) command).getType() == TransactionInfo.ROLLBACK;
      default -> false;
    };
  }

  void handle(Request request, Command command) throws XAException {
    gaps.note(command);
    if (command instanceof ActiveMQMessage message) {
      producers.send(request, message);
      return;
    }
    if (command instanceof MessageAck ack) {
      consumers.acknowledge(request, ack);
      return;
    }
    login.accepted().flush();
    if (command instanceof TransactionInfo info) {
      handleTransaction(request, info);
    } else if (command instanceof RemoveInfo removal) {
      remove(request, removal);
    } else if (command instanceof DestinationInfo info) {
      destinations.handle(request, info);
    } else {
      apply(command);
      request.answer();
    }
  }

  private void apply(Command command) {
    switch (command.getDataStructureType()) {
      case CommandTypes.SESSION_INFO ->
          sessions.open(((SessionInfo) command).getSessionId().getValue());
      case CommandTypes.PRODUCER_INFO -> producers.open((ProducerInfo) command);
      case CommandTypes.CONSUMER_INFO -> consumers.open((ConsumerInfo) command);
      case CommandTypes.MESSAGE_PULL -> consumers.pull((MessagePull) command);
      case CommandTypes.CONSUMER_CONTROL -> consumers.control((ConsumerControl) command);
      case CommandTypes.REMOVE_SUBSCRIPTION_INFO ->
          destinations.unsubscribe((RemoveSubscriptionInfo) command);
      default -> throw unsupported("the command " + command.getClass().getSimpleName());
    }
  }

  static BrokerException unsupported(String what) {
    return new BrokerException(
        Reason.ILLEGAL_STATE, "Spillway does not support " + what + " of OpenWire.");
  }

  private void handleTransaction(Request request, TransactionInfo info) throws XAException {
    if (info.getTransactionId() instanceof LocalTransactionId) {
      transactions.handle(request, info);
    } else {
      branches.handle(request, info);
    }
  }

  private void remove(Request request, RemoveInfo removal) {
    long lastDelivered = removal.getLastDeliveredSequenceId();
    if (removal.getObjectId() instanceof ConsumerId id) {
      consumers.close(id, lastDelivered);
      request.answer();
    } else if (removal.getObjectId() instanceof ProducerId id) {
      inLineOf(id.getSessionId(), request, () -> producers.close(id));
    } else if (removal.getObjectId() instanceof SessionId id) {
      long number = id.getValue();
      consumers.closeAll(session -> session == number, lastDelivered);
      inLineOf(
          number,
          request,
          () -> {
            producers.closeAll(number);
            sessions.close(number);
          });
    } else {
      throw unsupported("that kind of RemoveInfo");
    }
  }

  /** Runs after the session's sends that are waiting for room. */
  private void inLineOf(long session, Request request, Runnable work) {
    Runnable step =
        () -> {
          work.run();
          request.answer();
        };
    login.lines().run(sessions.get(session), request, step);
  }

  /** Refuses a message that could not be read. */
  void refuseMessage(Request request, ActiveMQMessage head, Failure failure) {
    producers.refuse(request, head, failure);
  }

  void closeConsumers(long lastDeliveredId) {
    consumers.closeAll(session -> true, lastDeliveredId);
  }

  @Override
  public void stop() {
    consumers.stop();
    sessions.abortWaits();
    transactions.abortWaits();
  }

  @Override
  public boolean mayResumeWithDeliveries() {
    return login.usesFailover() && (consumers.holdAny() || transactions.holdDeliveries());
  }

  @Override
  public void releaseAccounts() {
    consumers.releaseAccounts();
    producers.releaseAccounts();
    branches.releaseAccounts();
    transactions.releaseAccounts();
    destinations.releaseAccounts();
    sessions.releaseAccounts();
  }
}
