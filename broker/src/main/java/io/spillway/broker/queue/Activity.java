package io.spillway.broker.queue;

/** What one consumer has been doing, for a diagnosis. Guarded by its queue's monitor. */
final class Activity {
  long taken;
  long tookAtMillis;
  long askedAtMillis;

  /** Whether its last search came to the end, and nothing has woken it since. */
  boolean foundNothing;

  void opened(long now) {
    tookAtMillis = now;
    askedAtMillis = now;
  }

  void asked(long now) {
    askedAtMillis = now;
    foundNothing = false;
  }

  void took(long now) {
    taken++;
    tookAtMillis = now;
  }
}
