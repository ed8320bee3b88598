package io.spillway.protocol.amqp;

import io.spillway.link.BrokerException;
import io.spillway.message.Address;
import io.spillway.protocol.amqp.codec.Errors;
import io.spillway.protocol.amqp.codec.InboundFrame;
import io.spillway.protocol.amqp.codec.Outbound;
import io.spillway.protocol.foreign.ClientContext;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.jspecify.annotations.Nullable;

/**
 * One link, from its attach until both ends have detached it. One that the server has refused or
 * ended with an error ignores its frames meanwhile. Owned by the client's executor.
 */
abstract sealed class Link permits IncomingLink, OutgoingLink {
  static final int HEAP_BYTES = 512;

  final ServedSession session;
  final ClientContext<Outbound> context;
  final int handle;

  /** The temporary destination that was made for it, and goes with it. */
  private @Nullable Address dynamicNode;

  private long heapBytes = HEAP_BYTES;
  private boolean detached;

  Link(ServedSession session, int handle) {
    this.session = session;
    this.context = session.client().context();
    this.handle = handle;
  }

  /** Opens what the client asks for, and sets the server's terminus in the answer. */
  abstract void open(Attach attach, Attach answer);

  /** Begins its work, after the answer to its attach. */
  abstract void start();

  abstract void onFlow(Flow flow);

  abstract void onTransfer(Request request, Transfer transfer, InboundFrame frame);

  /** Sends no more messages. */
  void stop(boolean afterError) {}

  /** Learns that the session's window has opened. */
  void resume() {}

  /**
   * Gives back what it has in the broker.
   *
   * @param forGood whether the client has closed it, and not merely detached it
   */
  abstract void close(boolean forGood);

  final void onAttach(Attach attach) {
    boolean sends = attach.getRole() == Role.RECEIVER;
    var answer =
        new Attach()
            .setName(attach.getName())
            .setHandle(handle)
            .setRole(sends ? Role.SENDER : Role.RECEIVER)
            .setSenderSettleMode(attach.getSenderSettleMode());
    if (sends) {
      String address = attach.getTarget() instanceof Target target ? target.getAddress() : null;
      answer.setTarget(new Target().setAddress(address)).setInitialDeliveryCount(0);
      answer.setReceiverSettleMode(attach.getReceiverSettleMode());
    } else {
      String address = attach.getSource() == null ? null : attach.getSource().getAddress();
      answer.setSource(new Source().setAddress(address));
    }
    try {
      open(attach, answer);
    } catch (BrokerException e) {
      session.reply(answer); // With no terminus, it tells the client that a detach follows.
      fail(Errors.of(e));
      return;
    }
    session.reply(answer);
    start();
  }

  /** Takes more of the client's account, until the link has gone. */
  final void charge(long bytes) {
    context.state().charge(bytes);
    heapBytes += bytes;
  }

  /** Creates a temporary queue, or a topic if the capabilities ask for one. */
  final Address createDynamicNode(Symbol @Nullable [] capabilities) {
    Address.Kind asked = Capabilities.kindIn(capabilities);
    boolean isTopic = asked == Address.Kind.TOPIC || asked == Address.Kind.TEMPORARY_TOPIC;
    dynamicNode =
        session
            .client()
            .temporaries()
            .create(isTopic ? Address.Kind.TEMPORARY_TOPIC : Address.Kind.TEMPORARY_QUEUE);
    return dynamicNode;
  }

  final Flow newFlow(int deliveryCount, long credit) {
    return session
        .newFlow()
        .setHandle(handle)
        .setDeliveryCount(Integer.toUnsignedLong(deliveryCount))
        .setLinkCredit(credit);
  }

  final boolean isDetached() {
    return detached;
  }

  /** Ends it from the server's side. */
  final void fail(ErrorCondition error) {
    if (!detached) {
      stop(true);
      shut(false);
      session.reply(new Detach().setHandle(handle).setClosed(true).setError(error));
    }
  }

  void onDetach(Request request, Detach detach) {
    if (!detached) {
      stop(detach.getError() != null);
      ErrorCondition error = shut(detach.getClosed());
      session.reply(new Detach().setHandle(handle).setClosed(detach.getClosed()).setError(error));
    }
    session.forget(this, handle);
    request.finish();
  }

  final void onSessionEnd() {
    if (!detached) {
      shut(false);
    }
  }

  /** Closes it in the broker, and returns what went wrong; null if nothing did. */
  private @Nullable ErrorCondition shut(boolean forGood) {
    detached = true;
    try {
      close(forGood);
      if (dynamicNode != null) {
        session.client().temporaries().delete(dynamicNode);
      }
      return null;
    } catch (BrokerException e) {
      return Errors.of(e);
    }
  }

  void releaseAccounts() {
    detached = true;
    context.state().release(heapBytes);
    heapBytes = 0;
  }
}
