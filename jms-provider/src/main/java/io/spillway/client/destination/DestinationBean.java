package io.spillway.client.destination;

import io.spillway.message.Address;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.Queue;
import java.io.Serializable;
import java.util.Objects;
import javax.naming.Reference;
import javax.naming.Referenceable;
import javax.naming.StringRefAddr;
import org.jspecify.annotations.Nullable;

/**
 * A queue or topic that the application constructs, and may name later. It equals the immutable one
 * that a session gives for its name.
 */
public abstract class DestinationBean implements Destination, Referenceable, Serializable {
  private static final long serialVersionUID = 1L;

  private volatile @Nullable String name;

  protected DestinationBean() {}

  protected final @Nullable String name() {
    return name;
  }

  /** Refuses a bad name or option now, and not at the first send. */
  protected final void rename(@Nullable String newName) {
    if (newName == null) {
      throw new IllegalArgumentException("A destination's name cannot be null.");
    }
    try {
      Destinations.addressOf(resolve(newName));
    } catch (InvalidDestinationException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
    name = newName;
  }

  /** Returns the destination that a session would give, or null while there is no name. */
  final @Nullable Destination resolved() {
    String known = name;
    return known == null ? null : resolve(known);
  }

  private Destination resolve(String known) {
    return Destinations.of(Address.named(known, this instanceof Queue));
  }

  @Override
  public Reference getReference() {
    var address = new StringRefAddr("name", name);
    return new Reference(getClass().getName(), address, SpillwayDestination.OBJECT_FACTORY, null);
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    Destination own = resolved();
    return this == other || (own != null && own.equals(other));
  }

  @Override
  public final int hashCode() {
    return Objects.hashCode(resolved());
  }

  @Override
  public final String toString() {
    return Objects.toString(resolved(), "a destination with no name");
  }
}
