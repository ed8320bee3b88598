package io.spillway.server.cli;

import io.spillway.config.Printable;
import io.spillway.server.cli.VariableNames.Match;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Reads the settings that {@code SPILLWAY_*} variables give. */
final class SettingVariables {
  private static final String FILE_SUFFIX = "_FILE";

  /** These hold lines as the file does, for the keys that a variable's name cannot spell. */
  private static final Pattern LINES = Pattern.compile("SPILLWAY_SETTINGS(_.+)?");

  /** The other commands' variables, and the usual ones of a script that starts a server. */
  private static final Pattern NOT_A_SETTING =
      Pattern.compile("SPILLWAY_((BROKER_?)?URL|ENABLED|HOME|JAR|IMAGE|VERSION|(JAVA_)?OPTS)");

  /** What Kubernetes gives a pod for each service whose name starts with "spillway". */
  private static final Pattern SERVICE_LINK =
      Pattern.compile(
          "(?!SPILLWAY_LISTENER_)[^=]*_SERVICE_(HOST|PORT(_.+)?)=.*"
              + "|[^=]*_PORT_\\d+_(TCP|UDP|SCTP)(_PROTO|_PORT|_ADDR)?=.*"
              + "|[^=]*_PORT=(tcp|udp|sctp)://.*");

  private SettingVariables() {}

  /** Throws {@link IllegalArgumentException} with the name of the first bad variable. */
  static List<GivenSetting> read(Map<String, String> environment) {
    List<GivenSetting> given = new ArrayList<>();
    new TreeMap<>(environment)
        .forEach(
            (variable, value) -> {
              if (isOurs(variable, value)) {
                given.addAll(read(variable, value));
              }
            });
    return given;
  }

  private static boolean isOurs(String variable, String value) {
    return variable.startsWith(VariableNames.PREFIX)
        && !NOT_A_SETTING.matcher(variable).matches()
        && !SERVICE_LINK.matcher(variable + "=" + value.strip()).matches();
  }

  private static List<GivenSetting> read(String variable, String value) {
    String origin = "Variable " + Printable.escape(variable);
    if ((variable + value).contains("\uFFFD")) {
      throw new IllegalArgumentException(
          origin
              + ": It has characters that Java could not read in this locale. Use a UTF-8 one, such as LC_ALL=C.UTF-8.");
    }
    try {
      if (LINES.matcher(variable).matches()) {
        return SettingsFile.linesOf(variable, origin, value);
      }
      Optional<Match> inFile = secretInFile(variable);
      Match match =
          inFile.or(() -> VariableNames.match(variable)).orElseThrow(() -> unknown(variable));
      if (!SettingsSources.appliesToServer(match.setting().scope())) {
        return List.of(); // A client may run in the same environment.
      }
      // A Kubernetes secret that was made with echo ends in a line break, which is never meant.
      String text = inFile.isPresent() ? "${file:" + value.strip() + "}" : value.strip();
      return List.of(new GivenSetting(match.key(), text, origin, variable));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(origin + ": " + e.getMessage(), e);
    }
  }

  private static Optional<Match> secretInFile(String variable) {
    if (!variable.endsWith(FILE_SUFFIX)) {
      return Optional.empty();
    }
    return VariableNames.match(variable.substring(0, variable.length() - FILE_SUFFIX.length()))
        .filter(match -> match.setting().isSecret());
  }

  private static IllegalArgumentException unknown(String variable) {
    return new IllegalArgumentException(
        "It names no setting. "
            + VariableNames.nearest(variable)
                .map(nearest -> "The nearest known one is " + nearest + ".")
                .orElse("Correct it, or unset it."));
  }
}
