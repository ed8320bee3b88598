package io.spillway.ra.connect;

import jakarta.resource.spi.InvalidPropertyException;
import org.jspecify.annotations.Nullable;

/** What the adapter offers to the connection factories and activations that belong to it. */
public interface AdapterContext {
  ConnectionFactories factories();

  /** Returns the adapter's own login, or null if it names no broker. */
  @Nullable Login defaultLogin() throws InvalidPropertyException;
}
