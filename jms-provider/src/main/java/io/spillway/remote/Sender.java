package io.spillway.remote;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.link.Refusals;
import io.spillway.link.Uninterruptibly;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.message.Schedule;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import io.spillway.wire.Protocol;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The sending side of a remote session. The first send to a destination waits for a reply, which
 * says whether later sends may be pipelined. Pipelined sends that are non-persistent or transacted
 * are streamed: they get no reply, and only the session's credit limits them.
 *
 * <p>Guarded by its monitor, which is never held while writing to the socket.
 */
final class Sender {
  private static final int MAX_KNOWN_DESTINATIONS = 1024;

  /** Sends that follow each other more closely than this share a packet. */
  private static final long BURST_NANOS = TimeUnit.MICROSECONDS.toNanos(200);

  private final ClientTransport transport;
  private final int session;
  private final StreamedSends streamedSends;
  private final boolean alwaysSync;
  private final Set<Address> streamable = new HashSet<>();
  private long uncreditedBytes;
  private long lastSendNanos = System.nanoTime() - BURST_NANOS;
  private long streamed;
  private long confirmed;
  private @Nullable BrokerException lateFailure;
  private volatile long creditedNumber;

  Sender(ClientTransport transport, int session, StreamedSends streamedSends, boolean alwaysSync) {
    this.alwaysSync = alwaysSync;
    this.streamedSends = streamedSends;
    this.transport = transport;
    this.session = session;
  }

  /** Returns the number up to which the broker is known to have handled the sends. */
  long creditedNumber() {
    return creditedNumber;
  }

  synchronized boolean isKnown(Address destination) {
    return streamable.contains(destination);
  }

  Completion send(Address destination, EncodedMessage message, long number, boolean inTransaction) {
    int maxSize = transport.loginReply().maxMessageSize();
    if (message.size() > maxSize) {
      throw Refusals.tooLarge(destination, message, maxSize);
    }
    boolean large = message.size() > Protocol.SMALL_PAYLOAD_BYTES;
    if (large) {
      transport.call(new FrameWriter(Op.RESERVE, 0).putInt(message.size()));
    }
    // A large message needs no credit, since the broker has reserved memory for it.
    boolean pipelined = !large && takeCredit(destination, message);
    var frame =
        new FrameWriter(Op.SEND, session)
            .putFlag(pipelined)
            .putLong(number)
            .payload(message.bytes());
    if (pipelined && !alwaysSync && (inTransaction || !message.persistent())) {
      stream(frame, inTransaction);
      return Completion.DONE;
    }
    PendingRequest call = transport.expectReply(frame);
    if (large) {
      transport.outbound().writeLarge(frame, message.bytes(), 0, message.size());
    } else {
      transport.outbound().add(frame);
      transport.outbound().flush();
    }
    if (pipelined && !inTransaction) {
      return new PipelinedSend(destination, call);
    }
    awaitReply(destination, call);
    return Completion.DONE;
  }

  /** Waits for credit if need be, and tells whether the send may be pipelined. */
  private boolean takeCredit(Address destination, EncodedMessage message) {
    if (lacksCredit()) {
      transport.outbound().flush();
    }
    synchronized (this) {
      if (lacksCredit()) {
        transport.input().subscribe();
        Uninterruptibly.await(
            this, () -> !lacksCredit() || transport.hasEnded(), Uninterruptibly.FOREVER);
        transport.input().unsubscribe();
      }
      transport.checkOpen();
      throwLateFailure();
      uncreditedBytes += message.size() + Protocol.SEND_OVERHEAD_BYTES;
      // A duplicate id can make a send wait for another transaction, a job's cron line is checked
      // only by the broker, and an upload must stay open until its send has been handled.
      return streamable.contains(destination)
          && message.duplicateId() == null
          && !Schedule.isJob(message)
          && !message.hasBodyPointer();
    }
  }

  private synchronized boolean lacksCredit() {
    return uncreditedBytes >= Protocol.SEND_WINDOW_BYTES;
  }

  private void stream(FrameWriter frame, boolean inTransaction) {
    boolean full = transport.outbound().add(frame);
    if ((!inTransaction && noteStreamed()) || full) {
      transport.outbound().flush();
    } else if (!inTransaction) {
      transport.outbound().flushSoon();
    }
  }

  /** Counts a streamed send, and tells whether it is the first after a pause. */
  private synchronized boolean noteStreamed() {
    if (streamed++ == confirmed) {
      streamedSends.add(this);
    }
    long now = System.nanoTime();
    boolean afterPause = now - lastSendNanos >= BURST_NANOS;
    lastSendNanos = now;
    return afterPause;
  }

  private void awaitReply(Address destination, PendingRequest call) {
    try {
      setStreamable(destination, call.awaitInterruptibly(session).readFlag());
    } catch (BrokerException e) {
      stopStreaming();
      throw e;
    }
  }

  /** After a refusal, the broker refuses pipelined sends until it gets one that is not. */
  private synchronized void stopStreaming() {
    streamable.clear();
  }

  private synchronized void setStreamable(Address destination, boolean takesStream) {
    if (!takesStream) {
      streamable.remove(destination);
    } else if (streamable.add(destination) && streamable.size() > MAX_KNOWN_DESTINATIONS) {
      streamable.clear();
    }
  }

  /** Returns a future that completes when the broker has handled all sends streamed so far. */
  CompletableFuture<Void> confirmStreamed() {
    long upTo;
    synchronized (this) {
      upTo = streamed;
    }
    try {
      return transport.send(new FrameWriter(Op.SYNC, session)).whenDone(() -> confirm(upTo));
    } catch (BrokerException e) {
      streamedSends.remove(this); // The connection is lost, which the session reports by itself.
      return CompletableFuture.completedFuture(null);
    }
  }

  private synchronized void confirm(long upTo) {
    confirmed = Math.max(confirmed, upTo);
    if (confirmed == streamed) {
      streamedSends.remove(this);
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

  /** Handles the refusal of a streamed send. In a transaction, the commit reports it instead. */
  synchronized void onFailure(BrokerException failure, boolean inTransaction) {
    stopStreaming();
    lateFailure = inTransaction ? lateFailure : failure;
  }

  synchronized void onEnd() {
    streamedSends.remove(this);
    notifyAll();
  }

  /** A failover session may wait for a send more than once, but the reply can be read only once. */
  private final class PipelinedSend implements Completion {
    private final Address destination;
    private final PendingRequest request;
    private boolean replyRead; // Guarded by this.

    PipelinedSend(Address destination, PendingRequest request) {
      this.destination = destination;
      this.request = request;
    }

    @Override
    public void await() {
      if (claimReply()) {
        awaitReply(destination, request);
      } else {
        request.await();
      }
    }

    private synchronized boolean claimReply() {
      boolean first = !replyRead;
      replyRead = true;
      return first;
    }
  }
}
