package io.spillway.benchmarks;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;

/** The server processes of one trial, which are killed together. */
final class ServerGroup implements AutoCloseable {
  private final List<ChildProcess> processes = new ArrayList<>();

  ChildProcess add(ChildProcess process) {
    processes.add(process);
    return process;
  }

  static int freePort() throws IOException {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  @Override
  public void close() {
    processes.forEach(ChildProcess::close);
  }
}
