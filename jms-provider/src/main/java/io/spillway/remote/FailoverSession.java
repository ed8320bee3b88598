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
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * A session that survives the loss of its socket. The loss rolls back open work, which the next
 * commit or acknowledgement reports. The outcome of a send or commit whose reply was lost is looked
 * up in the broker's session ledger.
 */
final class FailoverSession implements SessionLink {
  private final FailoverLink link;
  private final RecentAcknowledgements recent;
  private final Mode mode;
  private final boolean staging;
  private final UUID ledgerId = UUID.randomUUID();
  private final Set<FailoverConsumer> consumers = ConcurrentHashMap.newKeySet();
  private final Map<Long, Address> producers = new LinkedHashMap<>(0); // Guarded by itself.
  private final Resender resender;
  private final UnsettledWork work = new UnsettledWork();
  private volatile RemoteSession remote;

  /** The session in which the current XA branch began. A branch cannot move to a new link. */
  private volatile @Nullable RemoteSession branchSession;

  private volatile boolean aborted;
  private volatile boolean closed;

  FailoverSession(
      FailoverLink link,
      RecentAcknowledgements recent,
      RemoteLink first,
      Mode mode,
      boolean staging) {
    this.link = link;
    this.recent = recent;
    this.mode = mode;
    this.staging = staging;
    this.remote = first.openSession(mode, ledgerId, staging);
    this.resender = new Resender(remote, this::current);
  }

  void restoreOn(RemoteLink next) {
    RemoteSession restored = next.openSession(mode, ledgerId, staging);
    consumers.forEach(consumer -> consumer.restoreOn(restored));
    synchronized (producers) {
      producers.forEach(restored::noteProducer);
      remote = restored;
    }
    if (closed) {
      restored.close();
    } else if (aborted) {
      restored.abortWaits();
    }
  }

  /** Resumes the consumers and sends that were waiting for a link. */
  void resume() {
    consumers.forEach(FailoverConsumer::wake);
    resender.resumeInBackground();
  }

  /** Returns the session on a connected link, waiting for one if necessary. */
  private RemoteSession current() {
    if (remote.isLost()) {
      link.await(() -> aborted);
    }
    return remote;
  }

  boolean isAborted() {
    return aborted;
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
  public void noteProducer(long number, Address destination) {
    RemoteSession session;
    synchronized (producers) {
      if (producers.size() >= MAX_NOTED_PRODUCERS) {
        return;
      }
      producers.put(number, destination);
      session = remote;
    }
    session.noteProducer(number, destination);
  }

  @Override
  public void forgetProducer(long number) {
    RemoteSession session;
    synchronized (producers) {
      producers.remove(number);
      session = remote;
    }
    session.forgetProducer(number);
  }

  @Override
  public Completion send(Address destination, EncodedMessage message) {
    RemoteSession inBranch = branchSession;
    if (inBranch != null) {
      sendInTransaction(inBranch, destination, message);
      checkBranch();
    } else if (mode == Mode.DIRECT) {
      return resender.send(destination, message);
    } else if (!work.isLost()) {
      RemoteSession session = current();
      work.add(session, null);
      sendInTransaction(session, destination, message);
    }
    return Completion.DONE;
  }

  /** A lost connection is ignored here, because the commit will report the rollback. */
  private static void sendInTransaction(RemoteSession session, Address to, EncodedMessage message) {
    try {
      session.send(to, message);
    } catch (BrokerException e) {
      ClientTransport.rethrowUnlessConnectionLoss(e);
    }
  }

  /** Throws if the XA branch was lost, so that its work is not done outside a transaction. */
  void checkBranch() {
    RemoteSession inBranch = branchSession;
    if (inBranch != null && inBranch.isLost()) {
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

  /** Records a delivery. Returns false for a duplicate, which the application must not see. */
  boolean admit(RemoteSession from, Delivery delivery) {
    if (from.isInBranch()) {
      return true;
    }
    if (RecentAcknowledgements.wasAcknowledged(delivery, from.loginReply())) {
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
      // The session was recovered, so the redelivery must not be suppressed.
      return Completion.DONE;
    }
    if (holder == null && kind == Acknowledgement.EXPLICIT) {
      throw notAcknowledged();
    }
    if (holder == null) {
      recent.markInDoubt(delivery);
    }
    return acknowledgeOn(holder == null ? remote : holder, delivery, kind);
  }

  private Completion acknowledgeOn(RemoteSession session, Delivery delivery, Acknowledgement kind) {
    if (kind == Acknowledgement.EXPLICIT) {
      return session.acknowledge(delivery, kind);
    }
    recent.add(delivery, session);
    try {
      Completion acknowledgement = session.acknowledge(delivery, kind);
      acknowledgement.await();
      return acknowledgement;
    } catch (BrokerException e) {
      ClientTransport.rethrowUnlessConnectionLoss(e);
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
    RemoteSession holder = branchSession != null ? branchSession : work.remove(delivery);
    if (holder != null) {
      ClientTransport.runUnlessLost(() -> holder.release(delivery, seen));
    }
  }

  @Override
  public void transfer(Delivery delivery, SessionLink to) {
    RemoteSession holder = work.remove(delivery);
    if (holder == null) {
      throw notAcknowledged(); // The message is back in its queue, so the target must not see it.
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
        || ClientTransport.runUnlessLost(() -> holder.commit(transactionNumber).await())) {
      return Completion.DONE;
    }
    RemoteSession next = awaitSuccessorOf(holder);
    if (next.earlierProgress().done() < transactionNumber) {
      throw rolledBack("transaction");
    }
    return Completion.DONE;
  }

  private RemoteSession awaitSuccessorOf(RemoteSession lost) {
    try {
      RemoteSession next = current();
      String why = next.whyProgressIsUnknown(lost);
      if (why != null) {
        throw Resender.unknown(why);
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
    ClientTransport.runUnlessLost((holder != null ? holder : remote)::rollback);
  }

  @Override
  public void startBranch(Xid xid, int flags, int timeoutSeconds) throws XAException {
    RemoteSession inBranch = branchSession;
    RemoteSession session = inBranch != null && !inBranch.isLost() ? inBranch : current();
    session.startBranch(xid, flags, timeoutSeconds);
    branchSession = session;
  }

  @Override
  public void endBranch(Xid xid, int flags) throws XAException {
    RemoteSession inBranch = branchSession;
    if (inBranch == null) {
      current().endBranch(xid, flags);
      return;
    }
    try {
      inBranch.endBranch(xid, flags);
    } catch (BrokerException e) {
      ClientTransport.rethrowUnlessConnectionLoss(e);
      throw XaErrors.of(
          XAException.XA_RBCOMMFAIL, String.valueOf(rolledBack("XA branch").getMessage()));
    } finally {
      branchSession = inBranch.isInBranch() && !inBranch.isLost() ? inBranch : null;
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
    ClientTransport.runUnlessLost(remote::close);
  }

  private static BrokerException rolledBack(String what) {
    return new BrokerException(
        BrokerException.Reason.ROLLED_BACK,
        "The %s was rolled back, because the connection to the broker was lost during it. Do its work again."
            .formatted(what));
  }

  private static BrokerException notAcknowledged() {
    return new BrokerException(
        BrokerException.Reason.ILLEGAL_STATE,
        "The connection to the broker was lost after the message was received, so it will be delivered again.");
  }
}
