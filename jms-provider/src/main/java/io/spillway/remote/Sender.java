package io.spillway.remote;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.link.Refusals;
import io.spillway.link.Uninterruptibly;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import io.spillway.wire.Protocol;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The sending side of a remote session. The first send to a destination waits for its answer, which
 * says whether later ones need to. Those that do not are streamed, as far as their credit goes.
 *
 * <p>Guarded by its monitor, which is never held while writing.
 */
final class Sender {
  private static final int MAX_KNOWN_DESTINATIONS = 1024;

  /** Sends that follow each other more closely than this share a packet. */
  private static final long BURST_NANOS = TimeUnit.MICROSECONDS.toNanos(200);

  private final ClientTransport line;
  private final int session;
  private final StreamedSends streamers;
  private final boolean alwaysSync;
  private final Set<Address> takingStreams = new HashSet<>();
  private long uncreditedBytes;
  private long lastSendNanos = System.nanoTime() - BURST_NANOS;
  private long streamed;
  private long confirmed;
  private @Nullable BrokerException lateFailure;
  private volatile long creditedNumber;

  Sender(ClientTransport line, int session, StreamedSends streamers, boolean alwaysSync) {
    this.alwaysSync = alwaysSync;
    this.streamers = streamers;
    this.line = line;
    this.session = session;
  }

  /** Returns the number up to which the broker is known to have handled the sends. */
  long creditedNumber() {
    return creditedNumber;
  }

  synchronized boolean isKnown(Address destination) {
    return takingStreams.contains(destination);
  }

  Completion send(Address destination, EncodedMessage message, long number, boolean inTransaction) {
    checkSize(destination, message);
    boolean large = message.size() > Protocol.SMALL_PAYLOAD_BYTES;
    if (large) {
      line.call(new FrameWriter(Op.RESERVE, 0).putInt(message.size()));
    }
    boolean pipelined = takeCredit(destination, message, large);
    var frame =
        new FrameWriter(Op.SEND, session)
            .putFlag(pipelined)
            .putLong(number)
            .payload(message.bytes());
    if (pipelined && !alwaysSync && (inTransaction || !message.persistent())) {
      stream(frame, inTransaction);
      return Completion.DONE;
    }
    Call call = line.expectReply(frame);
    if (large) {
      line.outbox.writeLarge(frame);
    } else {
      line.outbox.add(frame);
      line.outbox.flush();
    }
    if (pipelined && !inTransaction) {
      // A failover session waits more than once, and the reply can be read only once.
      var read = new AtomicBoolean();
      return () -> {
        if (read.getAndSet(true)) {
          call.await();
        } else {
          learn(destination, call);
        }
      };
    }
    learn(destination, call);
    return Completion.DONE;
  }

  private void checkSize(Address destination, EncodedMessage message) {
    if (message.size() > line.welcome.maxMessageSize()) {
      throw Refusals.tooLarge(destination, message, line.welcome.maxMessageSize());
    }
  }

  /** Waits for credit if need be, and tells whether the send may be pipelined. */
  private boolean takeCredit(Address destination, EncodedMessage message, boolean large) {
    if (large) {
      return false; // Its reservation is its credit.
    }
    if (lacksCredit()) {
      line.outbox.flush();
    }
    synchronized (this) {
      Uninterruptibly.await(this, () -> !lacksCredit() || line.hasEnded(), Uninterruptibly.FOREVER);
      line.checkOpen();
      throwLateFailure();
      uncreditedBytes += message.size() + Protocol.SEND_OVERHEAD_BYTES;
      // A duplicate id can make a send wait for another transaction.
      return takingStreams.contains(destination) && message.duplicateId() == null;
    }
  }

  private synchronized boolean lacksCredit() {
    return uncreditedBytes >= Protocol.SEND_WINDOW_BYTES;
  }

  private void stream(FrameWriter frame, boolean inTransaction) {
    boolean full = line.outbox.add(frame);
    if ((!inTransaction && noteStreamed()) || full) {
      line.outbox.flush();
    } else if (!inTransaction) {
      line.outbox.flushSoon();
    }
  }

  /** Counts a send that is in the outbox, and tells whether it has ended a lull. */
  private synchronized boolean noteStreamed() {
    if (streamed++ == confirmed) {
      streamers.add(this);
    }
    long now = System.nanoTime();
    boolean lull = now - lastSendNanos >= BURST_NANOS;
    lastSendNanos = now;
    return lull;
  }

  private void learn(Address destination, Call call) {
    try {
      setTakesStream(destination, call.awaitRoom(line, session).readFlag());
    } catch (BrokerException e) {
      stopStreaming();
      throw e;
    }
  }

  /** After a refusal, the broker refuses pipelined sends until it gets one that is not. */
  private synchronized void stopStreaming() {
    takingStreams.clear();
  }

  private synchronized void setTakesStream(Address destination, boolean takesStream) {
    if (!takesStream) {
      takingStreams.remove(destination);
    } else if (takingStreams.add(destination) && takingStreams.size() > MAX_KNOWN_DESTINATIONS) {
      takingStreams.clear();
    }
  }

  /** Returns what completes once the sends streamed so far have been handled, or the line ends. */
  CompletableFuture<Void> confirmStreamed() {
    long upTo;
    synchronized (this) {
      upTo = streamed;
    }
    try {
      return line.send(new FrameWriter(Op.SYNC, session)).whenOver(() -> confirm(upTo));
    } catch (BrokerException e) {
      streamers.remove(this); // Its line has ended, which its own session will hear of.
      return CompletableFuture.completedFuture(null);
    }
  }

  private synchronized void confirm(long upTo) {
    confirmed = Math.max(confirmed, upTo);
    if (confirmed == streamed) {
      streamers.remove(this);
    }
  }

  /** Reports, once, that a send failed after it had returned. */
  synchronized void throwLateFailure() {
    BrokerException failure = lateFailure;
    lateFailure = null;
    if (failure != null) {
      throw new BrokerException(
          failure.reason(),
          "Non-persistent messages that this session sent earlier were refused. "
              + failure.getMessage());
    }
  }

  synchronized void onCredit(Frame frame) {
    uncreditedBytes -= frame.readInt();
    creditedNumber = frame.readLong();
    notifyAll();
  }

  /** In a transaction it is the commit that fails, so only later sends need take more care. */
  synchronized void onFailure(BrokerException failure, boolean inTransaction) {
    stopStreaming();
    lateFailure = inTransaction ? lateFailure : failure;
  }

  synchronized void onEnd() {
    streamers.remove(this);
    notifyAll();
  }
}
