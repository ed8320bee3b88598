package io.spillway.config;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Puts the {@code forward.NAME.*} settings together into rules, and refuses a loop among them. */
final class Forwards {
  /** Every send is compared with each rule. */
  static final int MAX_RULES = 1000;

  private final List<Forward> rules;
  private final Set<String> leadToNoLoop = new HashSet<>();
  private final List<Forward> path = new ArrayList<>();

  private Forwards(List<Forward> rules) {
    this.rules = rules;
  }

  /** Returns the rules in the order of their names. */
  static List<Forward> of(Settings given) {
    List<Forward> rules =
        given.assignments().stream()
            .filter(each -> each.key().text().startsWith(SettingKey.FORWARD))
            .map(each -> each.key().qualifier())
            .distinct()
            .sorted()
            .map(name -> ruleOf(given, name))
            .toList();
    if (rules.size() > MAX_RULES) {
      throw new IllegalArgumentException(
          "There are %s forwarding rules, and the limit is %s. Let one serve several destinations, with a pattern and {queue}."
              .formatted(rules.size(), MAX_RULES));
    }
    rules.forEach(new Forwards(rules)::refuseLoopFrom);
    return rules;
  }

  private static Forward ruleOf(Settings given, String name) {
    Object mode = valueOf(given, name, Setting.FORWARD_MODE);
    return new Forward(
        name,
        required(given, name, Setting.FORWARD_FROM, Forward.Source.class),
        required(given, name, Setting.FORWARD_TO, Forward.Target.class),
        (String) requireNonNullElse(valueOf(given, name, Setting.FORWARD_SELECTOR), ""),
        (Forward.Mode) requireNonNullElse(mode, Setting.FORWARD_MODE.constantDefault()));
  }

  private static <T> List<T> required(Settings given, String name, Setting part, Class<T> type) {
    if (valueOf(given, name, part) instanceof List<?> members) {
      return members.stream().map(type::cast).toList();
    }
    throw new IllegalArgumentException(
        "Setting %s is missing. A forwarding rule needs both 'from' and 'to'."
            .formatted(Printable.quote(part.key().replace("NAME", name))));
  }

  private static @Nullable Object valueOf(Settings given, String name, Setting part) {
    return given.given(part.key().replace("NAME", name));
  }

  private void refuseLoopFrom(Forward rule) {
    if (leadToNoLoop.contains(rule.name())) {
      return;
    }
    int earlier = path.indexOf(rule);
    path.add(rule);
    if (earlier >= 0) {
      String loop =
          path.stream()
              .skip(earlier)
              .map(each -> Printable.quote(SettingKey.FORWARD + each.name()))
              .collect(joining(" -> "));
      throw new IllegalArgumentException(
          "The forwarding rules make a loop, since each one's 'to' matches the next one's 'from': %s. Narrow a 'from', or forward elsewhere."
              .formatted(loop));
    }
    for (Forward next : rules) {
      if (rule.feeds(next)) {
        refuseLoopFrom(next);
      }
    }
    path.remove(path.size() - 1);
    leadToNoLoop.add(rule.name());
  }
}
