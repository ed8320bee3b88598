package io.spillway.remote;

import io.spillway.config.AckSync;
import io.spillway.wire.Frame;
import java.util.UUID;

/**
 * The broker's reply to a login.
 *
 * @param storeId the same for as long as the broker has the same data
 * @param runId different after every restart
 */
record LoginReply(
    String storeId, UUID runId, int maxMessageSize, AckSync ackSync, int heartbeatMillis) {
  static LoginReply read(Frame reply) {
    return new LoginReply(
        reply.readText(),
        reply.readId(),
        reply.readInt(),
        reply.readChoice(AckSync.class),
        reply.readInt());
  }
}
