package io.spillway.link;

import java.util.concurrent.CompletableFuture;

/**
 * What a network client's call throws where an in-process call would hold its thread: when there is
 * no room for a message, or in the middle of a long scan. It is not a failure. The caller must make
 * the same call again when told to, before any other call that could wait in that session. The call
 * keeps its place in line meanwhile, and its timeout runs on.
 */
public final class WouldBlock extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient CompletableFuture<?> ready;
  private final boolean yielding;

  /** Takes a future that completes when the call is worth making again. */
  public WouldBlock(CompletableFuture<?> ready) {
    this(ready, false);
  }

  private WouldBlock(CompletableFuture<?> ready, boolean yielding) {
    super(null, null, false, false);
    this.ready = ready;
    this.yielding = yielding;
  }

  /** Returns one for a call that only gives way to others, and can be made again at once. */
  public static WouldBlock yielding() {
    return new WouldBlock(CompletableFuture.completedFuture(null), true);
  }

  public boolean isYielding() {
    return yielding;
  }

  /** Sets what runs when the call is to be made again. It may run under the broker's locks. */
  @SuppressWarnings("FutureReturnValueIgnored") // The action only hands the call to an executor.
  public void whenReady(Runnable action) {
    ready.whenComplete((result, failure) -> action.run());
  }
}
