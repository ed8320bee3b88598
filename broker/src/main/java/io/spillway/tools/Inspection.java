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
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Receives a journal survey, passes on the intact commands, and works out what was lost. */
final class Inspection implements JournalSurvey.Observer {
  private static final int MAX_LISTED = 1000;
  private static final int MAX_TRACKED_MESSAGES = 100_000;

  private final Consumer<List<Command>> sink;
  private final Progress progress;
  private final Map<Long, String> names = new HashMap<>();
  private final Set<Long> undefined = new TreeSet<>();
  private final List<Found> found = new ArrayList<>();
  private final Map<Place, Lost> lost = new LinkedHashMap<>();
  private List<Command> pendingCommands = new ArrayList<>();
  private long records;
  private long damageCount;
  private boolean metBodies;

  private record Place(long queueId, long key) {}

  /** A damaged stretch, with a sentence for each consequence that has been found so far. */
  private record Found(Path file, long offset, long length, String what, List<String> affected) {}

  /** A damaged message that no later command has removed or copied. */
  private record Lost(List<String> affected, String id) {}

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
    pendingCommands.add(Command.read(payload));
    if (endsAppend) {
      endAppend();
    }
  }

  private void endAppend() {
    if (!pendingCommands.isEmpty()) {
      pendingCommands.forEach(this::track);
      sink.accept(pendingCommands);
      pendingCommands = new ArrayList<>();
    }
  }

  private void track(Command command) {
    if (command instanceof AddMessageCommand add) {
      track(add);
    } else if (command instanceof CopyMessageCommand copy) {
      track(copy.original());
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

  private void track(AddMessageCommand add) {
    metBodies |= add.message().hasBodyPointer();
    for (Target target : add.targets()) {
      lost.remove(new Place(target.queueId(), add.key()));
      if (!names.containsKey(target.queueId())) {
        undefined.add(target.queueId());
      }
    }
  }

  @Override
  public void damage(JournalSurvey.Damage damage) {
    endAppend(); // The sound part of a transaction is saved too.
    if (++damageCount > MAX_LISTED) {
      return;
    }
    List<String> affected = new ArrayList<>();
    found.add(new Found(damage.file(), damage.offset(), damage.length(), damage.what(), affected));
    boolean understood = !damage.remains().isEmpty();
    for (ByteBuffer remains : damage.remains()) {
      understood &= guess(remains, affected);
    }
    if (!understood) {
      affected.add("Any messages here are lost, and any that were acknowledged here come back.");
    }
  }

  /** Notes what a damaged record seems to have been, and tells whether it could be read at all. */
  private boolean guess(ByteBuffer remains, List<String> affected) {
    Command command;
    try {
      command = Command.read(remains);
    } catch (IllegalArgumentException e) {
      return false;
    }
    command = command instanceof CopyMessageCommand copy ? copy.original() : command;
    if (command instanceof AddMessageCommand add) {
      var message = new Lost(affected, idOf(add.message()));
      add.targets().forEach(target -> lost.put(new Place(target.queueId(), add.key()), message));
      return lost.size() < MAX_TRACKED_MESSAGES;
    }
    String sentence = consequenceOfLosing(command);
    if (!affected.contains(sentence)) {
      affected.add(sentence);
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

  /** Tells whether any record, live or not, points to a body file. */
  boolean hasMetBodies() {
    return metBodies;
  }

  String describeLoss(EncodedMessage message, long queueId) {
    return idOf(message) + " of " + nameOf(queueId) + " is lost.";
  }

  CheckReport report(CheckReport.Bodies bodies) {
    lost.forEach(
        (place, message) ->
            message.affected().add(message.id() + " of " + nameOf(place.queueId()) + " is lost."));
    List<Damage> damage = new ArrayList<>();
    for (Found each : found) {
      List<String> affected =
          each.affected().isEmpty() ? List.of("Nothing here was still needed.") : each.affected();
      damage.add(new Damage(each.file(), each.offset(), each.length(), each.what(), affected));
    }
    return new CheckReport(records, damageCount, damage, bodies);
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
    return definition instanceof Definition.Jobs
        ? "the scheduled jobs"
        : "the broker's own records";
  }
}
