package io.spillway.client.destination;

import io.spillway.message.Address;
import jakarta.jms.Queue;
import javax.naming.Reference;
import javax.naming.Referenceable;

/** A queue, by name. It can be serialized, and bound in any JNDI provider. */
public final class SpillwayQueue extends SpillwayDestination implements Queue, Referenceable {
  private static final long serialVersionUID = 1L;

  public SpillwayQueue(String name) {
    super(name);
  }

  @Override
  public String getQueueName() {
    return name();
  }

  @Override
  public Reference getReference() {
    return reference();
  }

  @Override
  Address.Kind kind() {
    return Address.Kind.QUEUE;
  }
}
