package io.spillway.server.cli;

import io.spillway.config.Settings;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The server's settings at one moment.
 *
 * @param places for each key in its standard spelling, where the value that is in force was given
 */
record GatheredSettings(Settings settings, Map<String, String> places) {

  /** Returns an error about the settings, with the places that gave the keys which it names. */
  IllegalArgumentException traced(IllegalArgumentException error) {
    String message = String.valueOf(error.getMessage());
    List<String> named =
        places.entrySet().stream()
            .filter(place -> hasWord(message, place.getKey()))
            .map(Map.Entry::getValue)
            .distinct()
            .toList();
    return named.isEmpty()
        ? error
        : new IllegalArgumentException(message + " (See " + String.join(", ", named) + ".)", error);
  }

  List<String> keysFromVariables() {
    return places.entrySet().stream()
        .filter(place -> place.getValue().matches("(.* of )?" + VariableNames.PREFIX + "[^ ]+"))
        .map(Map.Entry::getKey)
        .toList();
  }

  private static boolean hasWord(String text, String key) {
    return Pattern.compile("(?<![\\w.])" + Pattern.quote(key) + "(?!\\.?\\w)").matcher(text).find();
  }
}
