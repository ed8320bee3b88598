package io.spillway.remote;

import io.spillway.config.AckSync;
import io.spillway.link.BranchId;
import io.spillway.link.BrokerException;
import io.spillway.link.BrowserLink;
import io.spillway.link.Completion;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.Delivery;
import io.spillway.link.Refusals;
import io.spillway.link.SessionLink;
import io.spillway.link.SessionProgress;
import io.spillway.link.Uploader;
import io.spillway.link.XaErrors;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * A session on a remote broker, for as long as one socket lasts. Its monitor guards its consumers'
 * state, so that no fetch can come between a rollback and the return of their prefetched messages.
 */
final class RemoteSession implements SessionLink {
  private final RemoteLink link;
  private final ClientTransport transport;
  private final int number;
  private final Sender sender;
  private final SessionProgress earlierProgress;
  private final boolean hasNewLedger;
  private final Mode mode;

  /** The result of an automatic acknowledgement, which has only been buffered. */
  private final Completion buffered =
      new Completion() {
        @Override
        public void await() {}

        @Override
        public void awaitWritten() {
          transport.outbound().flush();
        }
      };

  private final Map<Integer, RemoteConsumer> consumers = new ConcurrentHashMap<>();
  private volatile @Nullable Xid branch;
  private volatile boolean aborted;

  /** Whether a commit would have anything to do. */
  private volatile boolean hasWork;

  RemoteSession(RemoteLink link, int number, Mode mode, Sender sender, Frame openReply) {
    this.link = link;
    this.transport = link.transport();
    this.number = number;
    this.mode = mode;
    this.sender = sender;
    this.earlierProgress = new SessionProgress(openReply.readLong(), openReply.readLong());
    this.hasNewLedger = openReply.readOptionalFlag();
  }

  FrameWriter frame(Op op) {
    return new FrameWriter(op, number);
  }

  boolean isLost() {
    return transport.hasEnded();
  }

  LoginReply loginReply() {
    return transport.loginReply();
  }

  /** Returns the outcome of the sends and commits made earlier under the same ledger id. */
  SessionProgress earlierProgress() {
    return earlierProgress;
  }

  long creditedNumber() {
    return sender.creditedNumber();
  }

  /** Tells whether the broker has not restarted between another session's link and this one's. */
  boolean hasRunOf(RemoteSession other) {
    return loginReply().runId().equals(other.loginReply().runId());
  }

  /** Tells why {@link #earlierProgress} says nothing of a lost session's work; null if it does. */
  @Nullable String whyProgressIsUnknown(RemoteSession lost) {
    if (!loginReply().storeId().equals(lost.loginReply().storeId())) {
      return "The broker that has taken over has other data.";
    }
    return hasNewLedger && hasRunOf(lost)
        ? "The broker no longer remembers how far this session had come."
        : null;
  }

  boolean isInBranch() {
    return branch != null;
  }

  /** Records that the application has been given a consumer's oldest prefetched message. */
  void onDelivered(int consumer, Delivery delivery) {
    hasWork = true;
    transport.outbound().reportDelivered(number, consumer, delivery);
  }

  @Override
  public void checkDestination(Address address) {
    if (!sender.isKnown(address)) {
      transport.call(frame(Op.CHECK_DESTINATION).putAddress(address));
    }
  }

  @Override
  public void noteProducer(long producer, Address destination) {
    postOnProducer(frame(Op.PRODUCER).putLong(producer).putFlag(true).putAddress(destination));
  }

  @Override
  public void forgetProducer(long producer) {
    postOnProducer(frame(Op.PRODUCER).putLong(producer).putFlag(false));
  }

  /** The frame usually leaves with the next send. A loop that sends nothing must still write. */
  private void postOnProducer(FrameWriter frame) {
    if (loginReply().notesProducers() && !isLost()) {
      if (transport.outbound().add(frame)) {
        transport.outbound().flush();
      } else {
        transport.outbound().flushSoon();
      }
    }
  }

  @Override
  public Completion send(Address destination, EncodedMessage message) {
    return send(destination, message, 0);
  }

  Completion send(Address destination, EncodedMessage message, long sendNumber) {
    hasWork = true;
    boolean inTransaction = mode == Mode.TRANSACTED || isInBranch();
    LoginReply.BodyLimits limits = loginReply().bodyLimits();
    if (limits == null) {
      OlderServer.checkSend(destination, message);
    }
    if (limits == null || !needsUpload(message, limits)) {
      return sender.send(destination, message, sendNumber, inTransaction);
    }
    if (message.size() > limits.maxSize()) {
      throw Refusals.tooLarge(destination, message, limits.maxSize());
    }
    // The upload is part of the attempt, so a resend after a failover makes it again.
    try (var body =
        new Uploader(link.bodies().upload(destination, message.persistent()), () -> aborted)) {
      body.write(message.bytes(), message.bodyOffset(), message.bodyLength());
      return sender.send(
          destination, message.withBodyPointer(body.finish()), sendNumber, inTransaction);
    }
  }

  private boolean needsUpload(EncodedMessage message, LoginReply.BodyLimits limits) {
    boolean tooLargeForAFrame = message.size() > loginReply().maxMessageSize();
    return message.bodyLength() > (tooLargeForAFrame ? 0 : limits.threshold())
        && !message.hasBodyPointer();
  }

