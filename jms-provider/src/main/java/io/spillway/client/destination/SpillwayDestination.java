package io.spillway.client.destination;

import io.spillway.message.Address;
import jakarta.jms.Destination;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.Objects;
import javax.naming.Reference;
import javax.naming.StringRefAddr;
import org.jspecify.annotations.Nullable;

/**
 * A destination as a value. Two are equal if their kind and name are. Applications get a queue or
 * topic wrapped in its public class, a {@link DestinationBean}.
 */
public abstract sealed class SpillwayDestination implements Destination, Serializable
    permits SpillwayQueue, SpillwayTopic, SpillwayTemporaryQueue, SpillwayTemporaryTopic {
  private static final long serialVersionUID = 1L;

  /** Named as text because that package depends on this one. */
  static final String OBJECT_FACTORY = "io.spillway.jndi.SpillwayObjectFactory";

  private final String name;

  /** Made on first use. Threads may race to do so, which is harmless for an immutable value. */
  private transient @Nullable Address address;

  SpillwayDestination(String name) {
    this.name = Objects.requireNonNull(name, "A destination needs a name.");
  }

  abstract Address.Kind kind();

  final String name() {
    return name;
  }

  final Address address() {
    Address known = address;
    if (known == null) {
      known = new Address(kind(), name);
      if (!known.isTemporary()) {
        known = Address.named(name, known.isQueue());
      }
      address = known;
    }
    return known;
  }

  final Reference reference() {
    return new Reference(
        getClass().getName(), new StringRefAddr("name", name), OBJECT_FACTORY, null);
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    Object resolved = other instanceof DestinationBean bean ? bean.resolved() : other;
    return resolved instanceof SpillwayDestination that
        && kind() == that.kind()
        && name.equals(that.name);
  }

  @Override
  public final int hashCode() {
    return 31 * kind().name().hashCode() + name.hashCode();
  }

  @Override
  public final String toString() {
    return kind().scheme() + name;
  }

  final Object readResolve() {
    return Destinations.toPublic(this);
  }

  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    in.defaultReadObject();
    if (name == null) {
      throw new InvalidObjectException("The serialized destination has no name.");
    }
  }
}
