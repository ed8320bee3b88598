package io.spillway.broker;

import io.spillway.broker.destination.Destinations;
import io.spillway.broker.queue.Browser;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.Taken;
import io.spillway.broker.transaction.Patience;
import io.spillway.broker.transaction.UnitOfWork;
import io.spillway.broker.transaction.XaBranch;
import io.spillway.broker.transaction.XaErrors;
import io.spillway.config.AckSync;
import io.spillway.link.BrokerException;
import io.spillway.link.BrowserLink;
import io.spillway.link.Completion;
import io.spillway.link.ConsumerLink;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.Delivery;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.selector.Selector;
import io.spillway.selector.SelectorSyntaxException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** The broker's side of one session. Its monitor guards only its set of consumers. */
final class BrokerSession implements SessionLink {
  private final Broker broker;
  private final BrokerConnection connection;
  private final Mode mode;
  private final long id;
  private final UnitOfWork own;
  private final BranchAssociation association;
  private final Patience patience;
  private final Set<BrokerConsumer> consumers = new HashSet<>();
  private volatile boolean closed;

  BrokerSession(Broker broker, BrokerConnection connection, Mode mode) {
    this.broker = broker;
    this.connection = connection;
    this.mode = mode;
    this.id = broker.nextLinkId();
    this.own = new UnitOfWork(broker.postbox);
    this.association = new BranchAssociation(broker.branches());
    this.patience = new Patience(broker.settings.sendTimeout());
  }

  @Override
  public void checkDestination(Address address) {
    checkOpen();
    broker.destinations.check(address);
  }

  @Override
  public Completion send(Address destination, EncodedMessage message) {
    checkOpen();
    try {
      if (mode == Mode.DIRECT && association.active() == null) {
        return broker.postbox.send(destination, message, connection.client(), patience);
      }
      work().send(destination, message, connection.client(), patience);
      return Completion.DONE;
    } catch (RuntimeException e) {
      throw Failures.translate(e);
    }
  }

  @Override
  public synchronized ConsumerLink openConsumer(ConsumerSpec spec, Runnable onReady) {
    checkOpen();
    Selector selector = compile(spec.selector());
    var consumer =
        new BrokerConsumer(
            Failures.call(
                () ->
                    broker.destinations.attach(spec, selector, connection.client(), id, onReady)));
    consumers.add(consumer);
    return consumer;
  }

  @Override
  public BrowserLink openBrowser(Address address, @Nullable String selector) {
    checkOpen();
    var browser = new Browser(compile(selector));
    MessageQueue queue = Failures.call(() -> broker.destinations.queueAt(address));
    return () -> {
      checkOpen();
      return Failures.call(() -> queue.browse(browser));
    };
  }

  private static @Nullable Selector compile(@Nullable String selector) {
    try {
      return selector == null || selector.isBlank() ? null : Selector.compile(selector);
    } catch (SelectorSyntaxException e) {
      throw new BrokerException(
          BrokerException.Reason.INVALID_SELECTOR, String.valueOf(e.getMessage()), e);
    }
  }

  @Override
  public Completion acknowledge(Delivery delivery, Acknowledgement kind) {
    checkOpen();
    try {
      return asAckSyncSays(kind, own.acknowledge(delivery));
    } catch (RuntimeException e) {
      throw Failures.translate(e);
    }
  }

  @Override
  public Completion acknowledgeAll() {
    checkOpen();
    return asAckSyncSays(Acknowledgement.EXPLICIT, Failures.call(() -> own.commit(patience)));
  }

  private Completion asAckSyncSays(Acknowledgement kind, Completion completion) {
    AckSync ackSync = broker.settings.ackSync();
    return ackSync == AckSync.ALWAYS
            || (ackSync == AckSync.EXPLICIT && kind == Acknowledgement.EXPLICIT)
        ? completion
        : Completion.DONE;
  }

  @Override
  public void release(Delivery delivery, boolean seen) {
    Failures.run(() -> work().release(delivery, seen));
  }

  @Override
  public void transfer(Delivery delivery, SessionLink to) {
    Failures.run(
        () -> {
          Taken taken = own.remove(delivery);
          if (taken != null) {
            ((BrokerSession) to).work().receive(taken);
          }
        });
  }

  @Override
  public Completion commit(long transactionNumber) {
    checkOpen();
    return Failures.call(() -> own.commit(patience));
  }

  @Override
  public void rollback() {
    checkOpen();
    Failures.run(own::rollback);
  }

  @Override
  public void startBranch(Xid xid, int flags, int timeoutSeconds) throws XAException {
    if (closed) {
      throw XaErrors.of(XAException.XAER_RMFAIL, "The session is closed.");
    }
    association.start(xid, flags, timeoutSeconds);
  }

  @Override
  public void endBranch(Xid xid, int flags) throws XAException {
    association.end(xid, flags);
  }

  @Override
  public void abortWaits() {
    patience.abort();
  }

  @Override
  public void close() {
    abortWaits();
    List<Runnable> steps = new ArrayList<>();
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
      consumers.forEach(consumer -> steps.add(consumer::close));
    }
    own.refuse(BrokerException.Reason.ILLEGAL_STATE, "The session is closed.");
    steps.addAll(List.of(own::rollback, association::close, () -> connection.forget(this)));
    Failures.runAll(steps);
  }

  /** Returns where sends and deliveries count just now. */
  private UnitOfWork work() {
    XaBranch branch = association.active();
    return branch != null ? branch.work() : own;
  }

  private void checkOpen() {
    if (closed) {
      throw new BrokerException(BrokerException.Reason.ILLEGAL_STATE, "The session is closed.");
    }
  }

  private synchronized boolean forget(BrokerConsumer consumer) {
    return consumers.remove(consumer);
  }

  /** A consumer takes straight from its queue: there is no buffer, and no other thread. */
  private final class BrokerConsumer implements ConsumerLink {
    private final Destinations.Attachment attachment;

    BrokerConsumer(Destinations.Attachment attachment) {
      this.attachment = attachment;
    }

    @Override
    public @Nullable Delivery poll(boolean standBy) {
      checkOpen();
      try {
        Taken taken = attachment.queue().take(attachment.consumer(), standBy);
        if (taken == null) {
          return null;
        }
        work().receive(taken);
        return new Delivery(
            taken.queue().id(),
            taken.entry().key(),
            taken.entry().message(),
            taken.deliveryCount());
      } catch (RuntimeException e) {
        throw Failures.translate(e);
      }
    }

    @Override
    public void withdraw() {
      attachment.queue().withdraw(attachment.consumer());
    }

    @Override
    public void close() {
      if (forget(this)) {
        Failures.run(() -> broker.destinations.detach(attachment));
      }
    }
  }
}
