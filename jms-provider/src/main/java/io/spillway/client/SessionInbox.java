package io.spillway.client;

import io.spillway.link.BrokerException;
import io.spillway.link.Delivery;
import io.spillway.link.SessionLink;
import jakarta.jms.MessageListener;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The messages that a connection consumer has loaded into a session, and the session's own
 * listener, to which {@code Session.run} gives them. {@code delivering} is held for each.
 */
final class SessionInbox {
  private final SessionLink link;
  private final Acknowledgements acknowledgements;
  private final BooleanSupplier allowed;
  private final ConcurrentLinkedQueue<ServerSessionFeeder.Loan> loans =
      new ConcurrentLinkedQueue<>();
  private final ReentrantLock delivering = new ReentrantLock();

  private volatile @Nullable MessageListener listener;

  /** The delivery that the listener has now, unless a transaction or the application owns it. */
  private final AtomicReference<@Nullable Delivery> unsettled = new AtomicReference<>();

  SessionInbox(SessionLink link, Acknowledgements acknowledgements, BooleanSupplier allowed) {
    this.link = link;
    this.acknowledgements = acknowledgements;
    this.allowed = allowed;
  }

  @Nullable MessageListener listener() {
    return listener;
  }

  void setListener(@Nullable MessageListener listener) {
    this.listener = listener;
  }

  void load(ServerSessionFeeder.Loan loan) {
    loans.add(loan);
  }

  /** Delivers what is loaded. What may not be delivered now goes back to its queue, unseen. */
  void run() {
    Unchecked.run(
        () -> {
          try {
            for (var loan = loans.poll(); loan != null; loan = loans.poll()) {
              deliver(loan);
            }
          } catch (BrokerException e) {
            throw JmsErrors.from(e);
          }
        });
  }

  private void deliver(ServerSessionFeeder.Loan loan) {
    delivering.lock();
    try {
      MessageListener target = listener;
      if (target == null || !allowed.getAsBoolean() || !loan.isDeliverable()) {
        loan.giveBack();
      } else if (loan.handTo(link)) {
        // Handing over only now keeps a commit from covering messages that are yet to be seen.
        unsettled.set(acknowledgements.isAutomatic() ? loan.delivery() : null);
        boolean handled = acknowledgements.call(target, loan.delivery());
        if (unsettled.getAndSet(null) != null) {
          acknowledgements.settle(loan.delivery(), handled);
        }
      }
    } finally {
      delivering.unlock();
    }
  }

  /** Application servers may begin a message's XA branch from inside the session's listener. */
  void onBranchStarted() {
    Delivery delivery = unsettled.getAndSet(null);
    if (delivery != null) {
      link.transfer(delivery, link);
    }
  }

  void giveBack() {
    for (var loan = loans.poll(); loan != null; loan = loans.poll()) {
      loan.giveBack();
    }
  }

  boolean isCurrentThread() {
    return delivering.isHeldByCurrentThread();
  }

  void awaitIdle() {
    CallbackThreads.passThrough(delivering);
  }
}