  @Override
  public RemoteConsumer openConsumer(ConsumerSpec spec, Runnable onReady) {
    if (loginReply().bodyLimits() == null) {
      OlderServer.checkConsumer(spec.source());
    }
    link.awaitStreamedSends();
    int id = link.nextNumber();
    transport.call(frame(Op.OPEN_CONSUMER).putInt(id).putSpec(spec));
    var consumer = new RemoteConsumer(link, this, id, onReady);
    consumers.put(id, consumer);
    transport.input().subscribe();
    return consumer;
  }

  void forget(int consumer) {
    if (consumers.remove(consumer) != null) {
      transport.input().unsubscribe();
    }
  }

  @Override
  public BrowserLink openBrowser(Address queue, @Nullable String selector) {
    return new RemoteBrowser(fromKey -> browse(queue, selector, fromKey));
  }

  List<Delivery> browse(Address queue, @Nullable String selector, long fromKey) {
    link.awaitStreamedSends();
    var request = frame(Op.BROWSE).putAddress(queue).putText(selector).putLong(fromKey);
    return transport.send(request).awaitItems().stream().map(Frame::readDelivery).toList();
  }

  @Override
  public Completion acknowledge(Delivery delivery, Acknowledgement kind) {
    if (kind != Acknowledgement.AUTOMATIC || transport.loginReply().ackSync() == AckSync.ALWAYS) {
      return transport.send(acknowledgement(delivery, kind));
    }
    if (!transport.outbound().acknowledgeWithReport(number, delivery)) {
      transport.post(acknowledgement(delivery, kind));
    }
    return buffered;
  }

  private FrameWriter acknowledgement(Delivery delivery, Acknowledgement kind) {
    return frame(Op.ACKNOWLEDGE).putDeliveryName(delivery).putChoice(kind);
  }

  @Override
  public Completion acknowledgeAll() {
    // Wait here, because a refusal gives the messages back, and prefetched ones must not overtake
    // them.
    try {
      transport.send(frame(Op.ACKNOWLEDGE_ALL)).await();
      return Completion.DONE;
    } catch (BrokerException e) {
      returnPrefetched();
      throw e;
    }
  }

  @Override
  public void release(Delivery delivery, boolean seen) {
    putBack(frame(Op.RELEASE).putDeliveryName(delivery).putFlag(seen));
  }

  @Override
  public void transfer(Delivery delivery, SessionLink to) {
    if (!(to instanceof RemoteSession target)) {
      throw new BrokerException(
          BrokerException.Reason.ILLEGAL_STATE,
          "A ServerSession must reach its broker by the same URL as its ConnectionConsumer.");
    }
    target.hasWork = true;
    transport.call(
        frame(Op.TRANSFER)
            .putDeliveryName(delivery)
            .putId(target.link.token())
            .putInt(target.number));
  }

  @Override
  public Completion commit(long transactionNumber) {
    transport.checkOpen();
    if (!hasWork) {
      return Completion.DONE;
    }
    hasWork = false;
    // Wait here, because a refused commit is a rollback, and prefetched messages must then return.
    try {
      transport.send(frame(Op.COMMIT).putLong(transactionNumber)).awaitInterruptibly(number);
      return Completion.DONE;
    } catch (BrokerException e) {
      returnPrefetched();
      throw e;
    }
  }

  @Override
  public void rollback() {
    hasWork = false;
    putBack(frame(Op.ROLLBACK));
  }

  /** Returns prefetched messages too, since the released ones must be redelivered before them. */
  private void putBack(FrameWriter request) {
    PendingRequest call = transport.expectReply(request);
    synchronized (this) {
      returnPrefetched();
      transport.outbound().add(request);
    }
    transport.outbound().flush();
    call.await();
  }

  private synchronized void returnPrefetched() {
    consumers.values().forEach(RemoteConsumer::startOver);
  }

  @Override
  public void startBranch(Xid xid, int flags, int timeoutSeconds) throws XAException {
    RemoteXa.call(
        transport, RemoteXa.frame(Op.XA_START, number, xid).putInt(flags).putInt(timeoutSeconds));
    branch = xid;
  }

  @Override
  public void endBranch(Xid xid, int flags) throws XAException {
    // The branch may still roll back, and its messages must then come before the prefetched ones.
    synchronized (this) {
      consumers.values().forEach(RemoteConsumer::returnUnused);
    }
    try {
      RemoteXa.call(transport, RemoteXa.frame(Op.XA_END, number, xid).putInt(flags));
      leave(xid);
    } catch (XAException e) {
      if (XaErrors.endsBranch(e)) {
        leave(xid);
      }
      throw e;
    }
  }

  private void leave(Xid xid) {
    if (BranchId.same(branch, xid)) {
      branch = null;
    }
  }

  @Override
  public void abortWaits() {
    aborted = true;
    transport.post(frame(Op.ABORT_WAITS));
  }

  @Override
  public void close() {
    try {
      transport.call(frame(Op.CLOSE_SESSION));
    } finally {
      link.forget(number);
      consumers.keySet().forEach(this::forget);
      sender.onEnd();
    }
    sender.throwLateFailure();
  }

  void onFrame(Frame frame) {
    switch (frame.op()) {
      case CREDIT -> sender.onCredit(frame);
      case FAILURE -> sender.onFailure(frame.readFailure(), frame.readFlag());
      default -> {
        RemoteConsumer consumer = consumers.get(frame.readInt());
        if (consumer != null) {
          consumer.onFrame(frame);
        }
      }
    }
  }

  synchronized void onPause() {
    consumers.values().forEach(RemoteConsumer::offerPrefetched);
  }

  void onEnd() {
    sender.onEnd();
    synchronized (this) {
      consumers.values().forEach(RemoteConsumer::dropPrefetched);
      notifyAll();
    }
  }
}
