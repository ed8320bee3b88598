package io.spillway.selector;

import io.spillway.config.Printable;

/** A selector is malformed, or past a limit. */
public final class SelectorSyntaxException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;
  private static final int EXCERPT_LENGTH = 20;

  private final int position;

  /** Leaves out the selector's {@link Prefixes}, which a protocol may have added. */
  SelectorSyntaxException(String selector, int index, String problem) {
    this(selector, Math.min(index, Prefixes.of(selector).length()), index, problem);
  }

  private SelectorSyntaxException(String selector, int start, int index, String problem) {
    super(
        "Selector %s is invalid at position %d (%s): %s."
            .formatted(
                Printable.quote(selector.substring(start)),
                index - start + 1,
                excerpt(selector, index),
                problem));
    this.position = index - start + 1;
  }

  /** Where the problem starts. The first character after any prefixes is at position 1. */
  public int position() {
    return position;
  }

  private static String excerpt(String selector, int index) {
    int end = Math.min(selector.length(), index + EXCERPT_LENGTH);
    return index == end ? "the end" : "near " + Printable.quote(selector.substring(index, end));
  }
}
