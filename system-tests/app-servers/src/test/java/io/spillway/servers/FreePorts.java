package io.spillway.servers;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Ports for a server that binds them many seconds later. They are below the range from which the
 * system picks, so no other test's socket gets one meanwhile, and none is given out twice.
 */
final class FreePorts {
  private static final int END = 32_768;

  /** Random, to keep builds on one machine apart. */
  private static int next = ThreadLocalRandom.current().nextInt(24_000, END - 1000);

  private FreePorts() {}

  static synchronized int take() throws IOException {
    while (next < END) {
      try (var socket = new ServerSocket(next++, 1, InetAddress.getByName("127.0.0.1"))) {
        return socket.getLocalPort();
      } catch (BindException inUse) {
        // The next may be free.
      }
    }
    throw new BindException("No port below " + END + " is left.");
  }
}
