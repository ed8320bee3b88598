package io.spillway.server;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * A loopback proxy to one of the test's own servers, which cuts links in the ways that it is told.
 */
final class CuttingProxy implements AutoCloseable {
  private final ServerSocket server = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicInteger cuts = new AtomicInteger();
  private final AtomicLong relayedBytes = new AtomicLong();
  private volatile int target;
  private volatile LongSupplier lifeInBytes = () -> Long.MAX_VALUE;
  private volatile boolean droppingRequests;
  private volatile boolean droppingReplies;
  private volatile long droppedBytes;
  private volatile CountDownLatch held = new CountDownLatch(0);

  CuttingProxy(int target) throws IOException {
    this.target = target;
    daemon(this::acceptAll);
  }

  String url() {
    return "tcp://127.0.0.1:" + server.getLocalPort();
  }

  String failoverUrl(String settings) {
    return "failover:(" + url() + ")?maxReconnectDelay=50ms&" + settings;
  }

  /** Sends later links to another port, or with 0 refuses them. */
  void pointAt(int port) {
    target = port;
  }

  /** Cuts each later link after a number of bytes in both directions. */
  void cutEachAfter(LongSupplier bytes) {
    lifeInBytes = bytes;
  }

  /** Loses all in one direction or both, until the next {@link #cut}. */
  void drop(boolean requests, boolean replies) {
    droppedBytes = 0;
    droppingRequests = requests;
    droppingReplies = replies;
  }

  /** Delays all that is sent in either direction, until {@link #letThrough}. */
  void hold() {
    held = new CountDownLatch(1);
  }

  void letThrough() {
    held.countDown();
  }

  long relayedBytes() {
    return relayedBytes.get();
  }

  boolean hasDropped() {
    return droppedBytes > 0;
  }

  int cuts() {
    return cuts.get();
  }

  void cut() {
    List<Socket> open = List.copyOf(sockets);
    synchronized (this) {
      open.forEach(this::closeQuietly);
      drop(false, false);
    }
  }

  private void acceptAll() {
    while (!server.isClosed()) {
      Socket client = null;
      try {
        client = server.accept();
        if (target == 0) {
          throw new ConnectException();
        }
        relay(client, new Socket(InetAddress.getLoopbackAddress(), target));
      } catch (IOException e) {
        closeQuietly(client);
      }
    }
  }

  private synchronized void relay(Socket client, Socket broker) throws IOException {
    var life = new AtomicLong(lifeInBytes.getAsLong());
    for (Socket socket : List.of(client, broker)) {
      socket.setTcpNoDelay(true);
      sockets.add(socket);
    }
    daemon(() -> pump(client, broker, life, () -> droppingRequests));
    daemon(() -> pump(broker, client, life, () -> droppingReplies));
  }

  private void pump(Socket from, Socket to, AtomicLong life, BooleanSupplier dropping) {
    byte[] buffer = new byte[16 << 10];
    try {
      InputStream in = from.getInputStream();
      for (int count = in.read(buffer); count > 0; count = in.read(buffer)) {
        held.await();
        relayedBytes.addAndGet(count);
        long left = life.getAndAdd(-count);
        if (dropping.getAsBoolean()) {
          droppedBytes = count;
        } else {
          to.getOutputStream().write(buffer, 0, (int) Math.max(0, Math.min(count, left)));
        }
        if (left <= count) {
          cuts.addAndGet(left > 0 ? 1 : 0);
          break;
        }
      }
    } catch (IOException | InterruptedException e) {
      // One end has gone, and the other follows.
    }
    closeQuietly(from);
    // Now and then the broker is left to believe in a link that its client has given up.
    if (!dropping.getAsBoolean()) {
      closeQuietly(to);
    }
  }

  private void closeQuietly(Socket socket) {
    try (socket) {
      if (socket != null) {
        sockets.remove(socket);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void daemon(Runnable work) {
    var thread = new Thread(work, "proxy");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    server.close();
    letThrough();
    cut();
  }
}
