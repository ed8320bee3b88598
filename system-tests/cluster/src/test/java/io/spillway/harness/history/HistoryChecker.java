package io.spillway.harness.history;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.joining;

import io.spillway.harness.history.Anomaly.Kind;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Judges a history that began and ended with empty queues. It knows nothing of the faults, so no
 * fault excuses anything.
 */
public final class HistoryChecker {
  private final Map<Copy, Life> lives = new LinkedHashMap<>();
  private final List<Anomaly> anomalies = new ArrayList<>();

  /** A delivery, with the operation that it was part of and what really became of that. */
  private record Receipt(Delivery delivery, Operation operation, Outcome outcome) {}

  /** All that happened to one copy. */
  private static final class Life {
    private final List<Receipt> receipts = new ArrayList<>();
    private @Nullable Operation sender;
    private boolean delivered;

    Optional<Receipt> first() {
      return receipts.stream().findFirst();
    }

    Optional<Receipt> consumption() {
      return receipts.stream().filter(it -> it.outcome() == Outcome.COMMITTED).findFirst();
    }

    boolean sendWas(Outcome outcome) {
      return sender != null && sender.outcome() == outcome;
    }
  }

  private HistoryChecker() {}

  public static List<Anomaly> check(Collection<Operation> history) {
    var checker = new HistoryChecker();
    checker.index(history);
    history.forEach(checker::checkWhole);
    checker.lives.forEach(checker::checkExistence);
    checker.lives.forEach(checker::checkRepeats);
    checker.checkOrder(Life::first, "delivered");
    checker.checkOrder(Life::consumption, "consumed");
    return checker.anomalies;
  }

  private void index(Collection<Operation> history) {
    for (Operation operation : history) {
      operation.sent().forEach(copy -> lifeOf(copy).sender = operation);
      operation.received().forEach(delivery -> lifeOf(delivery.copy()).delivered = true);
    }
    for (Operation operation : history) {
      Outcome outcome = resolve(operation);
      for (Delivery delivery : operation.received()) {
        lifeOf(delivery.copy()).receipts.add(new Receipt(delivery, operation, outcome));
      }
    }
    for (Life life : lives.values()) {
      life.receipts.sort(comparingLong(receipt -> receipt.delivery().returnedAt()));
    }
  }

  /** The fate of an operation's sends shows an outcome that its client never learned. */
  private Outcome resolve(Operation operation) {
    if (operation.outcome() != Outcome.UNKNOWN || operation.sent().isEmpty()) {
      return operation.outcome();
    }
    return anyDelivered(operation) ? Outcome.COMMITTED : Outcome.ROLLED_BACK;
  }

  private boolean anyDelivered(Operation operation) {
    return operation.sent().stream().anyMatch(copy -> lifeOf(copy).delivered);
  }

  private void checkWhole(Operation operation) {
    if (operation.outcome() == Outcome.UNKNOWN && anyDelivered(operation)) {
      for (Copy copy : operation.sent()) {
        if (!lifeOf(copy).delivered) {
          report(Kind.TORN, copy, "other messages of its transaction arrived");
        }
      }
    }
    for (Delivery delivery : operation.received()) {
      if (!delivery.intact()) {
        report(Kind.TORN, delivery.copy(), "its body changed");
      }
    }
  }

  private void checkExistence(Copy copy, Life life) {
    if (!life.delivered) {
      if (life.sendWas(Outcome.COMMITTED)) {
        report(Kind.LOST, copy, "it was never delivered");
      }
    } else if (life.sender == null || life.sendWas(Outcome.ROLLED_BACK)) {
      report(Kind.PHANTOM, copy, "no send of it can have taken effect");
    } else if (life.consumption().isEmpty()
        && life.receipts.get(life.receipts.size() - 1).outcome() == Outcome.ROLLED_BACK) {
      report(Kind.LOST, copy, "it did not come again after a rollback");
    }
  }

  /**
   * A reply can be held up for any time, so of two calls that overlap, either may have been served
   * first. Only a call that began after an event must reflect it.
   */
  private void checkRepeats(Copy copy, Life life) {
    List<Receipt> receipts = life.receipts;
    for (int i = 1; i < receipts.size(); i++) {
      Receipt later = receipts.get(i);
      if (receipts.subList(0, i).stream().anyMatch(earlier -> isDoubled(earlier, later))) {
        report(Kind.DOUBLED, copy, "it came after it had been consumed");
        return;
      }
      if (!later.delivery().redelivered()
          && later.delivery().calledAt() > receipts.get(0).delivery().returnedAt()) {
        report(Kind.UNFLAGGED, copy, "it came again as if for the first time");
        return;
      }
    }
  }

  private static boolean isDoubled(Receipt earlier, Receipt later) {
    return earlier.outcome() == Outcome.COMMITTED
        && (later.outcome() == Outcome.COMMITTED
            || later.delivery().calledAt() > earlier.operation().endedAt());
  }

  /** A send with an unknown outcome may take effect after its sender's next, so it is left out. */
  private void checkOrder(Function<Life, Optional<Receipt>> event, String verb) {
    Map<List<String>, MessageId> latest = new HashMap<>();
    lives.values().stream()
        .filter(life -> life.sendWas(Outcome.COMMITTED))
        .flatMap(life -> event.apply(life).stream())
        .map(Receipt::delivery)
        .sorted(comparingLong(Delivery::returnedAt))
        .map(Delivery::copy)
        .forEach(
            copy -> {
              List<String> stream = List.of(copy.queue(), copy.id().stream());
              MessageId previous = latest.put(stream, copy.id());
              if (previous != null && previous.number() > copy.id().number()) {
                report(Kind.REORDERED, copy, "it was " + verb + " after " + previous);
              }
            });
  }

  private Life lifeOf(Copy copy) {
    return lives.computeIfAbsent(copy, unseen -> new Life());
  }

  private void report(Kind kind, Copy copy, String why) {
    Life life = lifeOf(copy);
    String sent = life.sender == null ? "" : "\n  sent by " + describe(life.sender);
    String received = life.receipts.stream().map(HistoryChecker::describe).collect(joining());
    anomalies.add(new Anomaly(kind, copy, why + sent + received));
  }

  private static String describe(Receipt receipt) {
    Delivery delivery = receipt.delivery();
    return "\n  asked for at %s, and received%s at %s by %s"
        .formatted(
            timeOfDay(delivery.calledAt()),
            delivery.redelivered() ? " flagged" : "",
            timeOfDay(delivery.returnedAt()),
            describe(receipt.operation()));
  }

  private static String describe(Operation operation) {
    return "%s, %s at %s"
        .formatted(operation.worker(), operation.outcome(), timeOfDay(operation.endedAt()));
  }

  /** For finding the moment in the nodes' logs. */
  private static Instant timeOfDay(long nanoTime) {
    return Instant.now().plusNanos(nanoTime - System.nanoTime()).truncatedTo(ChronoUnit.MILLIS);
  }
}
