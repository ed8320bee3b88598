package io.spillway.store;

import static io.spillway.store.TestStore.QUEUE;
import static io.spillway.store.TestStore.add;
import static io.spillway.store.TestStore.contentsOf;
import static io.spillway.store.TestStore.define;
import static io.spillway.store.TestStore.key;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.platform.Platform;
import io.spillway.store.command.RemoveMessageCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpillFilesTest {
  private static final long STORE_ID = 42;

  @TempDir Path directory;
  private SpillFiles spill;

  @BeforeEach
  void start() {
    spill =
        new SpillFiles(
            Platform.system(),
            new StoreOptions(
                directory, directory.resolve("index"), TestStore.SEGMENT_BYTES, false, 16),
            DiskLimits.NONE);
  }

  @AfterEach
  void stop() {
    spill.close();
  }

  private void restart(long storeId) {
    stop();
    start();
    spill.resume(storeId);
  }

  private void spillTwoMessages() {
    spill.open().submit(List.of(define(QUEUE), add(10), add(11)));
    spill.open().awaitWritten(spill.open().end());
  }

  @Test
  void nothingIsCreatedUntilAMessageSpills() {
    spill.resume(STORE_ID);
    spill.seal(STORE_ID);

    assertThat(spill.ifOpen()).isNull();
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void aCleanShutdownResumesAfterWhatWasConsumed() {
    spillTwoMessages();
    spill.open().submit(List.of(new RemoveMessageCommand(QUEUE, key(10))));
    spill.seal(STORE_ID);
    restart(STORE_ID);

    assertThat(contentsOf(spill.open())).containsExactly(11L);
  }

  @Test
  void aCrashDiscardsTheSpillFilesAndNoOthers() throws IOException {
    Path scratch = Files.createFile(directory.resolve("scratch"));
    spillTwoMessages();
    restart(STORE_ID);

    assertThat(directory.toFile().listFiles()).containsExactly(scratch.toFile());
  }

  @Test
  void aCrashAfterAResumeDeliversNothingTwice() {
    spillTwoMessages();
    spill.seal(STORE_ID);
    restart(STORE_ID);
    restart(STORE_ID);

    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void damagedCursorsCountAsACrash() throws IOException {
    spillTwoMessages();
    spill.seal(STORE_ID);
    byte[] cursors = Files.readAllBytes(directory.resolve("cursors"));
    cursors[30] ^= 1;
    Files.write(directory.resolve("cursors"), cursors);
    restart(STORE_ID);

    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void theFilesOfAnotherJournalAreDiscarded() {
    spillTwoMessages();
    spill.seal(STORE_ID);
    restart(STORE_ID + 1);

    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void emptyQueuesLeaveNoFilesAtShutdown() {
    spill.open().submit(List.of(define(QUEUE), add(10), new RemoveMessageCommand(QUEUE, key(10))));
    spill.seal(STORE_ID);

    assertThat(directory).isEmptyDirectory();
  }
}
