package io.spillway.protocol.openwire;

import static java.util.Objects.requireNonNull;

import io.spillway.link.AssignedConsumer.Assignment;
import io.spillway.link.BrokerException;
import io.spillway.link.Delivery;
import io.spillway.message.EncodedMessage;
import io.spillway.protocol.InlineBodies;
import io.spillway.protocol.openwire.message.OutboundMessage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongPredicate;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.MessageDispatch;

/** A consumer or a browser, which the {@link Dispatcher} serves in turn with the others. */
abstract sealed class Receiver permits ServedConsumer, ServedBrowser {
  private final Login login;
  private final Dispatcher dispatcher;
  private final ConsumerId id;
  private final ActiveMQDestination destination;
  private final AtomicBoolean inLine = new AtomicBoolean();
  private int prefetch;
  private boolean readingBody;
  private boolean stopped;

  Receiver(Login login, Dispatcher dispatcher, ConsumerInfo info) {
    this.login = login;
    this.dispatcher = dispatcher;
    this.id = info.getConsumerId();
    this.destination = info.getDestination();
    this.prefetch = Math.max(0, info.getPrefetchSize());
  }

  /**
   * Sends the next message or page, if the client has room for it, and tells whether it did.
   *
   * @param admit is asked for room in the listener's budget, before anything is read
   */
  abstract boolean sendNext(LongPredicate admit);

  /** Lets the broker wake another consumer in place of this one. */
  abstract void withdraw();

  void onSent() {}

  /** Learns that a message's body could not be read. It may throw that failure on. */
  abstract void onUnsent(long id, BrokerException failure);

  /** Learns that {@link #sendNext} has failed. */
  abstract void onFailure(BrokerException failure);

  /**
   * Closes it for its client.
   *
   * @param lastDeliveredId the last message that the application was given, as the client says
   * @param alone false if that is the last of several consumers that close together
   */
  abstract void close(long lastDeliveredId, boolean alone);

  void releaseAccounts() {}

  /** Asks for a turn. Any thread may call it, also under the broker's locks. */
  final void wake() {
    if (inLine.compareAndSet(false, true)) {
      dispatcher.add(this);
    }
  }

  /** Begins its turn, and tells whether it still wants one. */
  final boolean beginTurn() {
    inLine.set(false);
    return !stopped && !readingBody;
  }

  /** Takes no more messages. */
  void stop() {
    stopped = true;
    withdraw();
  }

  /** Tells whether the last read has stopped for lack of room, and not of messages. */
  final boolean waitsForRoom() {
    return dispatcher.hasRefused();
  }

  final int prefetch() {
    return prefetch;
  }

  final void setPrefetch(int messages) {
    prefetch = Math.max(0, messages);
    wake();
  }

  /**
   * Sends a message under the id by which the client will acknowledge it. Returns false if its body
   * must first be read from a file, after which this has another turn.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The last stage takes the failure.
  final boolean send(Assignment assignment) {
    EncodedMessage stored = assignment.delivery().message();
    if (!stored.hasBodyPointer()) {
      dispatcher.send(frameOf(stored, assignment));
      onSent();
      return true;
    }
    readingBody = true;
    long cost = InlineBodies.costOf(stored);
    new InlineBodies(login.link(), login.wire().outbound())
        .read(stored)
        .whenCompleteAsync(
            (whole, thrown) -> {
              try {
                if (thrown == null) {
                  sendInlined(whole, assignment, cost);
                } else if (!stopped) {
                  onUnsent(assignment.id(), BrokerException.from(thrown));
                }
                wake();
              } catch (BrokerException e) {
                onFailure(e);
              } catch (RuntimeException | Error e) {
                login.wire().socket().fail(e);
              } finally {
                readingBody = false;
              }
            },
            login.executor());
    return false;
  }

  private void sendInlined(EncodedMessage whole, Assignment assignment, long cost) {
    try {
      if (!stopped) {
        login.wire().socket().out().send(frameOf(whole, assignment));
        onSent();
      }
    } finally {
      login.wire().outbound().shareFor(cost).releaseOnceWritten(cost);
    }
  }

  private Outbound.Dispatch frameOf(EncodedMessage stored, Assignment assignment) {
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
    TemporaryWatch watch = dispatcher.watch();
    if (replyTo != null && replyTo.isTemporary() && watch != null) {
      watch.introduce(requireNonNull(stored.replyTo()));
    }
    return new Outbound.Dispatch(id, destination, message, stored.size());
  }

  /** Tells the client that a pull has found nothing, or that a browse is over. */
  final void sendEnd() {
    var end = new MessageDispatch();
    end.setConsumerId(id);
    end.setDestination(destination);
    login.wire().socket().send(end);
  }
}
