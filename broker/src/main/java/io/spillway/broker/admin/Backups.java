package io.spillway.broker.admin;

import io.spillway.admin.Backup;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.QueueRegistry;
import io.spillway.broker.storage.IoManager;
import io.spillway.broker.storage.Storage;
import io.spillway.config.BrokerSettings;
import io.spillway.config.Printable;
import io.spillway.platform.Platform;
import io.spillway.store.MessageStore;
import io.spillway.store.NewStore;
import io.spillway.store.StoredQueue;
import io.spillway.store.body.BodyDamagedException;
import io.spillway.store.body.BodySource;
import io.spillway.store.body.BodyStore;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Copies a running broker's store. Safe for several threads. */
final class Backups {
  /** No manager deletes a body during a backup, so it must not wait for a volume for ever. */
  private static final Duration BACKUP_READ_TIMEOUT = Duration.ofSeconds(30);

  private final Platform platform;
  private final Storage storage;
  private final BrokerSettings settings;
  private final QueueRegistry registry;
  private final AtomicBoolean backingUp = new AtomicBoolean();

  Backups(Platform platform, Storage storage, BrokerSettings settings, QueueRegistry registry) {
    this.platform = platform;
    this.storage = storage;
    this.settings = settings;
    this.registry = registry;
  }

  Backup make(String directory) {
    if (!settings.persistent()) {
      throw Refusal.conflict("This broker keeps nothing to back up (persistent=false).");
    }
    // Each would see the same free space, and together they could go below the floor.
    if (!backingUp.compareAndSet(false, true)) {
      throw Refusal.conflict("Another backup is under way. Wait for it to end.");
    }
    try (NewStore copy = begin(directory)) {
      Path journal = copy.journalDirectory();
      var backup = new Backup(countUnjournalled());
      copyTo(copy, (done, total) -> checkRoomIn(journal));
      return backup;
    } finally {
      backingUp.set(false);
    }
  }

  /**
   * Copies the journal as it is now, and then the bodies that it points to, while work goes on. A
   * damaged body must not cost the other messages their backup, so it is reported only once the
   * copy is complete.
   */
  void copyTo(NewStore copy, BiConsumer<Long, Long> progress) {
    var leftOut = new AtomicLong();
    var firstDamage = new AtomicReference<@Nullable String>();
    BodyStore.Hold everyFile = storage.bodies().pauseDeletion();
    try (everyFile) {
      storage.journal().copyJournalTo(copy.journalDirectory(), progress);
      MessageStore copied = copy.indexed();
      long total = copied.bodyTotals().bytes();
      var done = new AtomicLong();
      var files = new BodyReads(storage, BACKUP_READ_TIMEOUT);
      BodySource counted =
          (body, position, length) -> {
            progress.accept(done.addAndGet(length), total);
            return files.read(body, position, length);
          };
      copied.forEachBody(
          body -> {
            try {
              copy.copyBody(body, counted);
            } catch (BodyDamagedException e) {
              leftOut.incrementAndGet();
              firstDamage.compareAndSet(null, e.getMessage());
            }
          });
    }
    copy.complete();
    if (leftOut.get() > 0) {
      throw Refusal.conflict(
          "The backup has been made and can be restored, but it lacks damaged bodies: %s in all. %s Put that file back from an earlier backup, or purge its message."
              .formatted(leftOut.get(), firstDamage.get()));
    }
  }

  /** Counts the messages that are only in memory or in spill files, which no backup copies. */
  private long countUnjournalled() {
    long count = 0;
    for (MessageQueue queue : registry.all()) {
      count += queue.description() == null ? 0 : queue.countOnlyInMemory();
    }
    for (IoManager manager : storage.managers().all()) {
      for (StoredQueue spilled : manager.spillStore().map(MessageStore::queues).orElse(List.of())) {
        MessageQueue queue = registry.find(spilled.id());
        count += queue == null || queue.description() == null ? 0 : spilled.count();
      }
    }
    return count;
  }

  /** It may be the broker's own volume, where a backup must not be what stops the sends. */
  private void checkRoomIn(Path directory) {
    if (platform.disk().usableBytes(directory) - settings.journalFileSize()
        < settings.diskFloor()) {
      throw Refusal.conflict(
          "The backup was given up, since it would take its disk below diskFloor.");
    }
  }

  private NewStore begin(String directory) {
    try {
      Path target = Path.of(directory).normalize();
      if (!target.isAbsolute()
          || settings.ioManagers().stream()
              .anyMatch(it -> target.startsWith(it.directory().normalize()))) {
        throw Refusal.badRequest(
            "A backup needs an absolute path on the broker's host, outside its data directory and those of its I/O managers, and not %s."
                .formatted(Printable.quote(directory)));
      }
      return new NewStore(platform, target);
    } catch (IllegalArgumentException | UncheckedIOException e) {
      String reason = Printable.escape(String.valueOf(e.getMessage()));
      throw Refusal.badRequest(
          "No backup can be made in " + Printable.quote(directory) + ". " + reason);
    }
  }
}
