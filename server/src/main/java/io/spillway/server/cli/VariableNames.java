package io.spillway.server.cli;

import io.spillway.config.Printable;
import io.spillway.config.Setting;
import io.spillway.config.Spelling;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the setting that a variable stands for: {@code SPILLWAY_DATA_DIR} is {@code dataDir}. */
final class VariableNames {
  static final String PREFIX = "SPILLWAY_";
  private static final String NAME = "NAME";
  private static final String DESTINATION = "destination.";

  /**
   * A setting as one variable names it.
   *
   * @param template its key, with NAME for the user, rule or destination
   * @param name what the variable has in the place of NAME; empty for a plain key
   */
  record Match(Setting setting, String template, String name) {
    /** Returns the key. A name in capitals is read in lower case, as Spring Boot reads it. */
    String key() {
      String lower = name.toLowerCase(Locale.ROOT);
      boolean inCapitals = !name.equals(lower) && name.equals(name.toUpperCase(Locale.ROOT));
      // A wrong guess at a user shows at the first login, but one at a queue would never show.
      if (inCapitals && template.startsWith(DESTINATION)) {
        throw new IllegalArgumentException(
            "It could be for the destination %s or %s. Write the name in lower case, or put %s in SPILLWAY_SETTINGS."
                .formatted(
                    Printable.quote(lower),
                    Printable.quote(name),
                    Printable.quote(template.replace(NAME, name))));
      }
      return template.replace(NAME, inCapitals ? lower : name);
    }
  }

  private record Form(Setting setting, String template, Pattern pattern) {
    static Form of(Setting setting, String template) {
      String words = template.replaceAll("(?<=[a-z\\d])(?=[A-Z])", "_?").replace('.', '_');
      String regex = PREFIX + words.toUpperCase(Locale.ROOT);
      return new Form(
          setting,
          template,
          Pattern.compile(template.contains(NAME) ? regex.replace(NAME, "(.+)") : regex));
    }

    Stream<Match> match(String variable) {
      Matcher matcher = pattern.matcher(variable);
      return matcher.matches()
          ? Stream.of(
              new Match(setting, template, matcher.groupCount() == 0 ? "" : matcher.group(1)))
          : Stream.empty();
    }

    String spelling() {
      return pattern.pattern().replace("_?", "_").replace("(.+)", NAME);
    }
  }

  private static final List<Form> FORMS = forms();

  private VariableNames() {}

  private static List<Form> forms() {
    List<Form> forms = new ArrayList<>();
    for (Setting setting : Setting.values()) {
      forms.add(Form.of(setting, setting.key()));
      if (setting.scope() == Setting.Scope.DESTINATION) {
        forms.add(Form.of(setting, DESTINATION + NAME + "." + setting.key()));
      }
    }
    return List.copyOf(forms);
  }

  /** The shortest name wins, or {@code a_MAX_REDELIVERY_DELAY} would be for the queue a_MAX. */
  static Optional<Match> match(String variable) {
    return FORMS.stream()
        .flatMap(form -> form.match(variable))
        .min(Comparator.comparingInt(match -> match.name().length()));
  }

  /** Returns the variable of which this one may be a misspelling. */
  static Optional<String> nearest(String variable) {
    Stream<String> known = FORMS.stream().map(form -> form.spelling().substring(PREFIX.length()));
    return Spelling.nearest(variable.substring(PREFIX.length()), known).map(PREFIX::concat);
  }
}
