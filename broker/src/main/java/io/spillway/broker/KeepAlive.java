package io.spillway.broker;

import io.spillway.link.Uninterruptibly;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the JVM running while a broker has connections. Its thread lingers for a moment after the
 * last one, so that a connection for each send costs no new thread. Guarded by its monitor.
 */
final class KeepAlive {
  private static final long LINGER_MILLIS = 250;

  private int connections;
  private boolean used;
  private boolean closed;
  private boolean running;
  private @Nullable Thread thread;

  synchronized void connectionOpened() {
    connections++;
    used = true;
    if (!running) {
      thread = new Thread(null, this::run, "spillway-keep-alive", 0, false);
      thread.setContextClassLoader(KeepAlive.class.getClassLoader());
      thread.setDaemon(false);
      thread.start();
      running = true;
    }
  }

  synchronized void connectionClosed() {
    connections--;
  }

  /** Returns once the thread has ended. */
  void close() {
    Thread last;
    synchronized (this) {
      closed = true;
      last = thread;
      notifyAll();
    }
    Uninterruptibly.join(last);
  }

  private synchronized void run() {
    while (!closed && (connections > 0 || used)) {
      used = false;
      try {
        wait(LINGER_MILLIS);
      } catch (InterruptedException e) {
        used = true; // Only the connections decide when this thread ends.
      }
    }
    running = false;
  }
}
