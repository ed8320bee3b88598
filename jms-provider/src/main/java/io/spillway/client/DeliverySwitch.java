package io.spillway.client;

import java.util.concurrent.atomic.AtomicReference;

/**
 * Whether a connection delivers. Stopping takes two steps, listeners first, so that a listener that
 * is still running can receive the reply that it waits for. Safe for several threads.
 */
final class DeliverySwitch {
  private enum State {
    ON,
    RECEIVES_ONLY,
    OFF,
    CLOSING
  }

  private final AtomicReference<State> state = new AtomicReference<>(State.OFF);

  boolean allowsListeners() {
    return state.get() == State.ON;
  }

  boolean allowsReceives() {
    State now = state.get();
    return now == State.ON || now == State.RECEIVES_ONLY;
  }

  boolean isClosing() {
    return state.get() == State.CLOSING;
  }

  /** Returns whether this changed anything. */
  boolean start() {
    return state.compareAndSet(State.RECEIVES_ONLY, State.ON)
        || state.compareAndSet(State.OFF, State.ON);
  }

  void stopListeners() {
    state.compareAndSet(State.ON, State.RECEIVES_ONLY);
  }

  void stopReceives() {
    state.compareAndSet(State.RECEIVES_ONLY, State.OFF);
  }

  void close() {
    state.set(State.CLOSING);
  }
}
