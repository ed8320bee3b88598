package io.spillway.config;

import io.spillway.message.Address;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The names of the queues that topics feed. Each rule is a pattern for such queues, with braces
 * around the words that name the topic, as in {@code Consumer.*.{VirtualTopic.>}}.
 */
public record VirtualTopics(List<Rule> rules) {
  private static final Pattern RULE = Pattern.compile("([^{}]+\\.)?\\{([^{}]+)}(\\.[^{}]+)?");

  /** The queues of one naming scheme, and how many of their words surround the topic's name. */
  public record Rule(DestinationPattern queues, int wordsBefore, int wordsAfter) {}

  /** Returns null if the text is no list of rules. */
  static @Nullable VirtualTopics parse(String text) {
    if (text.equalsIgnoreCase("none")) {
      return new VirtualTopics(List.of());
    }
    List<Matcher> parts =
        Stream.of(text.split(",", -1)).map(part -> RULE.matcher(part.strip())).toList();
    return parts.stream().allMatch(Matcher::matches)
        ? new VirtualTopics(parts.stream().map(VirtualTopics::ruleOf).toList())
        : null;
  }

  private static Rule ruleOf(Matcher rule) {
    String before = rule.group(1) == null ? "" : rule.group(1);
    String after = rule.group(3) == null ? "" : rule.group(3);
    if (before.isEmpty() && after.isEmpty()) {
      throw new IllegalArgumentException("A queue's name needs a word besides those in braces.");
    }
    if (Stream.of((before + after).split("\\.", -1)).anyMatch(word -> word.matches("[>#]"))) {
      throw new IllegalArgumentException("Outside the braces, the only wildcard is *.");
    }
    var queues = DestinationPattern.ofSetting(before + rule.group(2) + after);
    return new Rule(queues, dotsIn(before), dotsIn(after));
  }

  private static int dotsIn(String text) {
    return (int) text.chars().filter(letter -> letter == '.').count();
  }

  /** Returns the topic that feeds a queue, by the first rule that fits; null if none does. */
  public @Nullable Address topicOf(String queue) {
    for (Rule rule : rules) {
      if (rule.queues.matches(queue)) {
        List<String> words = List.of(queue.split("\\.", -1));
        int end = words.size() - rule.wordsAfter;
        if (end > rule.wordsBefore) {
          return Address.topic(String.join(".", words.subList(rule.wordsBefore, end)));
        }
      }
    }
    return null;
  }
}
