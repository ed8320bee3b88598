package io.spillway.protocol.spillway;

import static java.util.Objects.requireNonNull;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.protocol.BrokerThreads;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Sends one session's replies in order, each once its work is durable. All the requests of one turn
 * are started before any is waited for, so they share a sync. Owned by the session's executor.
 */
final class PendingReplies {
  /** A reply to send, or with null, a request whose memory is to be released. */
  private record Pending(
      @Nullable Frame request, Completion completion, @Nullable FrameWriter reply) {}

  private final BrokerThreads threads;
  private final ClientSocket socket;
  private final InboundAccount inbound;
  private final AtomicInteger batchesAwaitingSync = new AtomicInteger();
  private List<Pending> batch = new ArrayList<>(0);

  PendingReplies(BrokerThreads threads, ClientSocket socket, InboundAccount inbound) {
    this.threads = threads;
    this.socket = socket;
    this.inbound = inbound;
  }

  /** Sends a reply, if the client wants one, when some work is complete. */
  void add(Frame request, Completion completion, FrameWriter reply) {
    if (request.request() != 0) {
      add(new Pending(request, completion, reply));
    }
  }

  /** Sends a frame after all earlier replies. */
  void add(FrameWriter frame) {
    add(new Pending(null, Completion.DONE, frame));
  }

  /** Releases a handled frame's memory, but not while its message or its reply is held here. */
  void release(Frame frame) {
    if (isEmpty()) {
      inbound.release(frame);
    } else {
      batch.add(new Pending(frame, Completion.DONE, null));
    }
  }

  private void add(Pending pending) {
    if (isEmpty() && pending.completion().isDone()) {
      finish(pending);
      socket.out().flush();
    } else {
      batch.add(pending);
    }
  }

  private boolean isEmpty() {
    return batch.isEmpty() && batchesAwaitingSync.get() == 0;
  }

  /** Hands what has gathered to the thread that waits for syncs. */
  void flush() {
    if (!batch.isEmpty()) {
      List<Pending> gathered = batch;
      batch = new ArrayList<>(0);
      batchesAwaitingSync.incrementAndGet();
      threads.awaitSync(() -> finishAll(gathered));
    }
  }

  private void finishAll(List<Pending> gathered) {
    for (Pending pending : gathered) {
      try {
        finish(pending);
      } catch (RuntimeException | OutOfMemoryError e) {
        socket.fail(e);
      }
    }
    batchesAwaitingSync.decrementAndGet();
    socket.out().flush();
  }

  private void finish(Pending pending) {
    FrameWriter reply = pending.reply();
    if (reply == null) {
      inbound.release(requireNonNull(pending.request()));
      return;
    }
    try {
      pending.completion().await();
    } catch (BrokerException e) {
      reply = ClientSocket.refusalOf(requireNonNull(pending.request()), e);
    }
    if (!socket.isClosed()) {
      socket.out().add(reply);
    }
  }
}
