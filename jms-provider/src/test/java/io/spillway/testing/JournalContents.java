package io.spillway.testing;

import io.spillway.broker.destination.Definition;
import io.spillway.journal.JournalSurvey;
import io.spillway.platform.Disk;
import io.spillway.store.command.AppendNumberCommand;
import io.spillway.store.command.Command;
import io.spillway.store.command.DefineCommand;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Reads what a broker really wrote, and changes nothing. */
public final class JournalContents {
  /** Every kind of command, and of definition, that a single broker's store can hold. */
  public static final List<Class<?>> ALL_KINDS =
      Stream.of(Command.class, Definition.class)
          .<Class<?>>flatMap(family -> Stream.of(family.getPermittedSubclasses()))
          .filter(kind -> !kind.equals(AppendNumberCommand.class))
          .toList();

  private JournalContents() {}

  /** Returns those of {@link #ALL_KINDS} that the segments in a directory hold. */
  public static Set<Class<?>> kindsIn(Disk disk, Path directory) {
    Set<Class<?>> kinds = new HashSet<>();
    for (Command command : of(disk, directory)) {
      kinds.add(command.getClass());
      if (command instanceof DefineCommand define) {
        kinds.add(Definition.decode(define.definition()).getClass());
      }
    }
    return kinds;
  }

  /** Returns the sound commands of the segments in a directory, in order. */
  public static List<Command> of(Disk disk, Path directory) {
    List<Command> commands = new ArrayList<>();
    JournalSurvey.run(
        disk,
        directory,
        new JournalSurvey.Observer() {
          @Override
          public void record(ByteBuffer payload, boolean endsAppend) {
            commands.add(Command.read(payload));
          }

          @Override
          public void damage(JournalSurvey.Damage damage) {}

          @Override
          public void progress(long segmentsDone, long segments) {}
        });
    return commands;
  }
}
