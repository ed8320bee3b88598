package io.spillway.broker;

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
  private @Nullable Thread thread;

  synchronized void connectionOpened() {
    connections++;
    used = true;
    if (thread == null) {
      thread = new Thread(null, this::run, "spillway-keep-alive", 0, false);
      thread.setContextClassLoader(KeepAlive.class.getClassLoader());
      thread.setDaemon(false);
      thread.start();
    }
  }

  synchronized void connectionClosed() {
    connections--;
  }

  synchronized void close() {
    closed = true;
    notifyAll();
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
    thread = null;
  }
}
