package io.spillway.server.convert;

import io.spillway.config.Forward;
import io.spillway.config.Setting;
import io.spillway.config.Settings;
import io.spillway.selector.Selector;
import io.spillway.selector.SelectorSyntaxException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Gathers declared destinations and forwarding rules, and writes those that the server takes. */
final class Routes {
  static final String TOPIC = "topic://";

  /** One forwarding rule. Each name is a queue's, unless it starts with {@link #TOPIC}. */
  record Rule(String from, String to, String selector, Forward.Mode mode) {}

  /** The rules for one element, which are right only together. */
  private record Group(Node node, Map<String, String> settings) {}

  private final Conversion out;
  private final Set<String> queues = new LinkedHashSet<>();
  private final Set<String> topics = new LinkedHashSet<>();
  private final Set<String> ruleNames = new HashSet<>();
  private final List<Group> groups = new ArrayList<>();
  private Settings accepted = Settings.none();

  Routes(Conversion out) {
    this.out = out;
  }

  void declareQueue(String name) {
    queues.add(Wildcards.literal(name));
  }

  void declareTopic(String name) {
    topics.add(Wildcards.literal(name));
  }

  void forward(Node node, String name, List<Rule> rules) {
    Map<String, String> settings = new LinkedHashMap<>();
    for (Rule rule : rules) {
      String prefix = "forward." + unusedName(name) + ".";
      settings.put(prefix + "from", rule.from);
      settings.put(prefix + "to", rule.to);
      if (!rule.selector.isEmpty()) {
        settings.put(prefix + "selector", checked(rule.selector));
      }
      if (rule.mode != Forward.Mode.COPY) {
        settings.put(prefix + "mode", rule.mode == Forward.Mode.DIVERT ? "divert" : "forwardOnly");
      }
    }
    groups.add(new Group(node, settings));
  }

  private String unusedName(String wanted) {
    String plain = wanted.replaceAll("\\W+", "-").replaceAll("^-|-$", "");
    String stem = plain.isEmpty() ? "rule" : plain;
    String name = stem;
    for (int number = 2; !ruleNames.add(name); number++) {
      name = stem + "-" + number;
    }
    return name;
  }

  private static String checked(String selector) {
    try {
      Selector.compile(selector);
      return selector;
    } catch (SelectorSyntaxException e) {
      throw new IllegalArgumentException("Spillway refuses its selector. " + e.getMessage(), e);
    }
  }

  void write() {
    if (!queues.isEmpty()) {
      out.set(Setting.QUEUES, String.join(", ", queues));
    }
    if (!topics.isEmpty()) {
      out.set(Setting.TOPICS, String.join(", ", topics));
    }
    write(groups);
  }

  /** Finds a group that the server refuses, as for a loop, by halving: each check is costly. */
  private void write(List<Group> some) {
    try {
      Settings more = Settings.none();
      for (Group group : some) {
        for (Map.Entry<String, String> setting : group.settings.entrySet()) {
          more = more.with(setting.getKey(), setting.getValue());
        }
      }
      accepted.with(more).broker("server");
      accepted = accepted.with(more);
      some.forEach(group -> group.settings.forEach(out::set));
    } catch (IllegalArgumentException e) {
      if (some.size() == 1) {
        out.left(some.get(0).node, String.valueOf(e.getMessage()));
      } else {
        write(some.subList(0, some.size() / 2));
        write(some.subList(some.size() / 2, some.size()));
      }
    }
  }
}
