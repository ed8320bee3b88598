package io.spillway.broker.audit;

import org.jspecify.annotations.Nullable;

/**
 * Who did something.
 *
 * @param user null for an anonymous client
 * @param address the client's, as HOST:PORT; empty in the broker's own JVM
 */
public record Actor(@Nullable String user, String address) {
  /** Returns the address without its port. */
  public String host() {
    return address.substring(0, Math.max(0, address.lastIndexOf(':')));
  }
}
