package io.spillway.ra.connect;

import jakarta.resource.ResourceException;

/** A connection factory of this adapter, as {@code connectionFactoryLookup} finds it. */
public interface LoginSource {
  Login login() throws ResourceException;
}
