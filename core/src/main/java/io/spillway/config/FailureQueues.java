package io.spillway.config;

import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The queues that one of {@code deadLetterQueue} and {@code expiryQueue} names. Immutable. */
public final class FailureQueues {
  /** Stands in a template for every temporary destination, since those come and go. */
  public static final String TEMPORARY = Rights.TEMPORARY;

  /** Stands in a template for every destination that cannot have a queue of its own. */
  public static final String OTHER = "$other";

  private final List<NameTemplate> templates;
  private final UnaryOperator<String> settingFor;

  /**
   * Takes the setting's values.
   *
   * @param settingFor gives the value that is in force for a destination
   */
  FailureQueues(List<NameTemplate> templates, UnaryOperator<String> settingFor) {
    this.templates = templates;
    this.settingFor = settingFor;
  }

  public boolean contains(String queue) {
    return isShared(queue) || sourceOf(queue) != null;
  }

  /** Tells whether it is one of the few that the settings alone name, whatever else exists. */
  public boolean isShared(String queue) {
    return templates.stream()
        .anyMatch(it -> queue.equals(it.expand(TEMPORARY)) || queue.equals(it.expand(OTHER)));
  }

  /** Returns the destination whose own queue this is; null if there is none. */
  public @Nullable String sourceOf(String queue) {
    for (NameTemplate template : templates) {
      String source = template.sourceOf(queue);
      if (source != null && settingFor.apply(source).equals(template.text())) {
        return source;
      }
    }
    return null;
  }
}
