package io.spillway.interop.calls;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where Spillway does not agree with a peer, on purpose: why, and what each case gives. */
final class Differences {
  record Difference(String ours, String reason) {}

  /** A reason, then its cases as {@code name -> Spillway's outcome}. */
  private static final String LIST =
      """
      The specification prescribes Java's arithmetic, where the peers divide in floating point.
      n / 8 = 0 -> [numbers]
      n / 8 = 0.5 -> []
      n / 0 > 1 -> []

      The specification makes a comparison of unlike types false, and gives strings no order.
      digits <> 4 -> []
      n <> 'a' -> []
      n NOT LIKE '4' -> []
      s < t -> []

      The specification has NOT bind more loosely than a comparison.
      NOT s = 'x' -> [text]

      The escape character makes whatever follows it literal, as the manual promises.
      s LIKE 'a\\bc' ESCAPE '\\' -> [text]
      s LIKE 'abc!' ESCAPE '!' -> InvalidSelectorException

      The specification's grammar has no such selector, and the refusal says where it goes wrong.
      s + 'd' = 'abcd' -> InvalidSelectorException
      s + t = 'abcxyz' -> InvalidSelectorException
      s + n = 'abc' -> InvalidSelectorException
      s = "abc" -> InvalidSelectorException
      n + 1 IS NULL -> InvalidSelectorException
      'abc' LIKE 'a%' -> InvalidSelectorException
      1 = 'a' -> InvalidSelectorException

      Neither takes a bounded time, and a selector runs in the broker.
      REGEX('a.c', s) -> InvalidSelectorException
      XPATH '/a' -> InvalidSelectorException

      The specification allows it, though neither peer does.
      d = 2.5f -> [numbers]
      a null in a stream, as bytes -> -1

      It harms nothing, so a program that does it keeps working.
      ask for a property named null -> false
      subscribe durably to a temporary topic -> works

      The specification prescribes this exception.
      read past the array -> IndexOutOfBoundsException
      read bytes after their send -> MessageNotReadableException
      a missing int in a map -> NumberFormatException
      a missing long in a map -> NumberFormatException
      a missing double in a map -> NullPointerException
      a value: a Character -> MessageFormatException
      a value: bytes -> MessageFormatException
      name a producer's own destination in a send -> UnsupportedOperationException
      name null in a send by a producer that has a destination -> UnsupportedOperationException
      browse past the end -> NoSuchElementException
      share a subscription that is not shared -> IllegalStateException
      acknowledge automatically, and by hand after the close -> IllegalStateException

      The argument is a mistake, and a JMS exception names it. A peer guesses, or fails otherwise.
      send null -> MessageFormatException
      send with priority 10 -> JMSException
      send with priority -1 -> JMSException
      send with delivery mode 0 -> JMSException
      a queue named null -> InvalidDestinationException
      a queue with an empty name -> InvalidDestinationException
      a subscription with an empty name -> InvalidDestinationException
      a delay that is no number -> MessageFormatException

      Deserializing is unsafe, so a class must be trusted first, as in Classic.
      a URI as an object -> MessageFormatException
      an object of the application's -> MessageFormatException

      A temporary queue is private to its connection, as in Classic.
      browse another connection's temporary queue -> InvalidDestinationException

      A name leads to its temporary queue in any class of destination, so no reply is stranded.
      reply to a temporary queue by its name, in the application's own class -> [reply]

      A scheme is always read, as in Classic's lists and on an Artemis acceptor that has prefixes.
      send to a name with queue:// -> [body]

      A framework that makes the queue again from its name must not lose the option.
      the name of a queue with an option -> q?consumer.exclusive=true

      Only the duplicate is dropped, so that a batch can be sent again. Its id may have any type.
      a duplicate id in a transaction -> [first, third]
      a duplicate id that is a number -> [first]

      Spillway lacks the feature, and refuses it rather than do something else.
      session mode 100 -> JMSException
      """;

  private static final Map<String, Difference> BY_CASE = parse();

  private Differences() {}

  static @Nullable Difference of(String caseName) {
    return BY_CASE.get(caseName);
  }

  private static Map<String, Difference> parse() {
    Map<String, Difference> byCase = new HashMap<>();
    String reason = "";
    for (String line : LIST.lines().toList()) {
      String[] sides = line.split(" -> ", 2);
      if (sides.length == 2) {
        byCase.put(sides[0], new Difference(sides[1], reason));
      } else {
        reason = line;
      }
    }
    return byCase;
  }
}
