package io.spillway.client.destination;

import io.spillway.message.Address;
import jakarta.jms.Topic;
import javax.naming.Reference;
import javax.naming.Referenceable;

/** A topic, by name. It can be serialized, and bound in any JNDI provider. */
public final class SpillwayTopic extends SpillwayDestination implements Topic, Referenceable {
  private static final long serialVersionUID = 1L;

  public SpillwayTopic(String name) {
    super(name);
  }

  @Override
  public String getTopicName() {
    return name();
  }

  @Override
  public Reference getReference() {
    return reference();
  }

  @Override
  Address.Kind kind() {
    return Address.Kind.TOPIC;
  }
}
