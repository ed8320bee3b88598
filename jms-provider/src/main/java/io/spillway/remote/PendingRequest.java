package io.spillway.remote;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** A request that awaits its reply. Whoever reads that completes it, and any thread may wait. */
final class PendingRequest implements Completion {
  private final CompletableFuture<Object> outcome = new CompletableFuture<>();
  private final int number;
  private final ClientTransport transport;
  private volatile boolean hasCaller;
  private List<Frame> items = List.of();
  private volatile @Nullable ByteBuffer payloadTarget;

  PendingRequest(int number, ClientTransport transport) {
    this.number = number;
    this.transport = transport;
  }

  /** Tells whether a thread is waiting for it. */
  boolean hasCaller() {
    return hasCaller;
  }

  /** Has the reader put the reply's payload straight into an array, which it must fill. */
  void receivePayloadInto(ByteBuffer target) {
    payloadTarget = target;
  }

  @Nullable ByteBuffer payloadTarget() {
    return payloadTarget;
  }

  void receive(Frame frame) {
    switch (frame.op()) {
      case ITEM -> {
        items = items.isEmpty() ? new ArrayList<>() : items;
        items.add(frame);
      }
      case FAILURE -> fail(frame.readFailure());
      default -> outcome.complete(frame);
    }
  }

  void fail(BrokerException failure) {
    outcome.complete(failure);
  }

  @Override
  public void await() {
    awaitReply();
  }

  /** Returns the reply or throws the failure. An interrupt does not end the wait. */
  Frame awaitReply() {
    readOwnReply();
    Object result = outcome.join();
    if (result instanceof BrokerException e) {
      // A new exception, so that the stack trace shows the application's call.
      throw BrokerException.from(e);
    }
    return (Frame) result;
  }

  /** As {@link #awaitReply}, but an interrupt asks the broker to stop waiting for room. */
  Frame awaitInterruptibly(int session) {
    readOwnReply();
    try {
      outcome.get();
    } catch (InterruptedException e) {
      transport.post(new FrameWriter(Op.INTERRUPT, session).putInt(number));
      Thread.currentThread().interrupt();
    } catch (ExecutionException e) {
      throw new IllegalStateException("Failures are stored as values", e);
    }
    return awaitReply();
  }

  private void readOwnReply() {
    if (!hasCaller && !outcome.isDone()) {
      hasCaller = true;
      transport.readReplyOf(number);
    }
  }

  /** Returns the reply or the failure as a future. */
  CompletableFuture<Frame> reply() {
    transport.input().recall();
    return outcome.thenApply(result -> awaitReply());
  }

  /** Runs an action, which must not block, on success or failure. */
  CompletableFuture<Void> whenDone(Runnable action) {
    transport.input().recall();
    return outcome.thenRun(action);
  }

  /** Returns the ITEM frames that came before the reply. */
  List<Frame> awaitItems() {
    await();
    return items;
  }
}
