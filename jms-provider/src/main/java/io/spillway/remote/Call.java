package io.spillway.remote;

import io.spillway.link.BrokerException;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;

/** A request whose reply is yet to come. The reader fills it in, and then anybody may read it. */
final class Call {
  private final CompletableFuture<Supplier<Frame>> outcome = new CompletableFuture<>();
  private final List<Frame> items = new ArrayList<>(0);

  private final int number;

  Call(int number) {
    this.number = number;
  }

  void receive(Frame frame) {
    switch (frame.op()) {
      case ITEM -> items.add(frame);
      case FAILURE -> fail(frame.readFailure());
      default -> outcome.complete(() -> frame);
    }
  }

  void fail(BrokerException failure) {
    // Made anew by the thread that waits, so that its stack trace shows the application's call.
    outcome.complete(
        () -> {
          throw new BrokerException(
              failure.reason(), String.valueOf(failure.getMessage()), failure.getCause());
        });
  }

  /** Returns the reply, or throws the failure. An interrupt neither ends the wait nor is lost. */
  Frame await() {
    return outcome.join().get();
  }

  /** As {@link #await}, and tells the broker if the thread is interrupted meanwhile. */
  Frame awaitRoom(ClientTransport line, int session) {
    try {
      return outcome.get().get();
    } catch (InterruptedException e) {
      line.post(new FrameWriter(Op.INTERRUPT, session).putInt(number));
      Thread.currentThread().interrupt();
      return await();
    } catch (ExecutionException e) {
      throw new IllegalStateException("A failure is an outcome too", e);
    }
  }

  /** Runs an action, which must not block, on any outcome. */
  CompletableFuture<Void> whenOver(Runnable action) {
    return outcome.thenRun(action);
  }

  /** Returns the results that came before the reply. */
  List<Frame> awaitItems() {
    await();
    return items;
  }
}
