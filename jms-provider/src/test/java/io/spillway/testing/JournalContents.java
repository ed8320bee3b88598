package io.spillway.testing;

import io.spillway.journal.JournalSurvey;
import io.spillway.platform.Disk;
import io.spillway.store.command.Command;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Reads what a broker really wrote, and changes nothing. */
public final class JournalContents {
  private JournalContents() {}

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
