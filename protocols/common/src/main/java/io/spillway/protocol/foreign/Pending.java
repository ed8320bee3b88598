package io.spillway.protocol.foreign;

import io.spillway.link.WouldBlock;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Work on another thread, which a step starts at its first attempt and then waits for. */
public final class Pending<T extends @Nullable Object> {
  private final Supplier<CompletableFuture<T>> start;
  private @Nullable CompletableFuture<T> outcome;

  public Pending(Supplier<CompletableFuture<T>> start) {
    this.start = start;
  }

  /** Returns the result or throws the failure. Until there is one, throws {@link WouldBlock}. */
  public T get() {
    outcome = outcome != null ? outcome : start.get();
    if (!outcome.isDone()) {
      throw new WouldBlock(outcome);
    }
    try {
      return outcome.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
