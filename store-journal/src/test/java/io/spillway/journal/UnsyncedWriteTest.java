package io.spillway.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import io.spillway.platform.Platform;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UnsyncedWriteTest {
  private static final List<Bytes> SMALL = List.of(new Bytes(new byte[17]));

  @TempDir Path directory;
  private volatile Runnable beforeSync = () -> {};

  @Test
  void aWriteDoesNotWaitForAnotherThreadsSync() throws Exception {
    var syncing = new CompletableFuture<Void>();
    var mayFinish = new CompletableFuture<Void>();
    try (Journal journal = open()) {
      beforeSync =
          () -> {
            syncing.complete(null);
            mayFinish.orTimeout(30, TimeUnit.SECONDS).join();
          };
      journal.append(SMALL);
      long first = journal.end();
      var syncer = new Thread(() -> journal.sync(first));
      syncer.start();
      syncing.get(30, TimeUnit.SECONDS);

      journal.append(SMALL);
      journal.writeUpTo(journal.end());

      assertThat(mayFinish).isNotDone();
      assertThat(directory.resolve("0000000001.log")).hasSize(Position.offset(journal.end()));
      mayFinish.complete(null);
      syncer.join();
      assertThat(journal.synced()).as("what came during the sync is not covered").isEqualTo(first);
    }
  }

  @Test
  void aRunOfWritesSharesOneBatchHeaderAndOutlivesTheProcess() {
    long end;
    try (Journal journal = open()) {
      long start = journal.end();
      for (int i = 0; i < 100; i++) {
        journal.append(SMALL);
        journal.writeUpTo(journal.end());
      }
      end = journal.end();
      assertThat(end - start).isEqualTo(Frames.BATCH_HEADER_BYTES + 100 * Frames.sizeOf(17));
    }

    try (Journal journal = open()) {
      assertThat(journal.end()).isEqualTo(end);
    }
  }

  private Journal open() {
    Platform system = Platform.system();
    var disk =
        (Disk)
            Proxy.newProxyInstance(
                Disk.class.getClassLoader(),
                new Class<?>[] {Disk.class},
                (proxy, method, arguments) -> {
                  Object result = method.invoke(system.disk(), arguments);
                  return result instanceof DiskFile file ? watched(file) : result;
                });
    return Journal.open(
        new Platform(disk, system.clock(), system.scheduler()),
        new Journal.Options(directory, 1 << 20, true));
  }

  private Object watched(DiskFile file) {
    return Proxy.newProxyInstance(
        DiskFile.class.getClassLoader(),
        new Class<?>[] {DiskFile.class},
        (proxy, method, arguments) -> {
          if (method.getName().equals("sync")) {
            beforeSync.run();
          }
          return method.invoke(file, arguments);
        });
  }
}
