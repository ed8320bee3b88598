package io.spillway.protocol.amqp;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.spillway.link.AssignedConsumer.Assignment;
import io.spillway.link.AssignedConsumer.Ids;
import io.spillway.link.BrokerException;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.HostSession;
import io.spillway.link.Seen;
import io.spillway.link.SessionLink;
import io.spillway.protocol.amqp.UnsettledDeliveries.Entry;
import io.spillway.protocol.amqp.codec.Errors;
import io.spillway.protocol.amqp.codec.Outbound;
import io.spillway.protocol.amqp.message.OutboundMessage;
import io.spillway.protocol.foreign.ClientContext;
import io.spillway.protocol.foreign.ForeignConsumer;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongPredicate;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Modified;
import org.apache.qpid.protonj2.types.messaging.Outcome;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.transactions.TransactionalState;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Role;
import org.jspecify.annotations.Nullable;

/**
 * A consumer, and what its client's outcomes do to its messages. Owned by the client's executor.
 */
final class ServedConsumer extends ForeignConsumer implements Feed {
  private final OutgoingLink link;
  private final ClientContext<Outbound> context;
  private final UnsettledDeliveries<ServedConsumer> unsettled;
  private final ConsumerSpec spec;
  private final Outcome defaultOutcome;

  ServedConsumer(OutgoingLink link, HostSession host, SourceTerms terms) {
    super(link.context, link, host, terms.spec());
    this.link = link;
    this.context = link.context;
    this.unsettled = link.session.unsettled();
    this.spec = terms.spec();
    this.defaultOutcome = terms.answer().getDefaultOutcome();
  }

  // Sending

  @Override
  protected boolean sendNext(LongPredicate admit) {
    if (!link.isReady()) {
      withdraw();
      return false;
    }
    Assignment next = source().next(!link.isDraining(), admit);
    if (next == null) {
      if (!waitsForRoom()) {
        link.finishDrain();
      }
      return false;
    }
    return !(OutboundMessage.needsWholeBody(next.delivery().message()) && passOverIfTooLarge(next))
        && send(next);
  }

  @Override
  protected CompletableFuture<Void> sendFromFile(Assignment assignment) {
    return OutboundMessage.needsWholeBody(assignment.delivery().message())
        ? super.sendFromFile(assignment)
        : link.stream(assignment);
  }

  @Override
  public int begin(long messageId) {
    return link.presettles() ? unsettled.skip() : unsettled.add(this, messageId);
  }

  @Override
  public void finish(long messageId) {
    if (link.presettles()) {
      apply(Accepted.getInstance(), Ids.of(messageId));
    }
  }

  @Override
  public void giveUp(long messageId, BrokerException cause) {
    passOver(messageId, cause);
  }

  @Override
  protected void report(BrokerException failure) {
    link.fail(Errors.of(failure));
  }

  // Outcomes

  /**
   * Takes the client's word on one delivery. A state that is no outcome comes only with a settle.
   */
  void decide(Entry<ServedConsumer> delivery, @Nullable DeliveryState state, boolean settled) {
    if (state instanceof TransactionalState transactional) {
      decideIn(transactional, delivery, settled);
      return;
    }
    Outcome outcome = state instanceof Outcome given ? given : defaultOutcome;
    unsettled.remove(delivery.number());
    boolean applied = apply(outcome, Ids.of(delivery.messageId()));
    if (!settled) {
      // The client settles second, and so asks to know that the outcome has taken effect.
      link.session
          .client()
          .replies()
          .waitFor(source().flushAccepted(SessionLink.Acknowledgement.EXPLICIT));
      confirm(delivery, applied ? outcome : new Modified(true, false));
    }
  }

  private void decideIn(TransactionalState state, Entry<ServedConsumer> delivery, boolean settled) {
    Transactions.Open transaction = link.session.client().transactions().find(state.getTxnId());
    if (transaction == null) {
      link.fail(Transactions.UNKNOWN);
      return;
    }
    if (state.getOutcome() == null && !settled) {
      return;
    }
    if (settled) {
      unsettled.remove(delivery.number());
    }
    try {
      transaction.retire(delivery, requireNonNullElse(state.getOutcome(), defaultOutcome), settled);
    } catch (BrokerException e) {
      link.fail(Errors.of(e));
    }
  }

  /** Returns false if the broker refuses the outcome, as it does after {@code ackTimeout}. */
  private boolean apply(Outcome outcome, Ids ids) {
    try {
      if (outcome instanceof Accepted) {
        context.accepted().note(source());
        source().accept(ids);
      } else if (outcome instanceof Rejected rejected) {
        source().reject(ids, causeOf(rejected.getError()));
      } else if (outcome instanceof Modified modified && modified.isUndeliverableHere()) {
        source().decline(ids, seenIn(outcome));
      } else {
        source().release(ids, seenIn(outcome));
      }
      return true;
    } catch (BrokerException e) {
      context.wire().socket().warn("A message may come again, despite its outcome from", e);
      return false;
    }
  }

  private static Seen seenIn(Outcome outcome) {
    return outcome instanceof Modified modified && modified.isDeliveryFailed() ? Seen.YES : Seen.NO;
  }

  private static String causeOf(@Nullable ErrorCondition error) {
    if (error == null) {
      return "It gave no reason.";
    }
    return error.getDescription() != null ? error.getDescription() : "" + error.getCondition();
  }

  private void confirm(Entry<ServedConsumer> delivery, Outcome outcome) {
    link.session.settle(Role.SENDER, (int) delivery.number(), (DeliveryState) outcome);
  }

  /** The commit has removed what was accepted, and any other outcome takes effect now. */
  void afterCommit(Entry<ServedConsumer> delivery, Outcome outcome) {
    if (!(outcome instanceof Accepted) && !link.isDetached()) {
      apply(outcome, Ids.of(delivery.messageId()));
    }
    if (unsettled.remove(delivery.number())) {
      confirm(delivery, outcome);
    }
  }

  /** An unsettled delivery stays with the client. Those that it has forgotten go back as seen. */
  void afterRollback(Entry<ServedConsumer> first, Ids ids) {
    if (!unsettled.contains(first.number()) && !link.isDetached()) {
      apply(new Modified(true, false), ids);
    }
  }

  // Ending

  @Override
  public void stop(boolean afterError) {
    if (afterError) {
      source().markMaybeSeen(Ids.ALL.last());
    }
    stop();
  }

  @Override
  public void close(boolean forGood) {
    unsettled.removeIf(this::equals);
    context.accepted().flush();
    source().close();
    if (forGood && spec.durable()) {
      context.link().unsubscribe(requireNonNull(spec.subscriptionName()), spec.global());
    }
  }
}
