package io.spillway.protocol.amqp;

import io.spillway.link.HostSession;
import io.spillway.link.SessionLink;
import io.spillway.protocol.StateAccount;
import io.spillway.protocol.amqp.codec.InboundFrame;
import io.spillway.protocol.amqp.codec.Outbound;
import io.spillway.protocol.foreign.ClientContext;
import io.spillway.protocol.foreign.FullDestination;
import io.spillway.wire.ProtocolViolationException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.qpid.protonj2.types.messaging.Outcome;
import org.apache.qpid.protonj2.types.transactions.Coordinator;
import org.apache.qpid.protonj2.types.transactions.TransactionalState;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Begin;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.End;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Performative;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.jspecify.annotations.Nullable;

/**
 * One session: its links, its windows, and the messages that its client has yet to settle. Owned by
 * the client's executor.
 */
final class ServedSession {
  /** What it takes before it has a link. */
  static final int HEAP_BYTES = 512;

  /** Credit and the listener's budgets hold a client back, so the session's window never does. */
  private static final long OPEN_WINDOW = Integer.MAX_VALUE;

  private final ServedClient client;
  private final ClientContext<Outbound> context;
  private final int channel;
  private final UnsettledDeliveries<ServedConsumer> unsettled;
  private final FullDestination full = new FullDestination();

  /** The links by the client's handles, until it detaches them. */
  private final Map<Long, Link> byHandle = new HashMap<>();

  /** The links that hold anything, which they may do a little longer. */
  private final Set<Link> links = new HashSet<>();

  private final BitSet usedHandles = new BitSet();
  private @Nullable HostSession host;
  private int nextIncomingId;
  private int nextOutgoingId;

  /** How many more transfers the client will take. */
  private long clientWindow;

  private boolean ended;

  ServedSession(ServedClient client, int channel, Begin begin) {
    this.client = client;
    this.context = client.context();
    this.channel = channel;
    this.unsettled = new UnsettledDeliveries<>(context.state());
    this.nextIncomingId = (int) begin.getNextOutgoingId();
    this.clientWindow = begin.getIncomingWindow();
  }

  void answerBegin(int clientChannel) {
    reply(
        new Begin()
            .setRemoteChannel(clientChannel)
            .setNextOutgoingId(0)
            .setIncomingWindow(OPEN_WINDOW)
            .setOutgoingWindow(OPEN_WINDOW));
  }

  ServedClient client() {
    return client;
  }

  UnsettledDeliveries<ServedConsumer> unsettled() {
    return unsettled;
  }

  FullDestination full() {
    return full;
  }

  /** Returns the broker's session. It opens with the first link, which can bear a refusal. */
  HostSession host() {
    if (host == null) {
      host =
          context
              .state()
              .openCounted(
                  StateAccount.SESSION_BYTES,
                  () -> context.link().openSession(SessionLink.Mode.DIRECT));
    }
    return host;
  }

  // Frames from the client

  void handle(Request request, InboundFrame frame) {
    Object body = frame.body();
    if (body instanceof Transfer transfer) {
      nextIncomingId++;
      linkOf(transfer.getHandle()).onTransfer(request, transfer, frame);
      return;
    }
    if (body instanceof Detach detach) {
      Link link = linkOf(detach.getHandle());
      byHandle.remove(detach.getHandle());
      link.onDetach(request, detach);
      return;
    }
    if (body instanceof Disposition disposition) {
      onDisposition(disposition);
    } else if (body instanceof Flow flow) {
      onFlow(flow);
    } else if (body instanceof Attach attach) {
      onAttach(attach);
    } else {
      throw new ProtocolViolationException("it sent a second open");
    }
    request.finish();
  }

  private Link linkOf(long handle) {
    Link link = byHandle.get(handle);
    if (link == null) {
      throw new ProtocolViolationException("it used handle " + handle + ", which has no link");
    }
    return link;
  }

