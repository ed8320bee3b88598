package io.spillway.selector;

import io.spillway.selector.Expression.Comparison;
import io.spillway.selector.Expression.In;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Turns {@code id = 'a' OR id = 'b' OR ...} into {@code id IN ('a', 'b', ...)}, so that a chain of
 * thousands reads the identifier once and costs one look-up in a set.
 */
final class StringLookups {
  private StringLookups() {}

  /** Terms whose disjunction means the same as that of the given ones. */
  static List<Expression> merge(List<Expression> terms) {
    List<Expression> merged = new ArrayList<>();
    Map<Identifier, Set<String>> strings = new HashMap<>();
    for (Expression term : terms) {
      Comparison.WithLiteral test = term instanceof Comparison c ? c.asEquality() : null;
      if (test == null || !(test.literal() instanceof String string)) {
        merged.add(term);
        continue;
      }
      Set<String> set = strings.get(test.identifier());
      if (set == null) {
        set = new HashSet<>();
        strings.put(test.identifier(), set);
        merged.add(new In(test.identifier(), set, false));
      }
      set.add(string);
    }
    return merged;
  }
}
