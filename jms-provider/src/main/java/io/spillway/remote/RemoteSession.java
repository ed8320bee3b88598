package io.spillway.remote;

import io.spillway.config.AckSync;
import io.spillway.link.BranchId;
import io.spillway.link.BrokerException;
import io.spillway.link.BrowserLink;
import io.spillway.link.Completion;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.Delivery;
import io.spillway.link.SessionLink;
import io.spillway.link.SessionProgress;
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
 * state, so that a rollback and the return of their loans go out with no fetch in between.
 */
final class RemoteSession implements SessionLink {
  final RemoteLink link;
  final ClientTransport line;
  final int number;
  final Sender sender;

  /** How far earlier sessions with its ledger id had come. */
  final SessionProgress inherited;

  private final boolean hasNewLedger;
  private final Mode mode;

  /** An automatic acknowledgement that is in the outbox. */
  private final Completion posted =
      new Completion() {
        @Override
        public void await() {}

        @Override
        public void awaitWritten() {
          line.outbox.flush();
        }
      };

  private final Map<Integer, RemoteConsumer> consumers = new ConcurrentHashMap<>();
  private volatile @Nullable Xid branch;

  /** Whether a commit would have anything to do. */
  private volatile boolean hasWork;

  RemoteSession(
      RemoteLink link, int number, Mode mode, SessionProgress inherited, boolean hasNewLedger) {
    this.hasNewLedger = hasNewLedger;
    this.link = link;
    this.line = link.line;
    this.number = number;
    this.mode = mode;
    this.inherited = inherited;
    this.sender = new Sender(line, number, link.streamed, link.alwaysSyncSend());
  }

  FrameWriter frame(Op op) {
    return new FrameWriter(op, number);
  }

  boolean hasStoreOf(RemoteSession other) {
    return line.welcome.storeId().equals(other.line.welcome.storeId());
  }

  /** Tells whether the broker has not restarted between another session's link and this one's. */
  boolean hasRunOf(RemoteSession other) {
    return line.welcome.runId().equals(other.line.welcome.runId());
  }

  /**
   * Tells whether the broker has dropped what it knew of an earlier session with this ledger id.
   */
  boolean isForgottenSince(RemoteSession earlier) {
    return hasNewLedger && hasRunOf(earlier);
  }

  boolean isInBranch() {
    return branch != null;
  }

  boolean isInTransaction() {
    return mode == Mode.TRANSACTED || isInBranch();
  }

  void noteWork() {
    hasWork = true;
  }

  @Override
  public void checkDestination(Address address) {
    if (!sender.isKnown(address)) {
      line.call(frame(Op.CHECK_DESTINATION).putAddress(address));
    }
  }

  @Override
  public Completion send(Address destination, EncodedMessage message) {
    return send(destination, message, 0);
  }

  Completion send(Address destination, EncodedMessage message, long sendNumber) {
    noteWork();
    return sender.send(destination, message, sendNumber, isInTransaction());
  }

  @Override
  public RemoteConsumer openConsumer(ConsumerSpec spec, Runnable onReady) {
    link.streamed.catchUp();
    int id = link.nextNumber();
    line.call(frame(Op.OPEN_CONSUMER).putInt(id).putSpec(spec));
    var consumer = new RemoteConsumer(this, id, onReady);
    consumers.put(id, consumer);
    return consumer;
  }

  void forget(int consumer) {
    consumers.remove(consumer);
  }

  @Override
  public BrowserLink openBrowser(Address queue, @Nullable String selector) {
    return new RemoteBrowser(fromKey -> browse(queue, selector, fromKey));
  }

  List<Delivery> browse(Address queue, @Nullable String selector, long fromKey) {
    link.streamed.catchUp();
    var request = frame(Op.BROWSE).putAddress(queue).putText(selector).putLong(fromKey);
    return line.send(request).awaitItems().stream().map(Frame::readDelivery).toList();
  }

  @Override
  public Completion acknowledge(Delivery delivery, Acknowledgement kind) {
    if (kind != Acknowledgement.AUTOMATIC || line.welcome.ackSync() == AckSync.ALWAYS) {
      return line.send(acknowledgement(delivery, kind))::await;
    }
    if (!line.outbox.acknowledgeWithReport(number, delivery)) {
      line.post(acknowledgement(delivery, kind));
    }
    return posted;
  }

  private FrameWriter acknowledgement(Delivery delivery, Acknowledgement kind) {
    return frame(Op.ACKNOWLEDGE).putDeliveryName(delivery).putChoice(kind);
  }

  @Override
  public Completion acknowledgeAll() {
    return line.send(frame(Op.ACKNOWLEDGE_ALL))::await;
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
    target.noteWork();
    line.call(
        frame(Op.TRANSFER)
            .putDeliveryName(delivery)
            .putId(target.link.token)
            .putInt(target.number));
  }

  @Override
  public Completion commit(long transactionNumber) {
    line.checkOpen();
    if (!hasWork) {
      return Completion.DONE;
    }
    hasWork = false;
    // Here, since a commit that is refused has been rolled back, and the loans must follow it.
    try {
      line.send(frame(Op.COMMIT).putLong(transactionNumber)).awaitRoom(line, number);
      return Completion.DONE;
    } catch (BrokerException e) {
      returnLoans();
      throw e;
    }
  }

  @Override
  public void rollback() {
    hasWork = false;
    putBack(frame(Op.ROLLBACK));
  }

  /** Makes a call that puts messages back, which must come again before those fetched ahead. */
  private void putBack(FrameWriter request) {
    Call call = line.expectReply(request);
    synchronized (this) {
      returnLoans();
      line.outbox.add(request);
    }
    line.outbox.flush();
    call.await();
  }

  private synchronized void returnLoans() {
    consumers.values().forEach(RemoteConsumer::startOver);
  }

  @Override
  public void startBranch(Xid xid, int flags, int timeoutSeconds) throws XAException {
    RemoteXa.call(
        line, RemoteXa.frame(Op.XA_START, number, xid).putInt(flags).putInt(timeoutSeconds));
    branch = xid;
  }

  @Override
  public void endBranch(Xid xid, int flags) throws XAException {
    // The branch may yet roll back, and its messages must then come before those fetched ahead.
    synchronized (this) {
      consumers.values().forEach(RemoteConsumer::returnUnused);
    }
    try {
      RemoteXa.call(line, RemoteXa.frame(Op.XA_END, number, xid).putInt(flags));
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
    line.post(frame(Op.ABORT_WAITS));
  }

  @Override
  public void close() {
    try {
      line.call(frame(Op.CLOSE_SESSION));
    } finally {
      link.forget(number);
      link.streamed.remove(sender);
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
    consumers.values().forEach(RemoteConsumer::offerLoans);
  }

  void onEnd() {
    sender.onEnd();
    synchronized (this) {
      consumers.values().forEach(RemoteConsumer::dropLoans);
      notifyAll();
    }
  }
}
