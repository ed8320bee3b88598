package io.spillway.protocol.foreign;

import io.spillway.link.BrokerException;
import io.spillway.link.WouldBlock;
import io.spillway.protocol.OutboundAccount;
import io.spillway.protocol.OutboundFrames;
import io.spillway.protocol.PrefetchCharges;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Sends a client's messages, one from each of its consumers in turn, as fast as its socket takes
 * them. They count against the listener's budget until they have left. Owned by the executor.
 */
public final class Dispatcher {
  /** Below the mark at which a socket is no longer read, so that acknowledgements get through. */
  private static final int MAX_UNWRITTEN_BYTES = 128 << 10;

  /** After so many, the client's commands get their turn. */
  private static final int MAX_SENDS_IN_A_ROW = 256;

  private final Executor executor;
  private final OutboundFrames<?> out;
  private final OutboundAccount account;
  private final PrefetchCharges charges;
  private final Deque<Receiver> ready = new ConcurrentLinkedDeque<>();
  private final AtomicBoolean isDue = new AtomicBoolean();
  private final LongPredicate admit = this::admit;
  private final Runnable serve = this::serve;

  private Map<Receiver, Runnable> afterWrite = new HashMap<>(0);

  /** The size of what the budget last had no room for; 0 if none. */
  private long refusedBytes;

  private long chargedBytes;

  /** Set while it waits for the socket or the budget, and cancels that wait. */
  private @Nullable Runnable cancelWait;

  private boolean stopped;

  Dispatcher(Wire<?> wire, Executor executor) {
    this.executor = executor;
    this.out = wire.socket().out();
    this.account = wire.outbound();
    this.charges = new PrefetchCharges(account);
  }

  /** Any thread may call it. */
  void add(Receiver receiver) {
    ready.add(receiver);
    serveSoon();
  }

  private void serveSoon() {
    if (!isDue.get() && isDue.compareAndSet(false, true)) {
      executor.execute(serve);
    }
  }

  /** Gives the receivers that are ready their turns, ahead of any requests that have arrived. */
  public void serve() {
    try {
      for (int sends = 0; sends < MAX_SENDS_IN_A_ROW && mayGoOn() && !ready.isEmpty(); sends++) {
        takeTurn(ready.remove());
      }
    } finally {
      isDue.set(false);
      flush();
    }
    if (cancelWait != null) {
      ready.forEach(Receiver::withdraw); // A client that does not read must not hold up others.
    } else if (!stopped && !ready.isEmpty()) {
      serveSoon();
    }
  }

  private boolean mayGoOn() {
    boolean isBehind = out.unwrittenBytes() > MAX_UNWRITTEN_BYTES;
    if (!stopped && cancelWait == null && isBehind && !out.flushHere()) {
      cancelWait = () -> {};
      out.whenWritten(() -> executor.execute(this::resume));
    }
    return !stopped && cancelWait == null;
  }

  private void resume() {
    cancelWait = null;
    serve();
  }

  private void takeTurn(Receiver receiver) {
    try {
      if (receiver.beginTurn()) {
        sendNext(receiver);
      }
    } catch (WouldBlock scanning) {
      executor.execute(new ScanStep(receiver));
    }
  }

  private void sendNext(Receiver receiver) {
    refusedBytes = 0;
    try {
      if (receiver.sendNext(admit)) {
        receiver.wake();
      } else if (hasRefused()) {
        awaitRoom(receiver, PrefetchCharges.costOf(refusedBytes));
      }
    } catch (BrokerException e) {
      receiver.onFailure(e);
    } finally {
      if (chargedBytes > 0) {
        charges.charge(chargedBytes);
        chargedBytes = 0;
      }
    }
  }

  /** Runs under a queue's lock, before a message is read. */
  private boolean admit(long bytes) {
    refusedBytes = charges.tryReserve(bytes) ? 0 : bytes;
    return refusedBytes == 0;
  }

  boolean hasRefused() {
    return refusedBytes > 0;
  }

  private void awaitRoom(Receiver receiver, long cost) {
    cancelWait =
        account
            .shareFor(cost)
            .request(cost, () -> executor.execute(() -> roomGranted(receiver, cost)));
  }

  private void roomGranted(Receiver receiver, long cost) {
    charges.adoptReservation(cost);
    ready.addFirst(receiver);
    resume();
  }

  /** Counts bytes that a receiver has written, having been admitted in this turn. */
  public void charge(long bytes) {
    chargedBytes += bytes;
  }

  /**
   * Runs an action on the executor once all that has been sent so far has left, and never if the
   * socket fails first. It takes the place of the receiver's earlier action of this turn.
   */
  public void afterWrite(Receiver receiver, Runnable action) {
    afterWrite.put(receiver, action);
  }

  void flush() {
    boolean written = out.flushHere();
    if (!afterWrite.isEmpty()) {
      Collection<Runnable> actions = afterWrite.values();
      afterWrite = new HashMap<>(2);
      if (written) {
        actions.forEach(executor::execute);
      } else {
        out.ifWritten(() -> actions.forEach(executor::execute));
      }
    }
    charges.releaseAll();
  }

  /** Sends nothing more, since the client has gone. */
  void stop() {
    stopped = true;
    if (cancelWait != null) {
      cancelWait.run();
    }
  }

  /** One more step of a long scan, on the pool for scans. Commands are handled between steps. */
  private final class ScanStep implements Runnable {
    private final Receiver receiver;
    private boolean hasMoved;

    ScanStep(Receiver receiver) {
      this.receiver = receiver;
    }

    @Override
    public void run() {
      if (!hasMoved) {
        hasMoved = true;
        throw WouldBlock.yielding();
      }
      try {
        if (mayGoOn()) {
          takeTurn(receiver);
        } else {
          receiver.wake();
        }
      } finally {
        flush();
      }
    }
  }
}
