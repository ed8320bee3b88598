package io.spillway.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.broker.destination.Definition;
import io.spillway.journal.Journal;
import io.spillway.journal.JournalCorruptException;
import io.spillway.journal.JournalReader;
import io.spillway.journal.JournalSurvey;
import io.spillway.platform.NewerFormatException;
import io.spillway.platform.Platform;
import io.spillway.store.command.Command;
import io.spillway.store.command.DefineCommand;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;

/** Any bytes are a command, or a journal segment, or are refused as damaged. */
public final class RecordsFuzzer {
  private static final Platform PLATFORM = Platform.system();
  private static final Path DIRECTORY = Scratch.directoryFor("0000000001.log");

  private RecordsFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    if (input.length > 0 && input[0] == 'S') {
      readSegment(input);
    } else {
      readCommand(ByteBuffer.wrap(input));
    }
  }

  private static void readCommand(ByteBuffer bytes) {
    Command command;
    try {
      command = Command.read(bytes.duplicate());
      if (command instanceof DefineCommand define) {
        Definition definition = Definition.decode(define.definition());
        assertThat(Definition.decode(definition.encode())).isEqualTo(definition);
      }
    } catch (IllegalArgumentException refused) {
      return;
    }
    ByteBuffer written = ByteBuffer.allocate(command.size());
    command.writeTo(written);
    assertThat(written.flip()).isEqualTo(bytes);
  }

  /** A journal that opens holds the very records that a survey finds, and no damage. */
  private static void readSegment(byte[] input) throws IOException {
    Files.write(DIRECTORY.resolve("0000000001.log"), input);
    var surveyed = new Counter();
    try {
      JournalSurvey.run(PLATFORM.disk(), DIRECTORY, surveyed);
      try (Journal journal =
          Journal.open(PLATFORM, new Journal.Options(DIRECTORY, 1 << 16, false))) {
        JournalReader reader = journal.readFrom(journal.start());
        assertThat(Stream.generate(reader::next).takeWhile(Objects::nonNull).count())
            .isEqualTo(surveyed.committed);
      }
    } catch (JournalCorruptException e) {
      assertThat(surveyed.damaged).as("a survey finds what stops a start").isTrue();
    } catch (NewerFormatException e) {
      assertThat(ByteBuffer.wrap(input).getInt(8)).isGreaterThan(1);
    }
  }

  private static final class Counter implements JournalSurvey.Observer {
    long records;
    long committed;
    boolean damaged;

    @Override
    public void record(ByteBuffer payload, boolean endsAppend) {
      records++;
      committed = endsAppend ? records : committed;
    }

    @Override
    public void damage(JournalSurvey.Damage damage) {
      damaged = true;
    }

    @Override
    public void progress(long segmentsDone, long segments) {}
  }
}
