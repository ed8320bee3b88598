package io.spillway.tools;

import io.spillway.broker.destination.Definition;
import io.spillway.config.Printable;
import io.spillway.journal.JournalSurvey;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MalformedMessageException;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.command.Command;
import io.spillway.store.command.CommitCommand;
import io.spillway.store.command.CopyMessageCommand;
import io.spillway.store.command.DefineCommand;
import io.spillway.store.command.DeleteCommand;
import io.spillway.store.command.RemoveMessageCommand;
import io.spillway.store.command.Target;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * Follows a survey of a journal, passes on its sound commands, and works out what the damage cost.
 */
final class Inspection implements JournalSurvey.Observer {
  private static final int MAX_LISTED = 1000;
  private static final int MAX_TRACKED_MESSAGES = 100_000;

  private final Consumer<List<Command>> sink;
  private final Progress progress;
  private final Map<Long, String> names = new HashMap<>();
  private final Set<Long> undefined = new TreeSet<>();
  private final List<Found> found = new ArrayList<>();
  private final Map<Place, Lost> lost = new LinkedHashMap<>();
  private List<Command> append = new ArrayList<>();
  private long records;
  private long damageCount;

  private record Place(long queueId, long key) {}

  private record Found(JournalSurvey.Damage where, List<String> affected) {}

  /** A damaged message that no later command has removed or restated. */
  private record Lost(Found in, String id) {}

  Inspection(Consumer<List<Command>> sink, Progress progress) {
    this.sink = sink;
    this.progress = progress;
  }

  /** Returns the name under which a queue is salvaged if its definition was lost. */
  static String nameOfUndefined(long queueId) {
    return "salvaged." + queueId;
  }

  /** Returns the ids that have messages and no definition. In a sound log they were deleted. */
  Set<Long> undefinedQueues() {
    return damageCount == 0 ? Set.of() : undefined;
  }

  @Override
  public void record(ByteBuffer payload, boolean endsAppend) {
    records++;
    append.add(Command.read(payload));
    if (endsAppend) {
      passOn();
    }
  }

  private void passOn() {
    if (!append.isEmpty()) {
      append.forEach(this::follow);
      sink.accept(append);
      append = new ArrayList<>();
    }
  }

  private void follow(Command command) {
    if (command instanceof AddMessageCommand add) {
      follow(add);
    } else if (command instanceof CopyMessageCommand copy) {
      follow(copy.restated());
    } else if (command instanceof RemoveMessageCommand remove) {
      lost.remove(new Place(remove.queueId(), remove.key()));
    } else if (command instanceof DefineCommand define) {
      names.put(define.id(), describe(Definition.decode(define.definition())));
      undefined.remove(define.id());
    } else if (command instanceof DeleteCommand delete) {
      names.remove(delete.id());
      undefined.remove(delete.id());
      lost.keySet().removeIf(place -> place.queueId() == delete.id());
    }
  }

  private void follow(AddMessageCommand add) {
    for (Target target : add.targets()) {
      lost.remove(new Place(target.queueId(), add.key()));
      if (!names.containsKey(target.queueId())) {
        undefined.add(target.queueId());
      }
    }
  }

  @Override
  public void damage(JournalSurvey.Damage damage) {
    passOn(); // The sound part of a transaction is saved too.
    if (++damageCount > MAX_LISTED) {
      return;
    }
    var entry =
        new Found(
            new JournalSurvey.Damage(
                damage.file(), damage.offset(), damage.length(), damage.what(), List.of()),
            new ArrayList<>());
    found.add(entry);
    boolean understood = !damage.remains().isEmpty();
    for (ByteBuffer remains : damage.remains()) {
      understood &= guess(remains, entry);
    }
    if (!understood) {
      entry
          .affected()
          .add("Any messages here are lost, and any that were acknowledged here come back.");
    }
  }

  /** Notes what a damaged record seems to have been, and tells whether it could be read at all. */
  private boolean guess(ByteBuffer remains, Found entry) {
    Command command;
    try {
      command = Command.read(remains);
    } catch (IllegalArgumentException e) {
      return false;
    }
    command = command instanceof CopyMessageCommand copy ? copy.restated() : command;
    if (command instanceof AddMessageCommand add) {
      var message = new Lost(entry, idOf(add.message()));
      add.targets().forEach(target -> lost.put(new Place(target.queueId(), add.key()), message));
      return lost.size() < MAX_TRACKED_MESSAGES;
    }
    String sentence = consequenceOfLosing(command);
    if (!entry.affected().contains(sentence)) {
      entry.affected().add(sentence);
    }
    return true;
  }

  private String consequenceOfLosing(Command command) {
    if (command instanceof RemoveMessageCommand remove) {
      return "An acknowledged message of " + nameOf(remove.queueId()) + " comes back.";
    }
    if (command instanceof DefineCommand) {
      return "The name of a queue, subscription or prepared XA branch is lost.";
    }
    if (command instanceof CommitCommand) {
      return "A large or XA transaction that had committed is undone.";
    }
    return "A delivery count, a deletion or part of a transaction's state is lost.";
  }

  private static String idOf(EncodedMessage message) {
    try {
      String id = EncodedMessage.parse(message.bytes()).messageId();
      return id == null ? "A message" : "Message " + Printable.quote(id);
    } catch (MalformedMessageException e) {
      return "A message";
    }
  }

  @Override
  public void progress(long segmentsDone, long segments) {
    progress.report(segmentsDone, segments);
  }

  CheckReport report() {
    lost.forEach(
        (place, message) ->
            message
                .in()
                .affected()
                .add(message.id() + " of " + nameOf(place.queueId()) + " is lost."));
    List<Damage> damage = new ArrayList<>();
    for (Found each : found) {
      List<String> affected =
          each.affected().isEmpty() ? List.of("Nothing here was still needed.") : each.affected();
      damage.add(
          new Damage(
              each.where().file(),
              each.where().offset(),
              each.where().length(),
              each.where().what(),
              affected));
    }
    return new CheckReport(records, damageCount, damage);
  }

  private String nameOf(long queueId) {
    return names.getOrDefault(queueId, "queue " + Printable.quote(nameOfUndefined(queueId)));
  }

  private static String describe(Definition definition) {
    if (definition instanceof Definition.Queue queue) {
      return "queue " + Printable.quote(queue.name());
    }
    if (definition instanceof Definition.Subscription subscription) {
      return "subscription " + Printable.quote(String.valueOf(subscription.name()));
    }
    return "the broker's own records";
  }
}
