package io.spillway.crash;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the queues must hold, worked out from what the {@link Clerk}s of killed JVMs wrote.
 *
 * <p>An operation that was done must have happened. One that was only tried may have happened or
 * not, but never in part.
 */
final class Ledger {
  static final String TRY = "try";
  static final String DONE = "done";

  private final Set<Entry> expected = new HashSet<>();
  private long operations;

  /** One message in one queue. No number is used twice. */
  record Entry(String queue, long number) {
    static Entry parse(String word) {
      int colon = word.indexOf(':');
      return new Entry(word.substring(1, colon), Long.parseLong(word.substring(colon + 1)));
    }

    @Override
    public String toString() {
      return queue + ":" + number;
    }
  }

  private record Operation(List<Entry> sent, List<Entry> received) {
    static Operation parse(List<String> words) {
      return new Operation(
          words.stream().filter(word -> word.startsWith("+")).map(Entry::parse).toList(),
          words.stream().filter(word -> word.startsWith("-")).map(Entry::parse).toList());
    }
  }

  /** Returns how many operations are known to have happened. */
  long operations() {
    return operations;
  }

  /**
   * Takes in one more child's output, and checks it against what its queues hold after the kill.
   */
  void audit(List<String> output, Map<String, List<Long>> queues) {
    Set<Entry> found = new HashSet<>();
    queues.forEach(
        (queue, numbers) -> {
          assertThat(numbers).as(queue).doesNotHaveDuplicates();
          numbers.forEach(number -> found.add(new Entry(queue, number)));
        });
    Map<String, Operation> tried = new LinkedHashMap<>();
    Set<String> done = new HashSet<>();
    for (String line : output) {
      List<String> words = List.of(line.split(" "));
      if (words.get(0).equals(TRY)) {
        tried.put(words.get(1), Operation.parse(words));
      } else if (words.get(0).equals(DONE)) {
        done.add(words.get(1));
      }
    }
    Set<Entry> seen = new HashSet<>(found);
    tried.values().forEach(operation -> seen.addAll(operation.received()));
    tried.forEach(
        (name, operation) -> {
          boolean leftATrace =
              operation.sent().isEmpty()
                  ? !found.containsAll(operation.received())
                  : operation.sent().stream().anyMatch(seen::contains);
          if (done.contains(name) || leftATrace) {
            apply(operation);
          }
        });
    assertThat(without(expected, found)).as("messages that were lost").isEmpty();
    assertThat(without(found, expected))
        .as("messages that came back, or were never committed")
        .isEmpty();
  }

  private void apply(Operation operation) {
    assertThat(without(operation.received(), expected))
        .as("messages consumed twice, or never committed")
        .isEmpty();
    operation.received().forEach(expected::remove);
    expected.addAll(operation.sent());
    operations++;
  }

  private static List<Entry> without(Collection<Entry> some, Set<Entry> others) {
    return some.stream().filter(entry -> !others.contains(entry)).toList();
  }
}
