package io.spillway.protocol.amqp;

import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import io.spillway.link.Completion;
import io.spillway.link.HostSession;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.protocol.amqp.codec.Errors;
import io.spillway.protocol.amqp.codec.InboundFrame;
import io.spillway.protocol.amqp.message.Addresses;
import io.spillway.protocol.foreign.Transaction;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.transactions.TransactionalState;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.jspecify.annotations.Nullable;

/** A link on which the client sends messages, to one destination or to those that they name. */
final class ProducerLink extends IncomingLink {
  private @Nullable Address destination;
  private long producerNumber;

  /** The delivery whose last frame has yet to arrive. */
  private @Nullable Send partial;

  ProducerLink(ServedSession session, int handle, Attach attach) {
    super(session, handle, attach);
  }

  @Override
  void open(Attach attach, Attach answer) {
    Target asked = attach.getTarget() instanceof Target given ? given : new Target();
    HostSession host = session.host();
    String address = asked.getAddress();
    if (asked.isDynamic()) {
      destination = createDynamicNode(asked.getCapabilities());
      address = Addresses.format(destination);
    } else if (address != null && !address.isEmpty()) {
      destination = Addresses.parse(address, Capabilities.kindIn(asked.getCapabilities()));
      charge(2L * address.length());
      host.checkDestination(destination);
      producerNumber = session.client().nextProducerNumber();
      host.noteProducer(producerNumber, destination);
    }
    var target = new Target().setAddress(address).setDynamic(asked.isDynamic());
    if (destination != null) {
      target.setCapabilities(Capabilities.of(destination.kind()));
    }
    answer.setTarget(target);
  }

  @Override
  void take(Request request, Transfer transfer, InboundFrame frame) {
    Send send = partial != null ? partial : new Send(transfer);
    partial = null;
    if (transfer.getAborted()) {
      send.parts.close();
      onHandled(0);
      request.finish();
      return;
    }
    send.note(transfer);
    if (transfer.getMore()) {
      partial = send;
      send.parts.add(frame, request);
    } else {
      send.parts.addLast(frame);
      send.start(request);
    }
  }

  @Override
  void close(boolean forGood) {
    if (partial != null) {
      partial.parts.close();
    }
    if (producerNumber != 0) {
      session.host().forgetProducer(producerNumber);
    }
  }

  /** One delivery, from its first frame to its outcome. */
  private final class Send {
    private final int deliveryId;
    private final MessageParts parts = new MessageParts(session.client(), destination);
    private boolean settled;
    private @Nullable TransactionalState state;

    Send(Transfer first) {
      this.deliveryId = deliveryIdOf(first);
      if (first.getMessageFormat() != 0) {
        parts.refuse(
            new BrokerException(
                Reason.INVALID_MESSAGE, "Spillway takes only AMQP's own message format, 0."));
      }
    }

    void note(Transfer transfer) {
      settled |= transfer.getSettled();
      state = transfer.getState() instanceof TransactionalState given ? given : state;
    }

    void start(Request request) {
      if (state == null) {
        context.lines().run(session, request, () -> attempt(request, null));
        return;
      }
      Transactions.Open transaction = session.client().transactions().find(state.getTxnId());
      if (transaction != null) {
        context.lines().run(transaction, request, () -> attempt(request, transaction));
      } else {
        reject(Transactions.UNKNOWN, null);
        finish(request);
      }
    }

    private void attempt(Request request, Transactions.@Nullable Open transaction) {
      try {
        session.client().replies().waitFor(send(request, transaction));
        settle(transaction == null ? Accepted.getInstance() : transaction.accepted());
      } catch (BrokerException e) {
        if (e.reason() == Reason.OUTCOME_UNKNOWN) {
          parts.close();
          throw e;
        }
        reject(Errors.of(e), transaction);
      }
      finish(request);
    }

    private Completion send(Request request, Transactions.@Nullable Open transaction) {
      EncodedMessage message = parts.message();
      Address to = destination != null ? destination : message.destination();
      if (transaction == null) {
        return session.full().send(to, request, true, () -> session.host().send(to, message));
      }
      Transaction work = transaction.work();
      return work.takesWork()
          ? work.full().send(to, request, true, () -> work.host().send(to, message))
          : Completion.DONE;
    }

    /** A client may commit without looking at its sends' outcomes, so the commit fails too. */
    private void reject(ErrorCondition error, Transactions.@Nullable Open transaction) {
      if (transaction != null) {
        transaction.work().doom("One of its sends failed. " + error.getDescription());
        settle(transaction.stateOf(new Rejected(error)));
      } else if (settled) {
        fail(error); // There is no other way to tell the client.
      } else {
        settle(new Rejected(error));
      }
    }

    private void settle(DeliveryState outcome) {
      if (!settled) {
        session.settle(Role.RECEIVER, deliveryId, outcome);
      }
    }

    private void finish(Request request) {
      parts.close();
      onHandled(parts.size());
      request.finish();
    }
  }
}
