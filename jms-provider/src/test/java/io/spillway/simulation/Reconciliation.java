package io.spillway.simulation;

import static io.spillway.simulation.Model.require;

import io.spillway.message.EncodedMessage;
import io.spillway.simulation.Audit.Sighting;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Holds an audit against the model after a restart, and so settles all that was in doubt. */
final class Reconciliation {
  /** How a process ended, which decides what becomes of non-persistent messages. */
  enum Ending {
    /** They must be gone. */
    CRASH,
    /** They must all be there. */
    ORDERLY,
    /**
     * It crashed in an orderly close or in the start after one. Each I/O manager has all or none.
     */
    NEARLY_ORDERLY
  }

  private final Model model;
  private final Audit audit;
  private final Map<String, Map<Long, Sighting>> found = new HashMap<>();

  Reconciliation(Model model, Audit audit) {
    this.model = model;
    this.audit = audit;
    audit.waiting().forEach((name, sightings) -> found.put(name, byId(sightings)));
  }

  private static Map<Long, Sighting> byId(List<Sighting> sightings) {
    Map<Long, Sighting> byId = new HashMap<>();
    for (Sighting sighting : sightings) {
      require(byId.put(sighting.id(), sighting) == null, "Message %s came twice", sighting.id());
    }
    return byId;
  }

  void check(Ending ending, boolean secondManager) {
    settleSubscriptions();
    settleFailedWork();
    Predicate<String> onSecond = name -> secondManager && Machine.isOfSecondManager(name);
    settleNonPersistent(ending, onSecond);
    settleNonPersistent(ending, onSecond.negate());
    settleBranches();
    settleOutcomes();
    for (Copy copy : model.copies()) {
      copy.metCrash |= ending != Ending.ORDERLY && copy.message.persistent();
      if (copy.holder != null && !model.branches.containsValue(copy.holder)) {
        copy.holder = null;
      }
      settleAttempts(copy);
    }
    model.confirmAll();
    model.queues.values().forEach(this::checkQueue);
    model.branches.forEach(
        (number, work) -> checkBranch(number, work, audit.branches().get(number)));
  }

  private boolean isFound(Copy copy) {
    return found.getOrDefault(copy.queue.name, Map.of()).containsKey(copy.id());
  }

  private void settleSubscriptions() {
    for (String name : Model.SUBSCRIPTIONS) {
      ModelQueue queue = model.queues.get(name);
      if (found.containsKey(name)) {
        require(queue != null, "Subscription %s came back", name);
        queue.inDoubt = false;
      } else if (queue != null) {
        require(queue.inDoubt, "Subscription %s was lost", name);
        model.queues.remove(name);
      }
    }
  }

  /** A commit or prepare that fails rolls back, which shows only in what it had received. */
  private void settleFailedWork() {
    Work work = model.failed;
    model.failed = null;
    if (work == null || work.receipts.stream().noneMatch(this::wasGivenBack)) {
      return;
    }
    if (work.commit != null) {
      model.undo(work.commit);
    }
    model.branches.values().remove(work);
    model.rollBack(work);
    work.receipts.forEach(copy -> copy.notBefore = 0); // It happened at an earlier time.
  }

  private boolean wasGivenBack(Copy copy) {
    return isFound(copy)
        ? found.get(copy.queue.name).get(copy.id()).deliveryCount() > copy.attempts + 2
        : Model.MORTAL.contains(copy.queue.name)
            && found.get(Model.DEAD_LETTERS).containsKey(copy.id());
  }

  /** Drops the non-persistent messages of one I/O manager, if they were not to be kept. */
  private void settleNonPersistent(Ending ending, Predicate<String> isManagers) {
    Predicate<Copy> spilled =
        copy -> !copy.message.persistent() && isManagers.test(copy.queue.name);
    if (ending == Ending.ORDERLY
        || (ending == Ending.NEARLY_ORDERLY
            && model.copies().stream().filter(spilled).anyMatch(this::isFound))) {
      return;
    }
    for (ModelQueue queue : model.queues.values()) {
      queue.copies.values().removeIf(spilled);
    }
    for (Work work : model.branches.values()) {
      work.sends.removeIf(
          sent ->
              !sent.message().persistent() && isManagers.test(sent.message().destination().name()));
      work.receipts.removeIf(spilled);
    }
  }

