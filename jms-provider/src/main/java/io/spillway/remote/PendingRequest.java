package io.spillway.remote;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** A request that awaits its reply. The reader thread completes it, and any thread may wait. */
final class PendingRequest implements Completion {
  private final CompletableFuture<Object> outcome = new CompletableFuture<>();
  private final int number;
  private List<Frame> items = List.of();

  PendingRequest(int number) {
    this.number = number;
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
    Object result = outcome.join();
    if (result instanceof BrokerException e) {
      // A new exception, so that the stack trace shows the application's call.
      throw new BrokerException(e.reason(), String.valueOf(e.getMessage()), e.getCause());
    }
    return (Frame) result;
  }

  /** As {@link #awaitReply}, but an interrupt asks the broker to stop waiting for room. */
  Frame awaitInterruptibly(ClientTransport transport, int session) {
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

  /** Runs an action, which must not block, on success or failure. */
  CompletableFuture<Void> whenDone(Runnable action) {
    return outcome.thenRun(action);
  }

  /** Returns the ITEM frames that came before the reply. */
  List<Frame> awaitItems() {
    await();
    return items;
  }
}
