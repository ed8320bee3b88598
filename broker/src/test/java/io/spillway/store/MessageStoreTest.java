package io.spillway.store;

import static io.spillway.store.TestStore.QUEUE;
import static io.spillway.store.TestStore.add;
import static io.spillway.store.TestStore.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.store.command.Command;
import io.spillway.store.command.DeleteCommand;
import io.spillway.store.command.ReturnMessageCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MessageStoreTest {
  private TestStore fixture;

  @BeforeEach
  void open(@TempDir Path directory) {
    fixture = new TestStore(directory);
  }

  @AfterEach
  void close() {
    fixture.close();
  }

  private record Change(Command command, Runnable effect) implements MessageStore.Change {
    @Override
    public List<Command> commands() {
      return List.of(command);
    }

    @Override
    public void takeEffect() {
      effect.run();
    }
  }

  @Test
  void effectsRunOnceInLogOrderAndOnlyAfterTheSync() {
    MessageStore store = fixture.store();
    List<String> effects = new ArrayList<>();
    long first = store.submit(new Change(add(10), () -> effects.add("first")));
    long second = store.submit(new Change(add(11), () -> effects.add("second")));

    store.awaitWritten(second);
    assertThat(store.isSynced(first)).isFalse();
    assertThat(effects).isEmpty();

    store.await(second);
    store.await(first);
    assertThat(store.isSynced(second)).isTrue();
    assertThat(effects).containsExactly("first", "second");
  }

  @Test
  void aStepThatPaysForACheckpointCleansUpThousandsOfEntries() {
    for (long sequence = 1; sequence <= 5000; sequence++) {
      fixture.store().submit(List.of(add(sequence)));
    }
    fixture.commit(new DeleteCommand(QUEUE));
    assertThat(fixture.store().entryCount()).isEqualTo(5000);

    fixture.maintainOneStep();

    assertThat(fixture.store().entryCount()).isZero();
  }

  @Test
  void aChangeThatCannotBuildItsCommandsLeavesNoTrace() {
    long end = fixture.store().end();
    var broken =
        new MessageStore.Change() {
          @Override
          public List<Command> commands() {
            throw new IllegalStateException("no commands");
          }

          @Override
          public void takeEffect() {
            throw new AssertionError("took effect");
          }
        };

    assertThatThrownBy(() -> fixture.store().submit(broken)).hasMessage("no commands");

    assertThat(fixture.store().end()).isEqualTo(end);
    fixture.commit(add(10));
    assertThat(fixture.contents()).containsExactly(10L);
  }

  @Test
  void aMessageCanBeReadBeforeItIsSynced() {
    fixture.store().submit(List.of(add(10), add(11)));

    assertThat(fixture.contents()).containsExactly(10L, 11L);
    assertThat(fixture.store().entryCount()).isEqualTo(2);
  }

  @Test
  void aSubmitThatMeetsADamagedIndexIsAppliedOnceByTheRebuild() throws IOException {
    fixture.commit(add(10));
    fixture.shutDown();
    Path pages = fixture.options.indexDirectory().resolve("index.pages");
    byte[] intact = Files.readAllBytes(pages);
    fixture.open();
    Files.write(pages, new byte[intact.length]);

    fixture.commit(new ReturnMessageCommand(QUEUE, key(10), 3, 0));
    fixture.commit(add(11));

    assertThat(fixture.contents()).containsExactly(10L, 11L);
    assertThat(fixture.entry(10).deliveries()).isEqualTo(3);
    assertThat(fixture.store().entryCount()).isEqualTo(2);
  }

  @Test
  void anUnknownQueueIsEmpty() {
    assertThat(fixture.store().entries(99, 0, Long.MAX_VALUE, 10)).isEmpty();
    assertThat(fixture.store().entry(99, key(1))).isEmpty();
    assertThat(fixture.store().transactionRows(99, 0, false, 0, 10)).isEmpty();
  }
}
