package io.spillway.remote;

import io.spillway.config.AckSync;
import io.spillway.wire.Frame;
import java.util.UUID;

/**
 * What a broker tells a client that has logged in.
 *
 * @param storeId the same for as long as the broker has the same data
 * @param runId different after every restart
 */
record Welcome(
    String storeId, UUID runId, int maxMessageSize, AckSync ackSync, int heartbeatMillis) {
  static Welcome read(Frame reply) {
    return new Welcome(
        reply.readText(),
        reply.readId(),
        reply.readInt(),
        reply.readChoice(AckSync.class),
        reply.readInt());
  }
}
