package io.spillway.broker.queue;

import java.util.concurrent.atomic.AtomicLong;

/** What one consumer has been doing, for a diagnosis. Guarded by its queue's monitor. */
final class Activity {
  /** When the application last got a message that had been fetched ahead. It needs no lock. */
  final AtomicLong sawAtMillis = new AtomicLong();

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
