package io.spillway.client.destination;

import io.spillway.client.destination.Destinations.Deleter;
import io.spillway.message.Address;
import jakarta.jms.JMSException;
import jakarta.jms.TemporaryQueue;
import org.jspecify.annotations.Nullable;

/** A temporary queue. Only the object that its creator was given can delete it. */
public final class SpillwayTemporaryQueue extends SpillwayDestination implements TemporaryQueue {
  private static final long serialVersionUID = 1L;

  private final transient @Nullable Deleter deleter;

  public SpillwayTemporaryQueue(String name, @Nullable Deleter deleter) {
    super(name);
    this.deleter = deleter;
  }

  @Override
  public String getQueueName() {
    return name();
  }

  @Override
  public void delete() throws JMSException {
    if (deleter != null) {
      deleter.delete(address());
    }
  }

  @Override
  Address.Kind kind() {
    return Address.Kind.TEMPORARY_QUEUE;
  }
}
