package io.spillway.broker.admin;

import io.spillway.broker.destination.Destinations;
import io.spillway.broker.destination.User;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.config.NameOptions;
import io.spillway.config.Printable;
import io.spillway.message.Address;
import java.util.regex.Pattern;

/** Reads the name that an operator has typed for where messages are to go. */
record TargetNames(Destinations destinations, User user) {
  /** Spaces of any kind, and the invisible characters that come along when a name is pasted. */
  private static final Pattern PADDING =
      Pattern.compile("^[\\s\\p{Z}\\p{Cf}]++|(?<![\\s\\p{Z}\\p{Cf}])[\\s\\p{Z}\\p{Cf}]++\\z");

  /** Returns the name of the queue that a move from another one goes to. */
  String forMove(MessageQueue source, String given) {
    String name = Destinations.plainName(trimmed(given));
    try {
      if (destinations.find(name) == null) {
        name = Destinations.plainName(NameOptions.targetQueue(name));
      }
    } catch (IllegalArgumentException e) {
      throw Refusal.badRequest(
          "Cannot move messages to " + Printable.quote(given) + ". " + e.getMessage());
    }
    user.requireToManage(name);
    if (!destinations.mayUseQueue(name)) {
      throw Refusal.badRequest(
          "There is no queue %s, and none can be created under that name. Give one queue's own name, and declare it if autoCreate is false."
              .formatted(Printable.quote(name)));
    }
    if (source.equals(destinations.find(name))) {
      throw Refusal.badRequest("The messages are in " + Printable.quote(name) + " already.");
    }
    return name;
  }

  /** The router checks the right, as for any sender. */
  Address forSend(String given, boolean topic) {
    return Address.named(trimmed(given), !topic);
  }

  /**
   * A stray space would make a second queue that looks like the first. One that exists is meant.
   */
  private String trimmed(String given) {
    boolean isExact = !Address.isValidName(given) || destinations.find(given) != null;
    String name = isExact ? given : PADDING.matcher(given).replaceAll("");
    if (!Address.isValidName(name)) {
      throw Refusal.badRequest(
          "A destination's name has from 1 to %s characters, not %s."
              .formatted(Address.MAX_NAME_LENGTH, name.length()));
    }
    return name;
  }
}
