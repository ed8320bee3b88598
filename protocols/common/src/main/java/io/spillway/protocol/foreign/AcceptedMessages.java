package io.spillway.protocol.foreign;

import io.spillway.link.AssignedConsumer;
import io.spillway.link.BrokerException;
import io.spillway.link.SessionLink.Acknowledgement;
import io.spillway.protocol.ServedSocket;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The acknowledgements that a client does not wait for. They gather until the end of the executor's
 * turn, and then take one record for each consumer. Owned by the executor.
 */
public final class AcceptedMessages {
  private final ServedSocket<?> socket;
  private final Set<AssignedConsumer> consumers = new LinkedHashSet<>();

  AcceptedMessages(ServedSocket<?> socket) {
    this.socket = socket;
  }

  /** Notes that a consumer has accepted messages, or is about to. */
  public void note(AssignedConsumer consumer) {
    consumers.add(consumer);
  }

  /** Removes the messages. That must be done before a consumer closes. */
  public void flush() {
    if (consumers.isEmpty()) {
      return;
    }
    for (AssignedConsumer consumer : consumers) {
      try {
        consumer.flushAccepted(Acknowledgement.AUTOMATIC);
      } catch (BrokerException e) {
        socket.warn(
            "Messages may come again, since the broker could not record their acknowledgement by",
            e);
      }
    }
    consumers.clear();
  }
}
