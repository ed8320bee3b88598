package io.spillway.protocol;

import io.spillway.config.Printable;
import io.spillway.link.BrokerException;
import io.spillway.link.HostBroker;
import io.spillway.link.Identity;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What a client gives to log in.
 *
 * @param certifiedName the name in its certificate, by which it goes if it gives no other
 */
public record Credentials(
    @Nullable String name, @Nullable String password, @Nullable String certifiedName) {
  /** Returns the user, or empty for an anonymous client that is let in. */
  public CompletableFuture<Optional<Identity>> check(
      HostBroker broker, BrokerThreads threads, String address) {
    if (name == null && certifiedName != null) {
      return CompletableFuture.completedFuture(Optional.of(Identity.named(certifiedName)));
    }
    return CompletableFuture.completedFuture(address)
        .thenComposeAsync(
            from -> broker.authenticate(name, password, from),
            threads.pool(BrokerThreads.Pool.MESSAGES));
  }

  /** Returns what the log says of a refusal. */
  public String describe(BrokerException refusal) {
    return this + " was refused. " + refusal.getMessage();
  }

  @Override
  public String toString() {
    return name == null ? "an anonymous login" : "the login of " + Printable.quote(name);
  }
}
