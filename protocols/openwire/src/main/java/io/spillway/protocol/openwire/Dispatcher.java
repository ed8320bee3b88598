package io.spillway.protocol.openwire;

import io.spillway.link.BrokerException;
import io.spillway.link.WouldBlock;
import io.spillway.protocol.OutboundAccount;
import io.spillway.protocol.OutboundFrames;
import io.spillway.protocol.PrefetchCharges;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Sends a client's messages, one from each of its consumers in turn, as fast as its socket takes
 * them. They count against the listener's budget until they have left. Owned by the executor.
 */
final class Dispatcher {
  /** Below the mark at which a socket is no longer read, so that acknowledgements get through. */
  private static final int MAX_UNWRITTEN_BYTES = 128 << 10;

  /** After so many, the client's commands get their turn. */
  private static final int MAX_SENDS_IN_A_ROW = 256;

  private final Executor executor;
  private final OutboundFrames<Outbound> out;
  private final OutboundAccount account;
  private final PrefetchCharges charges;
  private final Deque<Receiver> ready = new ConcurrentLinkedDeque<>();
  private final AtomicBoolean isDue = new AtomicBoolean();
  private final LongPredicate admit = this::admit;
  private final Runnable serve = this::serve;

  /** The size of what the budget last had no room for; 0 if none. */
  private long refusedBytes;

  private long chargedBytes;

  /** Set while it waits for the socket or the budget, and cancels that wait. */
  private @Nullable Runnable cancelWait;

  private @Nullable TemporaryWatch watch;
  private boolean stopped;

  Dispatcher(Login login) {
    this.executor = login.executor();
    this.out = login.wire().socket().out();
    this.account = login.wire().outbound();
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

  private void serve() {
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
    if (!stopped && cancelWait == null && out.unwrittenBytes() > MAX_UNWRITTEN_BYTES) {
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

  /** Sends a message for which its receiver has been admitted in this turn. */
  void send(Outbound.Dispatch frame) {
    chargedBytes += frame.bytes();
    out.add(frame);
  }

  private void flush() {
    out.flush();
    charges.releaseAll();
  }

  /** Returns null unless the client watches temporary destinations. */
  @Nullable TemporaryWatch watch() {
    return watch;
  }

  /** Ends the watch that there is, and begins another unless that is null. */
  void setWatch(@Nullable TemporaryWatch next) {
    if (watch != null) {
      watch.close();
    }
    watch = next;
  }

  void stop() {
    stopped = true;
    setWatch(null);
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
