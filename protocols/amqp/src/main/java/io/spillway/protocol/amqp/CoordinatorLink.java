package io.spillway.protocol.amqp;

import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import io.spillway.protocol.amqp.codec.Errors;
import io.spillway.protocol.amqp.codec.FrameDecoder;
import io.spillway.protocol.amqp.codec.InboundFrame;
import io.spillway.wire.ProtocolViolationException;
import java.util.function.Supplier;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.transactions.Coordinator;
import org.apache.qpid.protonj2.types.transactions.Declare;
import org.apache.qpid.protonj2.types.transactions.Declared;
import org.apache.qpid.protonj2.types.transactions.Discharge;
import org.apache.qpid.protonj2.types.transactions.TxnCapability;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.Transfer;

/** A link on which the client begins and ends transactions. Those left open go with the link. */
final class CoordinatorLink extends IncomingLink {
  private static final int MAX_CONTROL_BYTES = 1 << 10;

  private final Transactions transactions;

  CoordinatorLink(ServedSession session, int handle, Attach attach) {
    super(session, handle, attach);
    this.transactions = session.client().transactions();
  }

  @Override
  void open(Attach attach, Attach answer) {
    answer.setTarget(
        new Coordinator()
            .setCapabilities(
                TxnCapability.LOCAL_TXN,
                TxnCapability.MULTI_TXNS_PER_SSN,
                TxnCapability.MULTI_SSNS_PER_TXN));
  }

  @Override
  void take(Request request, Transfer transfer, InboundFrame frame) {
    if (transfer.getMore() || transfer.getSettled() || frame.payloadBytes() > MAX_CONTROL_BYTES) {
      throw new ProtocolViolationException(
          "it sent the coordinator a message that is not one unsettled frame of up to %d bytes"
              .formatted(MAX_CONTROL_BYTES));
    }
    int deliveryId = deliveryIdOf(transfer);
    Object control = FrameDecoder.controlValueOf(frame);
    if (control instanceof Declare declare) {
      answer(request, deliveryId, () -> declare(declare));
    } else if (control instanceof Discharge discharge) {
      discharge(request, deliveryId, discharge);
    } else {
      throw new ProtocolViolationException("it sent the coordinator no declare or discharge");
    }
  }

  private DeliveryState declare(Declare declare) {
    if (declare.getGlobalId() != null) {
      throw new BrokerException(Reason.ILLEGAL_STATE, "Over AMQP, transactions are local only.");
    }
    return new Declared().setTxnId(transactions.declare(this));
  }

  private void discharge(Request request, int deliveryId, Discharge discharge) {
    Transactions.Open transaction = transactions.withdraw(discharge.getTxnId());
    if (transaction == null) {
      answer(request, deliveryId, () -> new Rejected(Transactions.UNKNOWN));
      return;
    }
    Supplier<DeliveryState> work =
        () -> {
          if (discharge.getFail()) {
            transaction.rollBack();
          } else {
            transaction.commit();
          }
          return Accepted.getInstance();
        };
    context.lines().run(transaction, request, () -> answer(request, deliveryId, work));
  }

  private void answer(Request request, int deliveryId, Supplier<DeliveryState> work) {
    DeliveryState outcome;
    try {
      outcome = work.get();
    } catch (BrokerException e) {
      if (e.reason() == Reason.OUTCOME_UNKNOWN) {
        throw e;
      }
      outcome = new Rejected(Errors.of(e));
    }
    session.settle(Role.RECEIVER, deliveryId, outcome);
    onHandled(0);
    request.finish();
  }

  @Override
  void close(boolean forGood) {
    transactions.rollBackAllOf(this);
  }
}
