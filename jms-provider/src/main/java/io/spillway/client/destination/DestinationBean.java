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
 * What the public queue and topic classes share. The application may construct one and name it
 * later. One that a session, a message or JNDI gives has a fixed name.
 */
public abstract class DestinationBean implements Destination, Referenceable, Serializable {
  private static final long serialVersionUID = 1L;

  private volatile @Nullable String name;

  /** Null unless its name is fixed. */
  private transient volatile @Nullable SpillwayDestination fixed;

  protected DestinationBean() {}

  final DestinationBean fixTo(SpillwayDestination value) {
    name = value.name();
    fixed = value;
    return this;
  }

  protected final @Nullable String name() {
    return name;
  }

  /** Refuses a bad name or option now, and not at the first send. */
  protected final void rename(@Nullable String newName) {
    if (fixed != null) {
      throw new IllegalStateException(
          this + " may be shared, so its name cannot be changed. Construct another.");
    }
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

  /** Returns its kind and name as a value, or null while there is no name. */
  final @Nullable SpillwayDestination resolved() {
    String known = name;
    return fixed != null || known == null ? fixed : resolve(known);
  }

  private SpillwayDestination resolve(String known) {
    return Destinations.valueAt(Address.named(known, this instanceof Queue));
  }

  @Override
  public Reference getReference() {
    SpillwayDestination value = fixed;
    if (value != null) {
      return value.reference();
    }
    var address = new StringRefAddr("name", name);
    return new Reference(getClass().getName(), address, SpillwayDestination.OBJECT_FACTORY, null);
  }

  /** Every release can read the form of one whose name is fixed. */
  protected final Object writeReplace() {
    return Objects.requireNonNullElse(fixed, this);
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
