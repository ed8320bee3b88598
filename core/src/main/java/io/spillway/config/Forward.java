package io.spillway.config;

import io.spillway.message.Address;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One rule by which the broker sends a message on: the settings {@code forward.NAME.*}.
 *
 * @param selector empty for all messages
 */
public record Forward(String name, List<Source> from, List<Target> to, String selector, Mode mode) {
  /** Which messages still reach the destination that they were sent to. */
  public enum Mode {
    /** All. */
    COPY,
    /** Those that the selector does not match. No rule copies the others. */
    DIVERT,
    /** None. */
    FORWARD_ONLY
  }

  /** The queues, or the topics, that match a pattern. */
  public record Source(Address.Kind kind, DestinationPattern pattern) {}

  /** A queue or a topic, whose name may be made from the source's. */
  public record Target(Address.Kind kind, NameTemplate name) {
    public Address addressFor(Address source) {
      return new Address(kind, name.expand(source.name()));
    }
  }

  static List<Source> parseSources(String text) {
    return membersOf(text).stream()
        .map(it -> new Source(it.kind(), DestinationPattern.ofSetting(it.name())))
        .toList();
  }

  static @Nullable List<Target> parseTargets(String text) {
    List<Target> targets = membersOf(text).stream().map(Forward::targetOf).toList();
    return targets.stream().map(it -> it.name.expand("q")).allMatch(ValueType::isOneName)
        ? targets
        : null;
  }

  private static Target targetOf(Address member) {
    var name = NameTemplate.parse(NameOptions.targetQueue(member.name()));
    if (!name.replacesWholeWords()) {
      throw new IllegalArgumentException("Set {queue} apart from the rest of the name by dots.");
    }
    return new Target(member.kind(), name);
  }

  private static List<Address> membersOf(String text) {
    List<Address> members = CompositeDestination.members(Address.queue(text));
    if (members.stream().anyMatch(Address::isTemporary)) {
      throw new IllegalArgumentException("A temporary destination cannot be named here.");
    }
    return members;
  }

  /** Tells whether it is for the messages that are sent to an address. */
  public boolean appliesTo(Address address) {
    for (Source source : from) {
      if (source.kind == address.kind() && source.pattern.matches(address.name())) {
        return true;
      }
    }
    return false;
  }

  /** Tells whether another rule could apply to a message that this one has forwarded. */
  boolean feeds(Forward next) {
    for (Source source : from) {
      for (Target target : to) {
        var reached = DestinationPattern.ofAnyLength(target.name.expand(source.pattern.toString()));
        if (next.from.stream()
            .anyMatch(it -> it.kind == target.kind && it.pattern.overlaps(reached))) {
          return true;
        }
      }
    }
    return false;
  }
}
