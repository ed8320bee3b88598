package io.spillway.broker.admin;

import io.spillway.admin.ConnectionInfo;
import io.spillway.config.Printable;
import io.spillway.config.WireProtocol;
import java.time.Duration;
import java.util.Locale;
import java.util.stream.Stream;

/** The phrases that diagnoses are made of. What a user has named is quoted and made printable. */
final class Phrases {
  private Phrases() {}

  /** Returns a number with its noun, such as "1 message" or "2,000 messages". */
  static String count(long number, String noun) {
    // Formatting is slow, and a listing has a sentence for each of thousands of queues.
    String digits =
        number < 1000 ? Long.toString(number) : String.format(Locale.ROOT, "%,d", number);
    return digits + " " + noun + (number == 1 ? "" : "s");
  }

  /** Returns "1 message is" or "2 messages are". */
  static String messagesAre(long number) {
    return count(number, "message") + (number == 1 ? " is" : " are");
  }

  /** Returns a time in the largest unit of which it has at least two. */
  static String time(long millis) {
    Duration time = Duration.ofMillis(millis);
    if (time.toDays() >= 2) {
      return count(time.toDays(), "day");
    }
    if (time.toHours() >= 2) {
      return count(time.toHours(), "hour");
    }
    return time.toMinutes() >= 2
        ? count(time.toMinutes(), "minute")
        : count(time.toSeconds(), "second");
  }

  static String connection(ConnectionInfo connection) {
    String client =
        connection.clientId().isEmpty()
            ? ""
            : "client id " + Printable.quote(connection.clientId()) + ", ";
    String user =
        connection.user().isEmpty() ? "" : "user " + Printable.quote(connection.user()) + ", ";
    // Most connections speak Spillway's own protocol, or none.
    String protocol =
        Stream.of(WireProtocol.values())
            .filter(
                each -> each != WireProtocol.SPILLWAY && each.label().equals(connection.protocol()))
            .map(each -> each.title() + " from ")
            .findAny()
            .orElse("");
    return "connection %d (%s%s%s%s)"
        .formatted(connection.id(), client, user, protocol, connection.address());
  }

  static String capitalized(String phrase) {
    return Character.toUpperCase(phrase.charAt(0)) + phrase.substring(1);
  }
}
