package io.spillway.remote;

import io.spillway.link.BrokerException;
import io.spillway.link.BrowserLink;
import io.spillway.link.Completion;
import io.spillway.link.ConsumerLink;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.Delivery;
import io.spillway.link.SessionLink;
import io.spillway.link.XaErrors;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * A session that outlives its sockets. A lost link rolls back what was open, and the next commit or
 * acknowledgement says so. What was in flight is looked up in the broker's ledger.
 */
final class FailoverSession implements SessionLink {
  private final FailoverLink link;
  private final Mode mode;
  private final boolean staging;
  private final UUID ledgerId = UUID.randomUUID();
  private final Set<FailoverConsumer> consumers = ConcurrentHashMap.newKeySet();
  private final Resender resender;
  private final UnsettledWork work = new UnsettledWork();
  private volatile RemoteSession remote;

  /** Where the XA branch that the session is in was started. It can go on nowhere else. */
  private volatile @Nullable RemoteSession branchOn;

  private volatile boolean aborted;
  private volatile boolean closed;

  FailoverSession(FailoverLink link, RemoteLink first, Mode mode, boolean staging) {
    this.link = link;
    this.mode = mode;
    this.staging = staging;
    this.remote = first.openSession(mode, ledgerId, staging);
    this.resender = new Resender(remote, this::current);
  }

  void restoreOn(RemoteLink next) {
    RemoteSession restored = next.openSession(mode, ledgerId, staging);
    consumers.forEach(consumer -> consumer.restoreOn(restored));
    remote = restored;
    if (closed) {
      restored.close();
    } else if (aborted) {
      restored.abortWaits();
    }
  }

  /** Sets going again what has been waiting for a link. */
  void resume() {
    consumers.forEach(FailoverConsumer::wake);
    resender.resumeInBackground();
  }

  /** Returns the session on a link that is up, waiting for one if need be. */
  private RemoteSession current() {
    if (remote.line.hasEnded()) {
      link.await(() -> aborted);
    }
    return remote;
  }

  boolean awaitLink(long nanos) {
    return link.awaitUp(() -> aborted, nanos);
  }

  private <T> T retry(Function<RemoteSession, T> action, Consumer<T> remember) {
    return link.retry(() -> aborted, up -> action.apply(remote), remember);
  }

  @Override
  public void checkDestination(Address address) {
    retry(
        session -> {
          session.checkDestination(address);
          return address;
        },
        checked -> {});
  }

  @Override
  public Completion send(Address destination, EncodedMessage message) {
    RemoteSession inBranch = branchOn;
    if (inBranch != null) {
      ClientTransport.unlessLost(() -> inBranch.send(destination, message));
      checkBranch();
    } else if (mode == Mode.DIRECT) {
      return resender.send(destination, message);
    } else if (!work.isLost()) {
      RemoteSession session = current();
      work.add(session, null);
      ClientTransport.unlessLost(() -> session.send(destination, message));
    }
    return Completion.DONE;
  }

  /** Keeps work that was meant for a branch from being done outside it. */
  void checkBranch() {
    RemoteSession inBranch = branchOn;
    if (inBranch != null && inBranch.line.hasEnded()) {
      throw rolledBack("XA branch");
    }
  }

  @Override
  public ConsumerLink openConsumer(ConsumerSpec spec, Runnable onReady) {
    return retry(session -> new FailoverConsumer(this, session, spec, onReady), consumers::add);
  }

  void forget(FailoverConsumer consumer) {
    consumers.remove(consumer);
  }

  /** Notes a delivery, and tells whether the application is to have it. */
  boolean admit(RemoteSession from, Delivery delivery) {
    if (from.isInBranch()) {
      return true;
    }
    if (RecentAcknowledgements.wasAcknowledged(delivery, from.line.welcome)) {
      acknowledgeOn(from, delivery, Acknowledgement.AUTOMATIC).await();
      return false;
    }
    work.add(from, delivery);
    return true;
  }

  @Override
  public BrowserLink openBrowser(Address queue, @Nullable String selector) {
    return new RemoteBrowser(
        fromKey -> retry(session -> session.browse(queue, selector, fromKey), page -> {}));
  }

  @Override
  public Completion acknowledge(Delivery delivery, Acknowledgement kind) {
    RemoteSession holder = work.remove(delivery);
    if (holder == null && !work.isLost()) {
      return Completion.DONE; // It was recovered, and must not be kept back when it comes again.
    }
    if (holder == null && kind == Acknowledgement.EXPLICIT) {
      throw notAcknowledged();
    }
    if (holder == null) {
      link.recent.doubt(delivery);
    }
    return acknowledgeOn(holder == null ? remote : holder, delivery, kind);
  }

