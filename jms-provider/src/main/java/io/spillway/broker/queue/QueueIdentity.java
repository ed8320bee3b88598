package io.spillway.broker.queue;

import io.spillway.config.QueueSettings;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What a queue is.
 *
 * @param label how errors and logs name it
 * @param definition what the stores keep, from which it is made again after a restart
 * @param durable whether its persistent messages go to the journal, and it outlives the broker
 * @param description null for one of the broker's own
 */
public record QueueIdentity(
    long id,
    String label,
    ByteBuffer definition,
    boolean durable,
    QueueSettings settings,
    @Nullable Description description) {}
