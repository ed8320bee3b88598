package io.spillway.broker.storage;

import io.spillway.admin.QueueInfo;
import io.spillway.broker.paging.QueueEntry;
import io.spillway.config.BrokerSettings;
import io.spillway.config.BrokerUrl;
import io.spillway.message.Address;
import io.spillway.message.MessageBuilder;
import io.spillway.platform.Platform;
import io.spillway.platform.Scheduler;
import io.spillway.store.index.MessageKey;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Real storage in a temporary folder, with a clock that stands still and no background work. */
public abstract class StorageFixture {
  protected static final long NOW = 1_000_000;

  protected Storage storage;
  protected QueueIdentity identity;
  @TempDir private Path directory;

  /** Opens the storage with settings as in a URL, and describes one queue. */
  protected void openStorage(String options) {
    BrokerSettings settings =
        BrokerUrl.parse("vm://test?journalFileSize=64KB&spillFileSize=64KB&diskFloor=0&" + options)
            .settings()
            .broker("test");
    var platform =
        new Platform(
            Platform.system().disk(),
            () -> Instant.ofEpochMilli(NOW),
            (name, step) -> new IdleWorker());
    storage = new Storage(platform, directory, settings);
    identity =
        new QueueIdentity(
            storage.allocateSequences(1),
            null,
            queue -> ByteBuffer.allocate(2),
            true,
            settings.forDestination("q"),
            QueueDescription.of(QueueInfo.Kind.QUEUE, "q"));
  }

  @AfterEach
  void closeStorage() {
    storage.close();
  }

  /** Returns a new non-persistent message, which follows all earlier ones of its priority. */
  protected QueueEntry entry(int priority, Map<String, ?> properties) {
    return new QueueEntry(
        MessageKey.of(priority, storage.allocateSequences(1)),
        new MessageBuilder(Address.queue("q"))
            .persistent(false)
            .priority(priority)
            .properties(properties)
            .build(),
        0,
        StorageTier.MEMORY);
  }

  protected List<QueueEntry> entries(int count) {
    return Stream.generate(() -> entry(4, Map.of())).limit(count).toList();
  }

  protected static List<Long> keys(List<QueueEntry> entries) {
    return entries.stream().map(QueueEntry::key).toList();
  }

  private static final class IdleWorker implements Scheduler.Worker {
    @Override
    public void wakeWithin(long millis) {}

    @Override
    public void close() {}
  }
}
