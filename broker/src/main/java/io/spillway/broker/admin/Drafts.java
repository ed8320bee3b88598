package io.spillway.broker.admin;

import io.spillway.admin.Draft;
import io.spillway.config.Printable;
import io.spillway.message.Address;
import io.spillway.message.Body;
import io.spillway.message.CompactId;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MalformedMessageException;
import io.spillway.message.MessageBuilder;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** Turns an operator's draft into a message, or says what is wrong with it. */
final class Drafts {
  private static final int MAX_PRIORITY = 9;

  private Drafts() {}

  static EncodedMessage encode(Draft draft, Address destination, long now) {
    if (draft.priority() < 0 || draft.priority() > MAX_PRIORITY) {
      throw Refusal.badRequest("A priority is from 0 to 9, not " + draft.priority() + ".");
    }
    EncodedMessage built =
        new MessageBuilder(destination)
            .compactId(new CompactId(ThreadLocalRandom.current().nextLong(), 1))
            .timestamp(now)
            .deliveryTime(now)
            .persistent(draft.persistent())
            .priority(draft.priority())
            .correlationId(draft.correlationId().isEmpty() ? null : draft.correlationId())
            .properties(propertiesOf(draft))
            .body(Body.text(draft.text()))
            .build();
    try {
      return EncodedMessage.parse(built.bytes()); // The checks that any client's message gets.
    } catch (MalformedMessageException e) {
      throw Refusal.badRequest(String.valueOf(e.getMessage()));
    }
  }

  private static Map<String, Object> propertiesOf(Draft draft) {
    for (String name : draft.propertyTypes().keySet()) {
      if (!draft.properties().containsKey(name)) {
        throw Refusal.badRequest("Property " + Printable.quote(name) + " has a type but no value.");
      }
    }
    Map<String, Object> properties = new LinkedHashMap<>();
    draft
        .properties()
        .forEach(
            (name, text) ->
                properties.put(
                    name, parse(name, text, draft.propertyTypes().getOrDefault(name, "string"))));
    return properties;
  }

  private static Object parse(String name, String text, String type) {
    if (name.isBlank()) {
      throw Refusal.badRequest("A property needs a name.");
    }
    String word = text.strip();
    try {
      return switch (type.toLowerCase(Locale.ROOT)) {
        case "string" -> text;
        case "boolean" -> parseFlag(word);
        case "byte" -> Byte.valueOf(word);
        case "short" -> Short.valueOf(word);
        case "int" -> Integer.valueOf(word);
        case "long" -> Long.valueOf(word);
        case "float" -> Float.valueOf(word);
        case "double" -> Double.valueOf(word);
        default ->
            throw Refusal.badRequest(
                "Property %s cannot have the type %s. Give string, boolean, byte, short, int, long, float or double."
                    .formatted(Printable.quote(name), Printable.quote(type)));
      };
    } catch (IllegalArgumentException e) {
      throw Refusal.badRequest(
          "Property %s has the type %s, and so cannot be %s."
              .formatted(Printable.quote(name), type, Printable.quote(text)));
    }
  }

  private static boolean parseFlag(String word) {
    if (!word.equalsIgnoreCase("true") && !word.equalsIgnoreCase("false")) {
      throw new IllegalArgumentException(word);
    }
    return Boolean.parseBoolean(word);
  }
}
