package io.spillway.server.cli;

import io.spillway.config.Printable;
import io.spillway.config.Setting;
import io.spillway.config.Settings;
import io.spillway.server.runtime.SettingsSource;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Where the server's settings come from. Variables win over files, and flags over both.
 *
 * @param flags the settings on the command line, by their keys
 */
record SettingsSources(List<Path> files, Map<String, String> environment, Map<String, String> flags)
    implements SettingsSource {

  static boolean appliesToServer(Setting.Scope scope) {
    return scope != Setting.Scope.CLIENT && scope != Setting.Scope.NETWORK;
  }

  /**
   * Reads the files and the secrets that they name, afresh at each call.
   *
   * @throws IllegalArgumentException with the line, variable or flag that is wrong
   */
  GatheredSettings read() throws IOException {
    List<List<GivenSetting>> layers = new ArrayList<>();
    for (Path file : files) {
      layers.add(SettingsFile.read(file).lines());
    }
    layers.add(SettingVariables.read(environment));
    flags.forEach((key, value) -> layers.add(List.of(flag(key, value))));

    Settings all = Settings.none();
    Map<String, String> places = new LinkedHashMap<>();
    for (List<GivenSetting> layer : layers) {
      all = all.with(merge(layer, places));
    }
    var gathered = new GatheredSettings(all, places);
    Set<String> misplaced = all.only(scope -> !appliesToServer(scope)).asMap().keySet();
    if (!misplaced.isEmpty()) {
      throw gathered.traced(
          new IllegalArgumentException(
              "These settings are for clients, not for the server: %s."
                  .formatted(String.join(", ", misplaced))));
    }
    return gathered;
  }

  @Override
  public void readInto(Consumer<Settings> taker) {
    GatheredSettings gathered;
    try {
      gathered = read();
    } catch (IOException e) {
      // The JDK's errors about files say only which file, and leave the cause to their class.
      throw new IllegalArgumentException(
          "The settings cannot be read. " + e.getClass().getSimpleName() + ": " + e.getMessage(),
          e);
    }
    try {
      taker.accept(gathered.settings());
    } catch (IllegalArgumentException e) {
      throw gathered.traced(e);
    }
  }

  private static GivenSetting flag(String key, String value) {
    return new GivenSetting(key, value, "On the command line", key + " on the command line");
  }

  /** Within one source, two spellings of a key must not give it two values. */
  private static Settings merge(List<GivenSetting> layer, Map<String, String> places) {
    Settings merged = Settings.none();
    Map<String, String> values = new HashMap<>();
    for (GivenSetting given : layer) {
      Settings one = given.check();
      one.asMap()
          .forEach(
              (key, value) -> {
                String earlierPlace = places.put(key, given.place());
                String earlier = values.put(key, value);
                if (earlier != null && !earlier.equals(value)) {
                  throw new IllegalArgumentException(
                      "%s: %s already has another value, from %s. Remove one of the two."
                          .formatted(given.origin(), Printable.quote(key), earlierPlace));
                }
              });
      merged = merged.with(one);
    }
    return merged;
  }

  @Override
  public String toString() {
    return files.toString(); // Variables and flags may hold passwords.
  }
}
