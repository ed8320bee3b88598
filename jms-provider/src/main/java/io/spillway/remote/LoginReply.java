package io.spillway.remote;

import io.spillway.config.AckSync;
import io.spillway.wire.Frame;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The broker's reply to a login.
 *
 * @param storeId the same for as long as the broker has the same data
 * @param runId different after every restart, and every change of leader
 * @param bodyLimits null if the broker is of a release that knows no body pointers
 * @param notesProducers false if it is of a release that has no advisories
 * @param clustered whether it is the leader of a cluster
 */
record LoginReply(
    String storeId,
    UUID runId,
    int maxMessageSize,
    AckSync ackSync,
    int heartbeatMillis,
    @Nullable BodyLimits bodyLimits,
    boolean notesProducers,
    boolean clustered) {
  /**
   * What the broker does with a message that the client has whole.
   *
   * @param threshold a longer body is uploaded
   * @param maxSize a larger message is refused
   */
  record BodyLimits(int threshold, int maxSize) {}

  static LoginReply read(Frame reply) {
    return new LoginReply(
        reply.readText(),
        reply.readId(),
        reply.readInt(),
        reply.readChoice(AckSync.class),
        reply.readInt(),
        reply.readOptionalFlag() ? new BodyLimits(reply.readInt(), reply.readInt()) : null,
        reply.readOptionalFlag(),
        reply.readOptionalFlag());
  }
}
