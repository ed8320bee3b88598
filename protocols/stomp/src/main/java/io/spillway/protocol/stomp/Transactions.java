package io.spillway.protocol.stomp;

import static java.util.Objects.requireNonNullElse;

import io.spillway.config.Printable;
import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.protocol.foreign.ClientContext;
import io.spillway.protocol.foreign.NamedTransactions;
import io.spillway.protocol.foreign.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A client's transactions. The frames of each keep their order while one of them waits for room.
 * Owned by the client's executor.
 */
final class Transactions {
  private static final int SETTLEMENT_BYTES = 96;

  private final ClientContext<?> context;
  private final NamedTransactions open;

  /** The part of each transaction's settlements that is left to do once it has committed. */
  private final Map<String, List<Settlement>> afterCommit = new HashMap<>();

  Transactions(ClientContext<?> context) {
    this.context = context;
    this.open = new NamedTransactions(context);
  }

  void begin(String name, Request request) {
    Runnable step =
        () -> {
          if (open.find(name) != null) {
            throw Request.invalid(
                "Transaction " + Printable.quote(name) + " has been begun already.");
          }
          open.begin(Request.checkedId(name));
          request.answer();
        };
    context.lines().run(name, request, step);
  }

  private Transaction get(String name) {
    Transaction transaction = open.find(name);
    if (transaction == null) {
      throw Request.invalid(
          "Transaction " + Printable.quote(name) + " has ended, or was never begun.");
    }
    return transaction;
  }

  /** Work that fails dooms its transaction, since the COMMIT may be on its way before the ERROR. */
  void addWork(String name, Request request, Function<Transaction, Completion> work) {
    Runnable step =
        () -> {
          Transaction transaction = get(name);
          try {
            request.answer(transaction.takesWork() ? work.apply(transaction) : Completion.DONE);
          } catch (BrokerException e) {
            transaction.doom("One of its frames was refused. " + e.getMessage());
            throw e;
          }
        };
    context.lines().run(name, request, step);
  }

  void addSettlement(String name, Request request, Supplier<Optional<Settlement>> find) {
    addWork(
        name,
        request,
        transaction -> {
          find.get().ifPresent(settlement -> add(name, transaction, settlement));
          return Completion.DONE;
        });
  }

  /** The broker cannot reject a message as part of a transaction, so that follows the commit. */
  private void add(String name, Transaction transaction, Settlement settlement) {
    if (settlement.rejects() || settlement.consumer().keepsMessageIds()) {
      context.state().charge(SETTLEMENT_BYTES);
      afterCommit.computeIfAbsent(name, absent -> new ArrayList<>()).add(settlement);
    }
    if (!settlement.rejects()) {
      settlement.consumer().acceptIn(transaction.host(), settlement.ids());
    }
  }

  void commit(String name, Request request) {
    Runnable step =
        () -> {
          get(name);
          Completion completion;
          try {
            completion = open.commit(name);
          } catch (BrokerException e) {
            end(name);
            throw e;
          }
          end(name).forEach(settlement -> settlement.consumer().afterCommit(settlement));
          request.answer(completion);
        };
    context.lines().run(name, request, step);
  }

  /**
   * As in Classic, the messages that it acknowledged stay with the client, and are not sent again.
   */
  void abort(String name, Request request) {
    Runnable step =
        () -> {
          get(name);
          end(name);
          open.rollback(name);
          request.answer();
        };
    context.lines().run(name, request, step);
  }

  private List<Settlement> end(String name) {
    List<Settlement> left = requireNonNullElse(afterCommit.remove(name), List.of());
    if (!left.isEmpty()) {
      context.state().release((long) left.size() * SETTLEMENT_BYTES);
    }
    return left;
  }

  void abortWaits() {
    open.abortWaits();
  }

  void releaseAccounts() {
    List.copyOf(afterCommit.keySet()).forEach(this::end);
    open.releaseAccounts();
  }
}