  private void onAttach(Attach attach) {
    if (byHandle.containsKey(attach.getHandle())) {
      throw new ProtocolViolationException("it attached handle " + attach.getHandle() + " twice");
    }
    context.state().charge(Link.HEAP_BYTES);
    int handle = usedHandles.nextClearBit(0);
    usedHandles.set(handle);
    Link link;
    if (attach.getRole() == Role.RECEIVER) {
      link = new OutgoingLink(this, handle, attach);
    } else if (attach.getTarget() instanceof Coordinator) {
      link = new CoordinatorLink(this, handle, attach);
    } else {
      link = new ProducerLink(this, handle, attach);
    }
    byHandle.put(attach.getHandle(), link);
    links.add(link);
    link.onAttach(attach);
  }

  private void onFlow(Flow flow) {
    boolean wasShut = clientWindow <= 0;
    int inFlight = nextOutgoingId - (flow.hasNextIncomingId() ? (int) flow.getNextIncomingId() : 0);
    clientWindow = flow.getIncomingWindow() - inFlight;
    if (flow.hasHandle()) {
      linkOf(flow.getHandle()).onFlow(flow);
    } else if (flow.getEcho()) {
      reply(newFlow());
    }
    if (wasShut && clientWindow > 0) {
      List.copyOf(links).forEach(Link::resume);
    }
  }

  private void onDisposition(Disposition disposition) {
    DeliveryState state = disposition.getState();
    boolean decides = state instanceof Outcome || state instanceof TransactionalState;
    // The server settles what it receives, so a sender's dispositions have nothing to tell it.
    if (disposition.getRole() == Role.RECEIVER && (decides || disposition.getSettled())) {
      context.wire().outbound().noteProgress();
      int first = (int) disposition.getFirst();
      int last = disposition.hasLast() ? (int) disposition.getLast() : first;
      unsettled.forEach(
          first,
          last,
          delivery -> delivery.consumer().decide(delivery, state, disposition.getSettled()));
    }
  }

  // Frames to the client

  /** Sends a frame once the work so far is durable. */
  void reply(Performative reply) {
    if (!ended) {
      client.replies().add(channel, reply);
    }
  }

  /** Settles a delivery once the work so far is durable. */
  void settle(Role role, int deliveryId, DeliveryState state) {
    if (!ended) {
      client.replies().settle(channel, role, deliveryId, state);
    }
  }

  /** Sends a flow in its place among the transfers, which wait for no sync. */
  void sendNow(Flow flow) {
    context.wire().socket().out().send(new Outbound.Plain(channel, flow));
  }

  /** Returns a flow with the session's state. The encoder adds the count of transfers. */
  Flow newFlow() {
    return new Flow()
        .setNextIncomingId(Integer.toUnsignedLong(nextIncomingId))
        .setIncomingWindow(OPEN_WINDOW)
        .setOutgoingWindow(OPEN_WINDOW);
  }

  boolean hasWindow() {
    return clientWindow > 0;
  }

  /** Adds a transfer to the socket's frames, with no flush. */
  void transfer(Transfer transfer, List<ByteBuffer> slices, int bytes) {
    nextOutgoingId++;
    clientWindow--;
    context.wire().socket().out().add(new Outbound.Payload(channel, transfer, slices, bytes));
  }

  // Ending

  /** Frees the handle of a link that both ends have detached. */
  void forget(Link link, int handle) {
    links.remove(link);
    usedHandles.clear(handle);
    link.releaseAccounts();
  }

  /** Ends it for its client, after its sends that are waiting for room. */
  void end(Request request, boolean afterError) {
    stopDeliveries(afterError);
    context
        .lines()
        .run(
            this,
            request,
            () -> {
              List.copyOf(links).forEach(Link::onSessionEnd);
              if (host != null) {
                host.close();
              }
              reply(new End());
              ended = true;
              client.forget(channel);
              releaseAccounts();
              request.finish();
            });
  }

  void stopDeliveries(boolean afterError) {
    links.forEach(link -> link.stop(afterError));
  }

  void abortWaits() {
    if (host != null) {
      host.abortWaits();
    }
  }

  void releaseAccounts() {
    links.forEach(Link::releaseAccounts);
    links.clear();
    unsettled.removeIf(consumer -> true);
    context.state().release(HEAP_BYTES);
    if (host != null) {
      context.state().releaseCounted(StateAccount.SESSION_BYTES);
    }
  }
}
