package io.spillway.protocol.amqp;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.spillway.link.AssignedConsumer.Assignment;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import io.spillway.link.HostSession;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.protocol.amqp.codec.InboundFrame;
import io.spillway.protocol.amqp.message.Addresses;
import io.spillway.protocol.amqp.message.OutboundMessage;
import io.spillway.protocol.foreign.MessageWriter;
import io.spillway.wire.ProtocolViolationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.SenderSettleMode;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.jspecify.annotations.Nullable;

/** A link on which the client receives. It keeps to the client's credit, and answers its drains. */
final class OutgoingLink extends Link implements MessageWriter {
  private static final Symbol TRANSACTION_ID = Symbol.valueOf("txn-id");

  private final boolean presettles;
  private final long maxMessageBytes;
  private @Nullable Feed feed;
  private long feedBytes;

  /** The message whose last frame has yet to go. */
  private @Nullable OutgoingDelivery current;

  private int deliveryCount;
  private long credit;
  private boolean drain;
  private boolean echo;

  /** Transfers wait for no sync, and so must wait for the answer to the attach, which may. */
  private volatile boolean announced;

  private boolean stopped;

  OutgoingLink(ServedSession session, int handle, Attach attach) {
    super(session, handle);
    this.presettles = attach.getSenderSettleMode() == SenderSettleMode.SETTLED;
    long limit = attach.hasMaxMessageSize() ? attach.getMaxMessageSize().longValue() : 0;
    this.maxMessageBytes = limit > 0 ? limit : Long.MAX_VALUE;
  }

  @Override
  void open(Attach attach, Attach answer) {
    HostSession host = session.host();
    Source asked = attach.getSource();
    SourceTerms terms =
        asked == null
            ? SourceTerms.resuming(attach, session.client())
            : SourceTerms.of(attach.getName(), asked, addressOf(asked));
    if (terms.spec().subscriptionName() != null && !terms.spec().global()) {
      session.client().claimClientId();
    }
    long bytes = terms.heapBytes(context.host().broker());
    Supplier<Feed> opener =
        () ->
            terms.browses()
                ? new ServedBrowser(this, host, terms.spec())
                : new ServedConsumer(this, host, terms);
    feed = context.state().openCounted(bytes, opener);
    feedBytes = bytes;
    answer.setSource(terms.answer());
  }

  private Address addressOf(Source source) {
    return source.isDynamic()
        ? createDynamicNode(source.getCapabilities())
        : Addresses.parse(
            requireNonNullElse(source.getAddress(), ""),
            Capabilities.kindIn(source.getCapabilities()));
  }

  @Override
  void start() {
    Runnable announce =
        () -> {
          announced = true;
          context.executor().execute(this::resume);
        };
    context.wire().replies().afterEarlier(announce);
  }

  @Override
  void onTransfer(Request request, Transfer transfer, InboundFrame frame) {
    throw new ProtocolViolationException("it sent a transfer on a link on which it receives");
  }

  // Credit

  @Override
  void onFlow(Flow flow) {
    if (flow.getProperties() != null && flow.getProperties().get(TRANSACTION_ID) != null) {
      fail(new ErrorCondition(AmqpError.NOT_IMPLEMENTED, "Credit cannot belong to a transaction."));
    }
    boolean hadCredit = credit > 0;
    if (flow.hasLinkCredit()) {
      int inFlight = deliveryCount - (flow.hasDeliveryCount() ? (int) flow.getDeliveryCount() : 0);
      credit = flow.getLinkCredit() - inFlight;
    }
    drain = flow.getDrain();
    echo |= flow.getEcho();
    resume();
    if (!hadCredit) {
      // It must join its queue's line now, or it would jump that line for a message that follows.
      context.dispatcher().serve();
    }
  }

  @Override
  void resume() {
    if (!announced || stopped) {
      return;
    }
    if (echo) {
      sendState();
    }
    if (current != null) {
      current.resume();
    } else if (drain && credit <= 0) {
      finishDrain();
    }
    requireNonNull(feed).wake();
  }

  /** Tells whether it can begin a message now. */
  boolean isReady() {
    return announced && !stopped && current == null && credit > 0 && session.hasWindow();
  }

  boolean isDraining() {
    return drain;
  }

  /** Uses up the credit that no message was found for, if the client has asked for that. */
  void finishDrain() {
    if (drain) {
      deliveryCount += (int) Math.max(0, credit);
      credit = 0;
      sendState();
      drain = false;
    }
  }

  private void sendState() {
    echo = false;
    session.sendNow(newFlow(deliveryCount, Math.max(0, credit)).setDrain(drain));
  }

  // Messages

  boolean presettles() {
    return presettles;
  }

  @Override
  public void write(EncodedMessage whole, Assignment assignment) {
    OutgoingDelivery delivery = newDelivery(whole, assignment);
    if (delivery != null) {
      current = delivery;
      delivery.send();
    }
  }

  /**
   * Starts on a message whose body lies in a file. The result fails if its first piece cannot be
   * read, and then nothing has been sent.
   */
  CompletableFuture<Void> stream(Assignment assignment) {
    OutgoingDelivery delivery = newDelivery(assignment.delivery().message(), assignment);
    if (delivery == null) {
      return CompletableFuture.completedFuture(null);
    }
    return delivery
        .readFirstPiece()
        .thenRunAsync(
            () -> {
              if (stopped) {
                delivery.close();
              } else {
                current = delivery;
                delivery.resume();
              }
            },
            context.executor());
  }

  /** Returns null if the message is more than the client takes. */
  private @Nullable OutgoingDelivery newDelivery(EncodedMessage stored, Assignment assignment) {
    var message = new OutboundMessage(stored, assignment.delivery().deliveryCount());
    Feed source = requireNonNull(feed);
    if (message.remaining() <= maxMessageBytes) {
      return new OutgoingDelivery(this, source, assignment.id(), message, stored.size());
    }
    String why =
        "The message has %d bytes, and its AMQP receiver takes %d."
            .formatted(message.remaining(), maxMessageBytes);
    source.giveUp(assignment.id(), new BrokerException(Reason.NO_ROOM, why));
    return null;
  }

  /** Learns that the current message has gone. */
  void onDelivered() {
    current = null;
    deliveryCount++;
    if (--credit <= 0) {
      finishDrain();
    }
  }

  // Ending

  @Override
  void stop(boolean afterError) {
    stopped = true;
    if (current != null) {
      current.close();
      current = null;
    }
    if (feed != null) {
      feed.stop(afterError);
    }
  }

  @Override
  void close(boolean forGood) {
    if (feed != null) {
      feed.close(forGood);
    }
  }

  @Override
  void releaseAccounts() {
    if (feedBytes > 0) {
      context.state().releaseCounted(feedBytes);
      feedBytes = 0;
    }
    super.releaseAccounts();
  }
}
