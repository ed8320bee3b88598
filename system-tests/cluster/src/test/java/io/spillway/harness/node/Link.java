package io.spillway.harness.node;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * A proxy for the connections that one node opens to another. A blocked direction is silent, as a
 * network that drops packets is: its bytes, and the news of a closed socket, arrive once it heals.
 * The two switches are guarded by the monitor.
 */
public final class Link implements AutoCloseable {
  private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final int targetPort;
  private boolean requestsBlocked;
  private boolean repliesBlocked;

  Link(int targetPort) throws IOException {
    this.targetPort = targetPort;
    threads.execute(this::accept);
  }

  /** Returns the entry of {@code SHIM_ROUTES} that leads a node here. */
  String route() {
    return " " + targetPort + ":" + server.getLocalPort();
  }

  public synchronized void blockRequests() {
    requestsBlocked = true;
  }

  public synchronized void blockReplies() {
    repliesBlocked = true;
  }

  /** Lets the bytes that were held up go on, however stale they are. */
  public synchronized void heal() {
    requestsBlocked = false;
    repliesBlocked = false;
    notifyAll();
  }

  /** Closes the connections, and so drops the bytes that were held up. */
  public void reset() {
    sockets.forEach(this::drop);
  }

  private void accept() {
    try {
      while (true) {
        Socket caller = server.accept();
        threads.execute(() -> serve(caller));
      }
    } catch (IOException expected) {
      // The link has been closed.
    }
  }

  private void serve(Socket caller) {
    sockets.add(caller);
    try {
      awaitOpen(true);
      var target = new Socket(InetAddress.getLoopbackAddress(), targetPort);
      sockets.add(target);
      threads.execute(() -> pump(target, caller, false));
      pump(caller, target, true);
    } catch (IOException | InterruptedException e) {
      drop(caller);
    }
  }

  private void pump(Socket from, Socket to, boolean requests) {
    byte[] buffer = new byte[64 << 10];
    try {
      to.setTcpNoDelay(true);
      for (int count = 0; count >= 0; ) {
        count = read(from, buffer);
        awaitOpen(requests);
        to.getOutputStream().write(buffer, 0, Math.max(0, count));
      }
    } catch (IOException | InterruptedException expected) {
      // Either end has gone, or the link has been closed.
    } finally {
      drop(from);
      drop(to);
    }
  }

  private static int read(Socket from, byte[] buffer) {
    try {
      return from.getInputStream().read(buffer);
    } catch (IOException e) {
      return -1;
    }
  }

  private synchronized void awaitOpen(boolean requests) throws InterruptedException {
    while (requests ? requestsBlocked : repliesBlocked) {
      wait();
    }
  }

  private void drop(Socket socket) {
    sockets.remove(socket);
    try {
      socket.close();
    } catch (IOException expected) {
      // It is of no further use either way.
    }
  }

  @Override
  public void close() throws IOException {
    server.close();
    threads.shutdownNow();
    reset();
  }
}
