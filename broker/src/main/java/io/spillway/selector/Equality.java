package io.spillway.selector;

import io.spillway.selector.Expression.Comparison;
import io.spillway.selector.Expression.In;
import io.spillway.selector.Expression.Junction;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The values to look up in an index to find a selector's matches. For every matching message,
 * {@link Identifier#hashOf} is one of these hashes. Other messages may share a hash, so what the
 * index finds must still be matched against the selector.
 */
public final class Equality {
  private static final Set<Long> BOOLEANS = Set.of(ValueHash.of(true), ValueHash.of(false));

  private final Identifier identifier;
  private final long[] valueHashes;

  private Equality(Identifier identifier, Set<Long> hashes) {
    this.identifier = identifier;
    this.valueHashes = hashes.stream().mapToLong(Long::longValue).sorted().toArray();
  }

  public Identifier identifier() {
    return identifier;
  }

  /** At least one hash, each once, in ascending order. The array is the caller's own. */
  public long[] valueHashes() {
    return valueHashes.clone();
  }

  /** Returns the most selective equality that a condition implies, or the first if several tie. */
  static Optional<Equality> impliedBy(Expression condition) {
    Equality best = null;
    int bestSelectivity = -1;
    for (Map.Entry<Identifier, Set<Long>> entry : constraints(condition).entrySet()) {
      int selectivity = BOOLEANS.containsAll(entry.getValue()) ? 0 : entry.getKey().selectivity();
      if (entry.getKey().isIndexable() && selectivity > bestSelectivity) {
        best = new Equality(entry.getKey(), entry.getValue());
        bestSelectivity = selectivity;
      }
    }
    return Optional.ofNullable(best);
  }

  /** For each identifier that a true condition confines to some values, the hashes of those. */
  private static Map<Identifier, Set<Long>> constraints(Expression condition) {
    if (condition instanceof Junction junction) {
      return junction.isOr() ? inEvery(junction.terms()) : inAny(junction.terms());
    }
    Map<Identifier, Set<Long>> found = new LinkedHashMap<>();
    if (condition instanceof In in && !in.negated()) {
      Stream<Long> hashes = in.strings().stream().map(ValueHash::of);
      found.put(in.identifier(), hashes.collect(Collectors.toCollection(HashSet::new)));
    }
    Comparison.WithLiteral test = condition instanceof Comparison c ? c.asEquality() : null;
    if (test != null) {
      Set<Long> hashes = ValueHash.ofAllEqualTo(test.literal());
      if (!hashes.isEmpty()) {
        found.put(test.identifier(), hashes);
      }
    }
    return found;
  }

  private static Map<Identifier, Set<Long>> inAny(List<Expression> terms) {
    Map<Identifier, Set<Long>> found = new LinkedHashMap<>();
    for (Expression term : terms) {
      for (Map.Entry<Identifier, Set<Long>> entry : constraints(term).entrySet()) {
        found.merge(
            entry.getKey(),
            entry.getValue(),
            (earlier, later) -> later.size() < earlier.size() ? later : earlier);
      }
    }
    return found;
  }

  private static Map<Identifier, Set<Long>> inEvery(List<Expression> terms) {
    Map<Identifier, Set<Long>> found = constraints(terms.get(0));
    for (int i = 1; i < terms.size() && !found.isEmpty(); i++) {
      Map<Identifier, Set<Long>> next = constraints(terms.get(i));
      found.keySet().retainAll(next.keySet());
      for (Map.Entry<Identifier, Set<Long>> entry : found.entrySet()) {
        entry.getValue().addAll(next.getOrDefault(entry.getKey(), Set.of()));
      }
    }
    return found;
  }
}
