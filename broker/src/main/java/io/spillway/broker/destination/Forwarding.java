package io.spillway.broker.destination;

import io.spillway.config.Forward;
import io.spillway.config.Printable;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.selector.Selector;
import io.spillway.selector.SelectorSyntaxException;
import java.util.ArrayList;
import java.util.List;

/** Applies the {@code forward.NAME.*} rules to a message at one destination. Immutable. */
public final class Forwarding {
  private static final Decision UNTOUCHED = new Decision(true, List.of());

  private record Rule(Forward settings, Selector selector) {}

  /** Whether a message stays at its destination, and where else it goes. */
  record Decision(boolean stays, List<Address> targets) {}

  private final List<Rule> rules;

  /**
   * Compiles the rules' selectors.
   *
   * @throws IllegalArgumentException if one is malformed
   */
  public Forwarding(List<Forward> settings) {
    this.rules = settings.stream().map(Forwarding::compile).toList();
  }

  /** Fails as the constructor would. */
  public static void check(List<Forward> settings) {
    settings.forEach(Forwarding::compile);
  }

  private static Rule compile(Forward rule) {
    try {
      return new Rule(rule, Selector.compile(rule.selector()));
    } catch (SelectorSyntaxException e) {
      String key = Printable.quote("forward." + rule.name() + ".selector");
      throw new IllegalArgumentException("Setting " + key + " is invalid. " + e.getMessage(), e);
    }
  }

  boolean appliesTo(Address address) {
    for (int i = 0; i < rules.size(); i++) {
      if (rules.get(i).settings().appliesTo(address)) {
        return true;
      }
    }
    return false;
  }

  Decision decide(Address address, EncodedMessage message) {
    if (!appliesTo(address)) {
      return UNTOUCHED;
    }
    List<Forward> matching = new ArrayList<>();
    boolean forwardOnly = false;
    for (Rule rule : rules) {
      if (rule.settings().appliesTo(address)) {
        forwardOnly |= rule.settings().mode() == Forward.Mode.FORWARD_ONLY;
        if (rule.selector().matches(message, 1)) {
          matching.add(rule.settings());
        }
      }
    }
    boolean diverted = matching.stream().anyMatch(rule -> rule.mode() == Forward.Mode.DIVERT);
    List<Address> targets =
        matching.stream()
            .filter(rule -> !diverted || rule.mode() != Forward.Mode.COPY)
            .flatMap(rule -> rule.to().stream())
            .map(target -> target.addressFor(address))
            .toList();
    return new Decision(!forwardOnly && !diverted, targets);
  }
}
