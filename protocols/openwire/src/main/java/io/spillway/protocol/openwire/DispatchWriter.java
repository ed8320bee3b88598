package io.spillway.protocol.openwire;

import static java.util.Objects.requireNonNull;

import io.spillway.link.AssignedConsumer.Assignment;
import io.spillway.link.BrokerException;
import io.spillway.link.Delivery;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.protocol.OutboundFrames;
import io.spillway.protocol.foreign.MessageWriter;
import io.spillway.protocol.openwire.codec.Failure;
import io.spillway.protocol.openwire.message.OutboundMessage;
import java.util.function.Consumer;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.MessageDispatch;

/** Writes the dispatches of one consumer or browser. Owned by the client's executor. */
final class DispatchWriter implements MessageWriter {
  private final Login login;
  private final OutboundFrames<Outbound> out;
  private final ConsumerId id;
  private final ActiveMQDestination destination;
  private final Consumer<Address> onTemporaryReplyTo;

  /** The client must be told of a temporary destination before it can reply there. */
  DispatchWriter(Login login, ConsumerInfo info, Consumer<Address> onTemporaryReplyTo) {
    this.login = login;
    this.out = login.wire().socket().out();
    this.id = info.getConsumerId();
    this.destination = info.getDestination();
    this.onTemporaryReplyTo = onTemporaryReplyTo;
  }

  @Override
  public void write(EncodedMessage stored, Assignment assignment) {
    Delivery delivery = assignment.delivery();
    OutboundMessage message = OutboundMessage.of(stored, assignment.id(), delivery.deliveryCount());
    if (assignment.queue() != null) {
      message.setQueue(assignment.queue(), delivery, login.usesFailover());
    }
    if (assignment.mayHaveTimedOut() && login.usesFailover()) {
      message.distinguishBy(assignment.id()); // Or its next attempt would make it a dead letter.
    }
    message.message().setJMSXGroupFirstForConsumer(assignment.startsGroup());
    AdvisoryStructures.attach(destination, stored, message.message());
    ActiveMQDestination replyTo = message.message().getReplyTo();
    if (replyTo != null && replyTo.isTemporary()) {
      onTemporaryReplyTo.accept(requireNonNull(stored.replyTo()));
    }
    out.add(new Outbound.Dispatch(id, destination, message, stored.size()));
  }

  /** Tells the client that a pull has found nothing, or that a browse is over. */
  void sendEnd() {
    var end = new MessageDispatch();
    end.setConsumerId(id);
    end.setDestination(destination);
    out.send(new Outbound.Plain(end));
  }

  /** No call of the application's can fail, so its listener is told. */
  void sendFailure(BrokerException failure) {
    out.send(new Outbound.Unanswered(Failure.of(failure)));
  }
}
