package io.spillway.protocol.stomp;

import io.spillway.link.Completion;
import io.spillway.link.HostSession;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.protocol.StateAccount;
import io.spillway.protocol.foreign.ClientContext;
import io.spillway.protocol.foreign.ForeignClient;
import io.spillway.protocol.foreign.FullDestination;
import io.spillway.protocol.foreign.Temporaries;
import io.spillway.protocol.stomp.codec.ClientFrame;
import io.spillway.protocol.stomp.codec.Command;
import io.spillway.protocol.stomp.codec.ServerFrame;
import io.spillway.protocol.stomp.codec.Version;
import io.spillway.protocol.stomp.message.DestinationNames;
import io.spillway.protocol.stomp.message.InboundMessages;
import org.jspecify.annotations.Nullable;

/** One logged-in client, whose frames it hands to its parts. Owned by the client's executor. */
final class ServedClient implements ForeignClient {
  private final ClientContext<ServerFrame> context;
  private final HostSession session;
  private final Temporaries temporaries;
  private final DestinationNames names;
  private final InboundMessages messages;
  private final Subscriptions subscriptions;
  private final Transactions transactions;
  private final FullDestination full = new FullDestination();
  private boolean leaving;

  ServedClient(ClientContext<ServerFrame> context, Version version) {
    this.context = context;
    this.session =
        context
            .state()
            .openCounted(
                StateAccount.SESSION_BYTES,
                () -> context.link().openSession(SessionLink.Mode.DIRECT));
    this.temporaries = new Temporaries(context);
    this.names = new DestinationNames(temporaries::create);
    this.messages = new InboundMessages(names, context.host().maxMessageBytes());
    this.subscriptions = new Subscriptions(context, version, session, names);
    this.transactions = new Transactions(context);
  }

  @Override
  public ClientContext<ServerFrame> context() {
    return context;
  }

  /** Tells whether a frame may hold its thread for a sync of its own. */
  static boolean mayWaitForSync(Command command) {
    return switch (command) {
      case SUBSCRIBE, UNSUBSCRIBE, NACK, ABORT -> true;
      default -> false;
    };
  }

  void handle(Request request, ClientFrame frame) {
    String transaction = frame.header("transaction");
    switch (frame.command()) {
      case SEND -> {
        var send = new Send(request, frame);
        if (transaction == null) {
          context.lines().run(session, request, () -> request.answer(send.attempt(session, full)));
        } else {
          transactions.addWork(
              transaction, request, work -> send.attempt(work.host(), work.full()));
        }
      }
      case ACK, NACK -> {
        if (transaction == null) {
          request.answer(subscriptions.settle(frame, request.wantsReceipt()));
        } else {
          transactions.addSettlement(transaction, request, () -> subscriptions.find(frame));
        }
      }
      case BEGIN -> transactions.begin(frame.required("transaction"), request);
      case COMMIT -> transactions.commit(frame.required("transaction"), request);
      case ABORT -> transactions.abort(frame.required("transaction"), request);
      case SUBSCRIBE -> subscriptions.subscribe(request, frame);
      case UNSUBSCRIBE -> subscriptions.unsubscribe(request, frame);
      case CONNECT, DISCONNECT -> throw new IllegalStateException(frame + " is the connection's.");
    }
  }

  /** One send, which keeps its message while it waits for room. */
  private final class Send {
    private final Request request;
    private final ClientFrame frame;
    private @Nullable EncodedMessage encoded;

    Send(Request request, ClientFrame frame) {
      this.request = request;
      this.frame = frame;
    }

    Completion attempt(HostSession into, FullDestination lastFull) {
      Address destination = names.addressIn(frame);
      EncodedMessage message =
          encoded != null
              ? encoded
              : messages.translate(frame, destination, context.host().broker().nowMillis());
      encoded = message;
      return lastFull.send(destination, request, true, () -> into.send(destination, message));
    }
  }

  /**
   * Learns of a DISCONNECT. The sends before it go on waiting for room, even if the socket closes.
   */
  void leave() {
    leaving = true;
    subscriptions.leave();
  }

  boolean isLeaving() {
    return leaving;
  }

  @Override
  public void stop() {
    subscriptions.stop();
    if (!leaving) {
      session.abortWaits();
      transactions.abortWaits();
    }
  }

  @Override
  public void releaseAccounts() {
    subscriptions.releaseAccounts();
    transactions.releaseAccounts();
    temporaries.releaseAccounts();
    context.state().releaseCounted(StateAccount.SESSION_BYTES);
  }
}
