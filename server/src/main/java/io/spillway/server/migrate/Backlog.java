package io.spillway.server.migrate;

import static java.util.Objects.requireNonNull;

import io.spillway.config.Printable;
import org.jspecify.annotations.Nullable;

/**
 * A queue or durable subscription of the source, as it was when it was listed.
 *
 * @param key the same in every run, and unique in the source
 * @param queue its name as a queue in the target; null if it can only be a subscription
 * @param subscription null if it can only be a queue
 */
record Backlog(
    String key,
    @Nullable String queue,
    @Nullable Durable subscription,
    long depth,
    long consumers,
    boolean paused) {
  /** What defines a durable subscription. One with no client id is shared. */
  record Durable(
      String topic,
      @Nullable String clientId,
      String name,
      @Nullable String selector,
      boolean noLocal) {}

  String label() {
    if (subscription == null) {
      return Printable.quote(requireNonNull(queue));
    }
    String client =
        subscription.clientId == null ? "" : " of " + Printable.quote(subscription.clientId);
    return "Subscription %s%s to %s"
        .formatted(Printable.quote(subscription.name), client, Printable.quote(subscription.topic));
  }
}
