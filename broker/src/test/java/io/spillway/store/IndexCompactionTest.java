package io.spillway.store;

import static io.spillway.store.TestStore.QUEUE;
import static io.spillway.store.TestStore.add;
import static io.spillway.store.TestStore.define;
import static io.spillway.store.TestStore.key;
import static io.spillway.store.TestStore.message;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.journal.Journal;
import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import io.spillway.platform.Platform;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.command.Command;
import io.spillway.store.command.DeleteCommand;
import io.spillway.store.command.Target;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test starts from an index of over 16 MB that holds one message. */
class IndexCompactionTest {
  private static final long MESSAGES_EACH = 5000;
  private static final List<Long> OTHER_QUEUES = LongStream.rangeClosed(2, 101).boxed().toList();

  @TempDir Path directory;
  private IndexedLog log;
  private IndexCompactor compactor;
  private Runnable atStartOfCopy = () -> {};
  private long usableBytes = Long.MAX_VALUE;
  private long copiedBytes;

  private void fillAndEmpty(boolean durable) {
    Platform system = Platform.system();
    Disk disk = watching(system.disk());
    var options =
        new StoreOptions(
            directory.resolve("journal"), directory.resolve("index"), 8 << 20, durable, 512);
    Journal journal = Journal.open(system, options.journal());
    LiveIndex index = new Recovery(disk, options, journal).recover();
    log = new IndexedLog(disk, options, journal, index, new SyncedEffects(), null, () -> {});
    compactor = new IndexCompactor(log, journal, options, disk);

    submit(define(QUEUE));
    OTHER_QUEUES.forEach(id -> submit(define(id)));
    List<Target> targets = OTHER_QUEUES.stream().map(id -> new Target(id, 0, 0)).toList();
    for (long sequence = 1; sequence <= MESSAGES_EACH; sequence++) {
      submit(
          new AddMessageCommand(
              key(sequence), AddMessageCommand.NO_TRANSACTION, targets, message(sequence)));
    }
    submit(add(MESSAGES_EACH + 1));
    log.checkpointer().checkpoint();
    OTHER_QUEUES.forEach(id -> submit(new DeleteCommand(id)));
    boolean cleaning = true;
    while (cleaning) {
      cleaning = log.withIndex(live -> live.cleaner().step(false));
    }
    log.checkpointer().checkpoint();
    assertThat(fileBytes()).isGreaterThan(16 << 20);
  }

  @AfterEach
  void close() {
    log.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSendGoesThroughWhileTheIndexIsBeingCopied(boolean durable) {
    fillAndEmpty(durable);
    atStartOfCopy =
        () ->
            CompletableFuture.runAsync(() -> submit(add(MESSAGES_EACH + 2)))
                .orTimeout(30, TimeUnit.SECONDS)
                .join();

    compactor.compactIfSparse(false);
    log.checkpointer().checkpoint();

    assertThat(fileBytes()).isLessThan(2 << 20);
    assertThat(log.entries()).isEqualTo(2);
  }

  @Test
  void aNearlyFullDiskGetsTheCopyThatFits() {
    fillAndEmpty(true);
    usableBytes = 100 << 10;

    compactor.compactIfSparse(true);

    assertThat(fileBytes()).isLessThan(2 << 20);
    assertThat(copiedBytes).isLessThan(usableBytes);
  }

  private void submit(Command command) {
    log.submit(List.of(command), false);
  }

  private long fileBytes() {
    return log.withIndex(live -> live.pages().fileBytes());
  }

  private Disk watching(Disk disk) {
    return (Disk)
        Proxy.newProxyInstance(
            Disk.class.getClassLoader(),
            new Class<?>[] {Disk.class},
            (self, method, given) -> {
              if (method.getName().equals("usableBytes")) {
                return usableBytes;
              }
              Object result = method.invoke(disk, given);
              if (result instanceof DiskFile file
                  && ((Path) given[0]).endsWith("index.compacting")) {
                atStartOfCopy.run();
                return counting(file);
              }
              return result;
            });
  }

  private DiskFile counting(DiskFile file) {
    return (DiskFile)
        Proxy.newProxyInstance(
            DiskFile.class.getClassLoader(),
            new Class<?>[] {DiskFile.class},
            (self, method, given) -> {
              copiedBytes += method.getName().equals("write") ? (int) given[3] : 0;
              return method.invoke(file, given);
            });
  }
}
