package io.spillway.protocol.amqp;

import io.spillway.link.AssignedConsumer.Ids;
import io.spillway.link.BrokerException;
import io.spillway.protocol.amqp.UnsettledDeliveries.Entry;
import io.spillway.protocol.amqp.codec.Outbound;
import io.spillway.protocol.foreign.ClientContext;
import io.spillway.protocol.foreign.NamedTransactions;
import io.spillway.protocol.foreign.Transaction;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Outcome;
import org.apache.qpid.protonj2.types.transactions.TransactionErrors;
import org.apache.qpid.protonj2.types.transactions.TransactionalState;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.jspecify.annotations.Nullable;

/** A client's transactions, by the ids that it has been given. Owned by the client's executor. */
final class Transactions {
  static final ErrorCondition UNKNOWN =
      new ErrorCondition(TransactionErrors.UNKNOWN_ID, "That transaction is not open.");

  private static final int RETIREMENT_BYTES = 128;

  private final ClientContext<Outbound> context;
  private final Replies replies;
  private final NamedTransactions named;

  /** Those that still take work. One that is being discharged is here no more. */
  private final Map<Binary, Open> open = new HashMap<>();

  private long lastNumber;
  private long retirementCount;

  /**
   * Deliveries that have been given an outcome in a transaction.
   *
   * @param first the first of them
   * @param settled whether the client has forgotten them. If not, there is only one.
   */
  private record Retirement(
      Entry<ServedConsumer> first, long lastMessageId, Outcome outcome, boolean settled) {
    Ids ids() {
      return new Ids(first.messageId(), lastMessageId);
    }
  }

  Transactions(ClientContext<Outbound> context, Replies replies) {
    this.context = context;
    this.replies = replies;
    this.named = new NamedTransactions(context);
  }

  Binary declare(CoordinatorLink coordinator) {
    long number = ++lastNumber;
    var id = new Binary(ByteBuffer.allocate(Long.BYTES).putLong(number).array());
    open.put(id, new Open(number, id, coordinator));
    return id;
  }

  @Nullable Open find(@Nullable Binary id) {
    return open.get(id);
  }

  /** Returns a transaction that is to be discharged, and so takes no more work. */
  @Nullable Open withdraw(@Nullable Binary id) {
    return open.remove(id);
  }

  void rollBackAllOf(CoordinatorLink coordinator) {
    for (Open transaction : List.copyOf(open.values())) {
      if (transaction.coordinator.equals(coordinator)) {
        open.remove(transaction.id);
        context.lines().run(transaction, Request.none(context.wire()), transaction::rollBack);
      }
    }
  }

  void abortWaits() {
    named.abortWaits();
  }

  void releaseAccounts() {
    named.releaseAccounts();
    open.clear();
    releaseRetirements(retirementCount);
  }

  private void releaseRetirements(long count) {
    retirementCount -= count;
    context.state().release(count * RETIREMENT_BYTES);
  }

  /** One transaction. It is also the line in which its sends and its discharge wait. */
  final class Open {
    private final long number;
    private final Binary id;
    private final CoordinatorLink coordinator;
    private final Transaction work;
    private final TransactionalState accepted;
    private final List<Retirement> retirements = new ArrayList<>(0);

    /** Where each consumer's last retirement is in that list. */
    private final Map<ServedConsumer, Integer> lastOf = new HashMap<>(0);

    private Open(long number, Binary id, CoordinatorLink coordinator) {
      this.number = number;
      this.id = id;
      this.coordinator = coordinator;
      this.work = named.begin(number);
      this.accepted = stateOf(Accepted.getInstance());
    }

    Transaction work() {
      return work;
    }

    TransactionalState stateOf(Outcome outcome) {
      return new TransactionalState().setTxnId(id).setOutcome(outcome);
    }

    /** Returns one object for all its sends, so that they can share a disposition. */
    TransactionalState accepted() {
      return accepted;
    }

    /** Gives a delivery an outcome, which takes effect with the commit. */
    void retire(Entry<ServedConsumer> delivery, Outcome outcome, boolean settled) {
      try {
        note(new Retirement(delivery, delivery.messageId(), outcome, settled));
        if (outcome instanceof Accepted) {
          delivery.consumer().source().accept(Ids.of(delivery.messageId()), work.host());
        }
      } catch (BrokerException e) {
        work.doom("One of its acknowledgements failed. " + e.getMessage());
        throw e;
      }
    }

    /** Messages that are accepted in order take one range, however many they are. */
    private void note(Retirement next) {
      ServedConsumer consumer = next.first().consumer();
      Integer index = lastOf.get(consumer);
      Retirement last = index == null ? null : retirements.get(index);
      if (index != null && last != null && continues(last, next)) {
        retirements.set(
            index, new Retirement(last.first(), next.lastMessageId(), last.outcome(), true));
        return;
      }
      context.state().charge(RETIREMENT_BYTES);
      retirementCount++;
      lastOf.put(consumer, retirements.size());
      retirements.add(next);
    }

    private static boolean continues(Retirement last, Retirement next) {
      var between = new Ids(last.lastMessageId(), next.lastMessageId() - 1);
      return Stream.of(last, next)
              .allMatch(one -> one.settled() && one.outcome() instanceof Accepted)
          && between.first() <= between.last()
          && next.first().consumer().source().count(between) == 0;
    }

    /** Commits, or rolls back and throws. The answers that follow wait until it is durable. */
    void commit() {
      try {
        replies.waitFor(named.commit(number));
      } catch (BrokerException e) {
        finish(false);
        throw e;
      }
      finish(true);
    }

    void rollBack() {
      named.rollback(number);
      finish(false);
    }

    private void finish(boolean committed) {
      releaseRetirements(retirements.size());
      for (Retirement one : retirements) {
        ServedConsumer consumer = one.first().consumer();
        if (committed) {
          consumer.afterCommit(one.first(), one.outcome());
        } else {
          consumer.afterRollback(one.first(), one.ids());
        }
      }
    }
  }
}
