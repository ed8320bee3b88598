package io.spillway.jms;

import io.spillway.client.destination.DestinationBean;
import jakarta.jms.Queue;
import javax.naming.Reference;
import org.jspecify.annotations.Nullable;

/**
 * A queue, in place of ActiveMQ's {@code ActiveMQQueue}. It needs no session, and can be serialized
 * and bound in JNDI. Sessions, messages and JNDI give queues of this class too, unless they are
 * temporary. The setters of those throw {@link IllegalStateException}.
 *
 * <p>The constructor and setters throw {@link IllegalArgumentException} for a bad name.
 */
@SuppressWarnings("exports") // Users need to name neither the superclass nor @Nullable.
public final class SpillwayQueue extends DestinationBean implements Queue {
  private static final long serialVersionUID = 1L;

  /** Creates a queue that a setter must name before it is used. */
  public SpillwayQueue() {}

  public SpillwayQueue(String name) {
    rename(name);
  }

  @Override
  public @Nullable String getQueueName() {
    return name();
  }

  public @Nullable String getName() {
    return name();
  }

  public void setName(String name) {
    rename(name);
  }

  /** The name, as ActiveMQ Classic calls it. */
  public @Nullable String getPhysicalName() {
    return name();
  }

  public void setPhysicalName(String name) {
    rename(name);
  }

  /** The name, as Artemis calls it. */
  public @Nullable String getAddress() {
    return name();
  }

  public void setAddress(String name) {
    rename(name);
  }

  /** Declared here too, since reflection cannot call a method of a class that is not exported. */
  @Override
  public Reference getReference() {
    return super.getReference();
  }
}