  private Completion acknowledgeOn(RemoteSession session, Delivery delivery, Acknowledgement kind) {
    if (kind == Acknowledgement.EXPLICIT) {
      return session.acknowledge(delivery, kind);
    }
    link.recent.add(delivery, session.line);
    try {
      Completion acknowledgement = session.acknowledge(delivery, kind);
      acknowledgement.await();
      return acknowledgement;
    } catch (BrokerException e) {
      ClientTransport.throwUnlessLoss(e);
      return Completion.DONE;
    }
  }

  @Override
  public Completion acknowledgeAll() {
    if (work.isLost()) {
      rollback();
      throw notAcknowledged();
    }
    RemoteSession holder = work.clear();
    return holder == null ? Completion.DONE : holder.acknowledgeAll();
  }

  @Override
  public void release(Delivery delivery, boolean seen) {
    RemoteSession holder = branchOn != null ? branchOn : work.remove(delivery);
    if (holder != null) {
      ClientTransport.unlessLost(() -> holder.release(delivery, seen));
    }
  }

  @Override
  public void transfer(Delivery delivery, SessionLink to) {
    RemoteSession holder = work.remove(delivery);
    if (holder == null) {
      throw notAcknowledged(); // It is back in its queue, so the other session must not see it.
    }
    if (!(to instanceof FailoverSession target)) {
      holder.transfer(delivery, to);
      return;
    }
    target.checkBranch();
    RemoteSession receiver = target.remote;
    holder.transfer(delivery, receiver);
    if (!receiver.isInBranch()) {
      target.work.add(receiver, delivery);
    }
  }

  @Override
  public Completion commit(long transactionNumber) {
    if (work.isLost()) {
      rollback();
      throw rolledBack("transaction");
    }
    RemoteSession holder = work.clear();
    if (holder == null
        || ClientTransport.unlessLost(() -> holder.commit(transactionNumber).await())) {
      return Completion.DONE;
    }
    RemoteSession next = awaitSuccessorOf(holder);
    if (next.inherited.done() < transactionNumber) {
      throw rolledBack("transaction");
    }
    return Completion.DONE;
  }

  private RemoteSession awaitSuccessorOf(RemoteSession lost) {
    try {
      RemoteSession next = current();
      if (!next.hasStoreOf(lost)) {
        throw Resender.unknown(Resender.OTHER_STORE);
      }
      if (next.isForgottenSince(lost)) {
        throw Resender.unknown(Resender.FORGOTTEN);
      }
      return next;
    } catch (BrokerException e) {
      throw e.reason() == BrokerException.Reason.OUTCOME_UNKNOWN
          ? e
          : Resender.unknown(String.valueOf(e.getMessage()));
    }
  }

  @Override
  public void rollback() {
    // A restored consumer can deliver before its session has become the current one.
    RemoteSession holder = work.clear();
    ClientTransport.unlessLost((holder != null ? holder : remote)::rollback);
  }

  @Override
  public void startBranch(Xid xid, int flags, int timeoutSeconds) throws XAException {
    RemoteSession inBranch = branchOn;
    RemoteSession session = inBranch != null && !inBranch.line.hasEnded() ? inBranch : current();
    session.startBranch(xid, flags, timeoutSeconds);
    branchOn = session;
  }

  @Override
  public void endBranch(Xid xid, int flags) throws XAException {
    RemoteSession inBranch = branchOn;
    if (inBranch == null) {
      current().endBranch(xid, flags);
      return;
    }
    try {
      inBranch.endBranch(xid, flags);
    } catch (BrokerException e) {
      ClientTransport.throwUnlessLoss(e);
      throw XaErrors.of(
          XAException.XA_RBCOMMFAIL, String.valueOf(rolledBack("XA branch").getMessage()));
    } finally {
      branchOn = inBranch.isInBranch() && !inBranch.line.hasEnded() ? inBranch : null;
    }
  }

  @Override
  public void abortWaits() {
    aborted = true;
    link.wakeWaiters();
    remote.abortWaits();
  }

  @Override
  public void close() {
    resender.finish();
    closed = true;
    link.forget(this);
    ClientTransport.unlessLost(remote::close);
  }

  private static BrokerException rolledBack(String what) {
    return new BrokerException(
        BrokerException.Reason.ROLLED_BACK,
        "The "
            + what
            + " was rolled back, because the connection to the broker was lost during it. Do its work again.");
  }

  private static BrokerException notAcknowledged() {
    return new BrokerException(
        BrokerException.Reason.ILLEGAL_STATE,
        "The connection to the broker was lost after the message was received, so it will be delivered again.");
  }
}
