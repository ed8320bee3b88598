package io.spillway.server.http;

import io.spillway.admin.QueueRef;
import io.spillway.admin.Selection;
import io.spillway.config.Printable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** What a request to the API says: the query of a listing, or the JSON body of an action. */
record Parameters(Map<String, String> values) {

  /** Refuses what it would otherwise ignore: a purge with a misspelt selector would take all. */
  static Parameters of(Request request, List<String> known) {
    if (!request.isRead() && !request.target().rawQuery().isEmpty()) {
      throw HttpError.badRequest("An action takes its parameters in the body, and not in the URL.");
    }
    Map<String, String> values =
        request.isRead() ? queryOf(request) : Json.readFields(request.body());
    for (String name : values.keySet()) {
      if (!known.contains(Json.outerNameOf(name))) {
        String takes = known.isEmpty() ? "none" : String.join(", ", known);
        throw HttpError.badRequest(
            "There is no parameter %s. %s takes %s."
                .formatted(Printable.quote(name), request.path(), takes));
      }
    }
    return new Parameters(values);
  }

  private static Map<String, String> queryOf(Request request) {
    Map<String, List<String>> query;
    try {
      query = request.target().parameters();
    } catch (IllegalArgumentException e) {
      throw HttpError.badRequest("In a query, '%' must be followed by two hex digits.");
    }
    Map<String, String> values = new LinkedHashMap<>();
    query.forEach(
        (name, given) -> {
          if (given.size() > 1) {
            throw HttpError.badRequest(
                "Parameter " + Printable.quote(name) + " is given more than once.");
          }
          values.put(name, given.get(0));
        });
    return values;
  }

  boolean has(String name) {
    return values.containsKey(name);
  }

  /** Returns a text that may be left out, which is as if it were empty. */
  String optional(String name) {
    return values.getOrDefault(name, "");
  }

  String required(String name) {
    if (optional(name).isEmpty()) {
      throw HttpError.badRequest("Parameter '" + name + "' is missing or empty.");
    }
    return optional(name);
  }

  long number(String name, long min, long max) {
    String text = required(name);
    String expected = "a whole number from " + min + (max == Long.MAX_VALUE ? "" : " to " + max);
    try {
      long number = Long.parseLong(text);
      if (number < min || number > max) {
        throw cannotBe(name, text, expected);
      }
      return number;
    } catch (NumberFormatException e) {
      throw cannotBe(name, text, expected);
    }
  }

  int count(String name, int min, int max, int otherwise) {
    return has(name) ? (int) number(name, min, max) : otherwise;
  }

  /** Returns the constants in a list with commas, or all of them if the parameter is left out. */
  <E extends Enum<E>> List<E> choices(String name, E[] all) {
    return has(name)
        ? Stream.of(required(name).split(",", -1)).map(word -> parse(name, word, all)).toList()
        : List.of(all);
  }

  <E extends Enum<E>> E choice(String name, E[] all, E otherwise) {
    return has(name) ? parse(name, required(name), all) : otherwise;
  }

  boolean flag(String name, boolean otherwise) {
    String word = optional(name).toLowerCase(Locale.ROOT);
    if (has(name) && !word.equals("true") && !word.equals("false")) {
      throw cannotBe(name, optional(name), "true or false");
    }
    return has(name) ? word.equals("true") : otherwise;
  }

  /** Returns the fields of a parameter that is a JSON object; none if it is left out. */
  Map<String, String> object(String name) {
    if (has(name)) {
      throw cannotBe(name, optional(name), "a JSON object");
    }
    Map<String, String> fields = new LinkedHashMap<>();
    values.forEach(
        (key, value) -> {
          if (key.startsWith(name + ".")) {
            fields.put(key.substring(name.length() + 1), value);
          }
        });
    return fields;
  }

  /** Returns the most that the caller expects an action to destroy. */
  long atMost() {
    return has("atMost") ? number("atMost", 0, Long.MAX_VALUE) : Long.MAX_VALUE;
  }

  QueueRef queue() {
    return new QueueRef(optional("name"), has("id") ? number("id", 1, Long.MAX_VALUE) : 0);
  }

  Selection selection() {
    if (Stream.of("selector", "messageId", "position").filter(this::has).count() > 1) {
      throw HttpError.badRequest("Give only one of selector, messageId and position.");
    }
    if (has("selector") && optional("selector").isBlank()) {
      throw HttpError.badRequest("The selector is blank. To mean every message, leave it out.");
    }
    Selection which = Selection.matching(optional("selector"));
    if (has("messageId")) {
      which = Selection.withId(required("messageId"));
    } else if (has("position")) {
      which = Selection.at(required("position"));
    }
    which = has("asOf") ? which.asOf(required("asOf")) : which;
    return has("limit") ? which.atMost(number("limit", 1, Long.MAX_VALUE)) : which;
  }

  private static <E extends Enum<E>> E parse(String name, String word, E[] all) {
    return Stream.of(all)
        .filter(constant -> constant.name().equalsIgnoreCase(word))
        .findFirst()
        .orElseThrow(() -> cannotBe(name, word, "one of " + List.of(all)));
  }

  private static HttpError cannotBe(String name, String text, String expected) {
    return HttpError.badRequest(
        "Parameter '%s' cannot be %s: expected %s."
            .formatted(name, Printable.quote(text), expected));
  }
}
