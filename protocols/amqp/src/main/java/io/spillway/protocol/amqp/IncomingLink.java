package io.spillway.protocol.amqp;

import io.spillway.protocol.amqp.codec.InboundFrame;
import io.spillway.wire.Protocol;
import io.spillway.wire.ProtocolViolationException;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.LinkError;
import org.apache.qpid.protonj2.types.transport.Transfer;

/**
 * A link on which the client sends. It gives credit for about as many bytes as the listener will
 * hold for one client, so a full queue stops the link before it stops the socket.
 */
abstract sealed class IncomingLink extends Link permits ProducerLink, CoordinatorLink {
  /** The credit until the size of the link's messages is known. */
  private static final int FIRST_CREDIT = 16;

  private static final int LEAST_CREDIT = 2;
  private static final int MOST_CREDIT = 1000;
  private static final int OVERHEAD_BYTES = 600;

  // Counts of deliveries, which wrap around.
  private int arrived;
  private int handled;
  private int allowed;

  IncomingLink(ServedSession session, int handle, Attach attach) {
    super(session, handle);
    this.arrived = (int) attach.getInitialDeliveryCount();
    this.handled = arrived;
    this.allowed = arrived + FIRST_CREDIT;
  }

  /** Takes a frame of a delivery, and then finishes its request. */
  abstract void take(Request request, Transfer transfer, InboundFrame frame);

  @Override
  final void start() {
    sendCredit();
  }

  private void sendCredit() {
    session.reply(newFlow(arrived, allowed - arrived));
  }

  @Override
  final void onFlow(Flow flow) {
    if (flow.getEcho() && !isDetached()) {
      sendCredit();
    }
  }

  @Override
  final void onTransfer(Request request, Transfer transfer, InboundFrame frame) {
    if (arrived == allowed) {
      fail(new ErrorCondition(LinkError.TRANSFER_LIMIT_EXCEEDED, "The link had no credit."));
    }
    if (isDetached()) {
      request.releaseNow();
      return;
    }
    arrived += transfer.getMore() && !transfer.getAborted() ? 0 : 1;
    take(request, transfer, frame);
  }

  static int deliveryIdOf(Transfer first) {
    if (!first.hasDeliveryId()) {
      throw new ProtocolViolationException("it began a delivery with no delivery-id");
    }
    return (int) first.getDeliveryId();
  }

  /** Gives back the credit of a delivery of so many bytes, which no longer waits for anything. */
  final void onHandled(long bytes) {
    long fit = Protocol.SEND_WINDOW_BYTES / (bytes + OVERHEAD_BYTES);
    int credit = (int) Math.max(LEAST_CREDIT, Math.min(fit, MOST_CREDIT));
    if (++handled + credit - allowed >= credit / 2 && !isDetached()) {
      allowed = handled + credit;
      sendCredit();
    }
  }

  /** The answer comes after those to the session's sends that are waiting for room. */
  @Override
  final void onDetach(Request request, Detach detach) {
    context.lines().run(session, request, () -> super.onDetach(request, detach));
  }
}
