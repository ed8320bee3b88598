package io.spillway.jms;

import java.util.Objects;
import java.util.function.Function;

/** The policy of one kind that an owner has now. Its monitor is taken before a policy's. */
final class PolicySlot<P> {
  private final PolicyOwner owner;
  private final Function<P, PolicyOptions> optionsOf;
  private P policy;

  PolicySlot(PolicyOwner owner, P first, Function<P, PolicyOptions> optionsOf) {
    this.owner = owner;
    this.optionsOf = optionsOf;
    this.policy = first;
    optionsOf.apply(first).attach(owner);
  }

  synchronized P get() {
    return policy;
  }

  /** Takes away what the previous policy set, and sets what this one has. */
  synchronized void replace(P next) {
    Objects.requireNonNull(next, "The policy is null. Give a new one to return to the defaults.");
    owner.checkChangeable();
    optionsOf.apply(policy).detach(owner);
    optionsOf.apply(next).attach(owner);
    policy = next;
  }
}