  private void settleBranches() {
    for (int number : audit.branches().keySet()) {
      require(model.branches.containsKey(number), "Branch %s came back", number);
    }
    for (int number : List.copyOf(model.branches.keySet())) {
      Work work = model.branches.get(number);
      if (audit.branches().containsKey(number)) {
        stillPrepared(work);
        continue;
      }
      model.branches.remove(number);
      switch (work.stage) {
        case PREPARED -> require(false, "Prepared branch %s was lost", number);
        case COMMITTING -> work.commit.confirm();
        default -> {} // A rollback is decided first. Each return or move after that stands alone.
      }
    }
  }

  private void stillPrepared(Work work) {
    if (work.stage == Work.Stage.COMMITTING) {
      model.undo(work.commit);
    } else if (work.stage == Work.Stage.ROLLING_BACK) {
      work.receipts.forEach(this::undoReturn); // While it is prepared, it lets go of nothing.
    }
    work.stage = Work.Stage.PREPARED;
    for (Copy copy : work.receipts) {
      copy.holder = work;
      copy.removedBy = null; // Its subscription may have gone, where no undo reaches it.
      copy.durableAttempts = copy.attempts;
    }
  }

  private void undoReturn(Copy copy) {
    if (copy.removedBy != null) {
      model.undo(copy.removedBy);
    } else {
      copy.attempts--;
      copy.notBefore = 0;
      copy.dueBy = 0;
    }
  }

  /** Any one trace of an operation says whether it happened. The rest must then agree. */
  private void settleOutcomes() {
    Map<Outcome, Boolean> happened = new LinkedHashMap<>();
    for (Copy copy : model.copies()) {
      if (!copy.addedBy.isCertain()) {
        happened.putIfAbsent(copy.addedBy, isFound(copy));
      } else if (copy.removedBy != null && !copy.removedBy.isCertain()) {
        happened.putIfAbsent(copy.removedBy, !isFound(copy));
      }
    }
    happened.forEach(
        (outcome, did) -> {
          if (did) {
            outcome.confirm();
          } else {
            model.undo(outcome);
          }
        });
  }

  /** A return that was not yet synced may be lost. Its message was delivered, so it is flagged. */
  private void settleAttempts(Copy copy) {
    if (copy.durableAttempts < copy.attempts && isFound(copy)) {
      int kept = found.get(copy.queue.name).get(copy.id()).deliveryCount() - 2;
      if (kept >= copy.durableAttempts && kept < copy.attempts) {
        copy.attempts = kept;
        copy.notBefore = 0;
      }
    }
  }

  private void checkQueue(ModelQueue queue) {
    for (Copy copy : queue.copies.values()) {
      require(!copy.isWaiting() || isFound(copy), "%s was lost", copy);
    }
    Copy previous = null;
    for (Sighting sighting : audit.waiting().get(queue.name)) {
      Copy copy = queue.copies.get(sighting.id());
      require(
          copy != null && copy.isWaiting(),
          "Message %s must not be in %s",
          sighting.id(),
          queue.name);
      require(
          previous == null || Copy.DELIVERY_ORDER.compare(previous, copy) <= 0,
          "%s overtook %s",
          previous,
          copy);
      copy.check(sighting);
      previous = copy;
    }
  }

  private void checkBranch(int number, Work work, Audit.Decision decision) {
    for (ModelQueue queue : model.queues.values()) {
      Stream<EncodedMessage> promised =
          decision.committed()
              ? work.sends.stream()
                  .filter(sent -> sent.queues().contains(queue))
                  .map(Work.Sent::message)
              : work.receipts.stream()
                  .filter(copy -> copy.queue == queue)
                  .map(copy -> copy.message);
      Set<Long> expected = Set.copyOf(promised.map(EncodedMessage::timestamp).toList());
      Set<Long> released = byId(decision.released().get(queue.name)).keySet();
      require(
          released.equals(expected),
          "Branch %s, committed=%s, gave %s messages %s and not %s",
          number,
          decision.committed(),
          queue.name,
          released,
          expected);
    }
  }
}
