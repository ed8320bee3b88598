package io.spillway.ra;

import io.spillway.ra.connect.PropertyText;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.Queue;
import java.io.Serializable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the two administered objects share. The provider takes them, like any other provider's
 * destination, by their name. The container sets that before it binds the object.
 */
public abstract sealed class AdministeredDestination implements Destination, Serializable
    permits AdministeredQueue, AdministeredTopic {
  private static final long serialVersionUID = 1L;

  private @Nullable String name;

  AdministeredDestination() {}

  public @Nullable String getDestinationName() {
    return name;
  }

  public void setDestinationName(@Nullable String destinationName) {
    name = PropertyText.textOr(destinationName, name);
  }

  /** The same as {@code destinationName}, by the name that Payara gives it. */
  public @Nullable String getName() {
    return name;
  }

  public void setName(@Nullable String destinationName) {
    setDestinationName(destinationName);
  }

  final String requiredName() throws InvalidDestinationException {
    if (name == null) {
      throw new InvalidDestinationException(
          "This administered queue or topic has no name. Set its property 'destinationName'.");
    }
    return name;
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof AdministeredDestination that
        && (this instanceof Queue) == (that instanceof Queue)
        && Objects.equals(name, that.name);
  }

  @Override
  public final int hashCode() {
    return Objects.hash(this instanceof Queue, name);
  }

  @Override
  public final String toString() {
    return (this instanceof Queue ? "queue://" : "topic://") + name;
  }
}
