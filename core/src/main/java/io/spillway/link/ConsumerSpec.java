package io.spillway.link;

import io.spillway.message.Address;
import org.jspecify.annotations.Nullable;

/**
 * What a consumer wants.
 *
 * @param selector null for all messages
 * @param subscriptionName set if and only if the subscription is durable or shared
 * @param global whether a shared subscription belongs to no client id, even if the connection has
 *     one. Only a listener sets it.
 */
public record ConsumerSpec(
    Address source,
    @Nullable String selector,
    boolean noLocal,
    @Nullable String subscriptionName,
    boolean durable,
    boolean shared,
    boolean global) {

  public ConsumerSpec(
      Address source,
      @Nullable String selector,
      boolean noLocal,
      @Nullable String subscriptionName,
      boolean durable,
      boolean shared) {
    this(source, selector, noLocal, subscriptionName, durable, shared, false);
  }

  /** Describes a consumer on a queue, or on an unshared, non-durable subscription. */
  public static ConsumerSpec of(Address source, @Nullable String selector, boolean noLocal) {
    return new ConsumerSpec(source, selector, noLocal, null, false, false);
  }
}
