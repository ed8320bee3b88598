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
  private final ConcurrentLinkedQueue<ServerSessionFeeder.StagedDelivery> staged =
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

  void load(ServerSessionFeeder.StagedDelivery delivery) {
    staged.add(delivery);
  }

  /** Delivers what is loaded. What may not be delivered now goes back to its queue, unseen. */
  void run() {
    try {
      for (var next = staged.poll(); next != null; next = staged.poll()) {
        deliver(next);
      }
    } catch (BrokerException e) {
      throw Unchecked.from(JmsErrors.from(e));
    }
  }

  private void deliver(ServerSessionFeeder.StagedDelivery next) {
    delivering.lock();
    try {
      MessageListener target = listener;
      if (target == null || !allowed.getAsBoolean() || !next.isDeliverable()) {
        next.release();
      } else if (next.transferTo(link)) {
        // Transferring only now keeps a commit from acknowledging messages not yet delivered.
        unsettled.set(acknowledgements.isAutomatic() ? next.delivery() : null);
        boolean handled = acknowledgements.call(target, next.delivery());
        if (unsettled.getAndSet(null) != null) {
          acknowledgements.settle(next.delivery(), handled);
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

  void release() {
    for (var next = staged.poll(); next != null; next = staged.poll()) {
      next.release();
    }
  }

  boolean isCurrentThread() {
    return delivering.isHeldByCurrentThread();
  }

  void awaitIdle() {
    CallbackThreads.awaitUnlocked(delivering);
  }
}
