package io.spillway.tools;

import io.spillway.message.BodyPointer;
import io.spillway.store.MessageStore;
import io.spillway.store.StoredQueue;
import io.spillway.store.body.BodyDamagedException;
import io.spillway.store.command.Command;
import io.spillway.store.command.RemoveMessageCommand;
import io.spillway.store.index.IndexEntry;
import io.spillway.store.index.MessageKey;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Reads the bodies that a store's messages point to, and works out what was lost. */
final class BodyInspection {
  private static final int MAX_LISTED = 1000;
  private static final int MAX_NAMED_PER_BODY = 10;
  private static final int ENTRIES_PER_READ = 1024;

  private final BodyFolders folders;
  private final Inspection journal;
  private final Progress progress;
  private final Map<UUID, Lost> lost = new LinkedHashMap<>();
  private final List<Path> orphans = new ArrayList<>();
  private long sound;
  private long damaged;
  private long orphanCount;

  private record Lost(BodyDamagedException cause, List<String> affected) {}

  BodyInspection(BodyFolders folders, Inspection journal, Progress progress) {
    this.folders = folders;
    this.journal = journal;
    this.progress = progress;
  }

  /**
   * Goes through the bodies of a store that was made from the surveyed journal, and removes from it
   * the messages whose bodies are lost.
   *
   * @param read reads a whole body
   * @param isSound tells afterwards whether that has worked
   */
  void run(MessageStore store, Consumer<BodyPointer> read, Predicate<BodyPointer> isSound) {
    long total = store.bodyTotals().files();
    store.forEachBody(
        body -> {
          try {
            read.accept(body);
            sound++;
          } catch (BodyDamagedException e) {
            if (++damaged <= MAX_LISTED) {
              lost.put(body.id(), new Lost(e, new ArrayList<>()));
            }
          }
          progress.report(sound + damaged, total);
        });
    findOrphans(id -> store.bodyLength(id).isPresent());
    if (damaged > 0) {
      Predicate<BodyPointer> isLost = body -> lost.containsKey(body.id()) || !isSound.test(body);
      store.queues().forEach(queue -> removeLost(store, queue, isLost));
    }
  }

  void findOrphans(Predicate<UUID> isUsed) {
    folders.forEachFile(
        (id, file) -> {
          if (!isUsed.test(id) && ++orphanCount <= MAX_LISTED) {
            orphans.add(file);
          }
        });
  }

  private void removeLost(MessageStore store, StoredQueue queue, Predicate<BodyPointer> isLost) {
    for (long from = 0; from != MessageKey.NONE; ) {
      List<IndexEntry> entries = store.entries(queue.id(), from, MessageKey.NONE, ENTRIES_PER_READ);
      List<Command> removes = new ArrayList<>();
      for (IndexEntry entry : entries) {
        if (entry.body() != null && isLost.test(entry.body())) {
          Lost listed = lost.get(entry.body().id());
          if (listed != null && listed.affected().size() < MAX_NAMED_PER_BODY) {
            var message = store.read(queue.id(), List.of(entry)).get(0);
            listed.affected().add(journal.describeLoss(message, queue.id()));
          }
          if (!entry.isHeld()) { // What a prepared branch holds is for that branch to settle.
            removes.add(new RemoveMessageCommand(queue.id(), entry.key()));
          }
        }
      }
      if (!removes.isEmpty()) {
        store.submit(removes);
      }
      from = entries.isEmpty() ? MessageKey.NONE : entries.get(entries.size() - 1).key() + 1;
    }
  }

  CheckReport.Bodies report() {
    List<Damage> damage = new ArrayList<>();
    for (Lost each : lost.values()) {
      List<String> affected =
          each.affected().isEmpty()
              ? List.of("A message of a transaction that has not committed is lost.")
              : each.affected();
      BodyDamagedException cause = each.cause();
      damage.add(new Damage(cause.file(), cause.offset(), 0, cause.problem(), affected));
    }
    return new CheckReport.Bodies(sound, damaged, damage, orphanCount, orphans);
  }
}
