package io.spillway.jms;

import io.spillway.client.destination.DestinationBean;
import jakarta.jms.Topic;
import javax.naming.Reference;
import org.jspecify.annotations.Nullable;

/**
 * A topic, in place of ActiveMQ's {@code ActiveMQTopic}. It needs no session, and can be serialized
 * and bound in JNDI. Sessions, messages and JNDI give topics of this class too, unless they are
 * temporary. The setters of those throw {@link IllegalStateException}.
 *
 * <p>The constructor and setters throw {@link IllegalArgumentException} for a bad name.
 */
@SuppressWarnings("exports") // Users need to name neither the superclass nor @Nullable.
public final class SpillwayTopic extends DestinationBean implements Topic {
  private static final long serialVersionUID = 1L;

  /** Creates a topic that a setter must name before it is used. */
  public SpillwayTopic() {}

  public SpillwayTopic(String name) {
    rename(name);
  }

  @Override
  public @Nullable String getTopicName() {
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
