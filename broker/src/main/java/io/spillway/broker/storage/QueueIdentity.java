package io.spillway.broker.storage;

import io.spillway.admin.QueueInfo;
import io.spillway.config.Printable;
import io.spillway.config.QueueSettings;
import java.nio.ByteBuffer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A queue's id, name and settings. A broker may have a great many, so what can be made on demand is
 * not kept.
 *
 * @param label how errors and logs name it; null for an ordinary queue, whose name tells
 * @param definition returns what the stores keep, from which a restart makes the queue again
 * @param durable whether its persistent messages go to the journal, and it outlives the broker
 * @param description null for one of the broker's own
 */
public record QueueIdentity(
    long id,
    @Nullable String label,
    Function<QueueIdentity, ByteBuffer> definition,
    boolean durable,
    QueueSettings settings,
    @Nullable QueueDescription description) {
  public QueueIdentity {
    label = description != null && description.kind() == QueueInfo.Kind.QUEUE ? null : label;
  }

  public QueueIdentity with(QueueSettings others) {
    return new QueueIdentity(id, label, definition, durable, others, description);
  }

  @Override
  public String toString() {
    return label != null || description == null
        ? String.valueOf(label)
        : "Queue " + Printable.quote(description.name());
  }
}
