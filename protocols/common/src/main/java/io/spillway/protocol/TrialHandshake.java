package io.spillway.protocol;

import static javax.net.ssl.SSLEngineResult.HandshakeStatus.NOT_HANDSHAKING;

import java.nio.ByteBuffer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;

/** A TLS handshake in memory, which proves that a server's key works before any client tries. */
final class TrialHandshake {
  /** Far more than the records of one handshake. */
  private static final int MAX_STEPS = 100;

  private static final int BUFFER_BYTES = 256 << 10;

  private TrialHandshake() {}

  static void run(SSLContext serverContext, SSLContext clientContext) throws SSLException {
    SSLEngine server = serverContext.createSSLEngine();
    SSLEngine client = clientContext.createSSLEngine();
    server.setUseClientMode(false);
    client.setUseClientMode(true);
    server.beginHandshake();
    client.beginHandshake();
    ByteBuffer toServer = ByteBuffer.allocate(BUFFER_BYTES);
    ByteBuffer toClient = ByteBuffer.allocate(BUFFER_BYTES);
    for (int step = 0; step < MAX_STEPS; step++) {
      advance(client, toClient, toServer);
      advance(server, toServer, toClient);
      if (client.getHandshakeStatus() == NOT_HANDSHAKING
          && server.getHandshakeStatus() == NOT_HANDSHAKING) {
        return;
      }
    }
    throw new SSLException("it did not finish");
  }

  private static void advance(SSLEngine engine, ByteBuffer in, ByteBuffer out) throws SSLException {
    switch (engine.getHandshakeStatus()) {
      case NEED_WRAP -> engine.wrap(ByteBuffer.allocate(0), out);
      case NEED_UNWRAP -> {
        engine.unwrap(
            in.flip(), ByteBuffer.allocate(engine.getSession().getApplicationBufferSize()));
        in.compact();
      }
      case NEED_TASK -> engine.getDelegatedTask().run();
      default -> {}
    }
  }
}
