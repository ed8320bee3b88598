package io.spillway.tools;

import io.spillway.broker.destination.Definition;
import io.spillway.broker.destination.RetainedTopics;
import io.spillway.message.BodyPointer;
import io.spillway.message.EncodedMessage;
import io.spillway.store.MessageStore;
import io.spillway.store.StoredQueue;
import io.spillway.store.body.BodyDamagedException;
import io.spillway.store.body.BodySource;
import io.spillway.store.index.IndexEntry;
import io.spillway.store.index.MessageKey;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Writes a store's queues, durable subscriptions and persistent messages as lines of text. */
final class Exporter {
  private static final int ENTRIES_PER_READ = 1024;
  private static final int BYTES_PER_READ = 1 << 20;

  private final MessageStore store;
  private final BodySource bodies;
  private final Writer out;
  private final Progress progress;
  private long written;
  private long total;

  Exporter(MessageStore store, BodySource bodies, Writer out, Progress progress) {
    this.store = store;
    this.bodies = bodies;
    this.out = out;
    this.progress = progress;
  }

  /** Returns how many messages it wrote, not counting the markers that remember duplicate ids. */
  long run() throws IOException {
    Map<StoredQueue, ExportLine> queues = new TreeMap<>(Comparator.comparingLong(StoredQueue::id));
    for (StoredQueue queue : store.queues()) {
      Definition definition = Definition.decode(queue.definition());
      if (definition instanceof Definition.LastValues && queue.count() > 0) {
        throw new StoreToolException(
            "A last-value queue was stopped while it still held replaced messages, and an export would bring them back. Start the broker, and let it read that queue first.");
      }
      ExportLine heading = headingOf(definition);
      // An earlier release can import an export that has no line for jobs.
      if (heading != null && (queue.count() > 0 || !heading.type().equals(ExportLine.JOBS))) {
        queues.put(queue, heading);
        total += queue.count();
      }
    }
    String version =
        store.bodyTotals().files() > 0 ? ExportLine.VERSION : ExportLine.VERSION_WITHOUT_BODIES;
    ExportLine.of(ExportLine.HEADER).with("version", version).writeTo(out);
    long markers = 0;
    for (Map.Entry<StoredQueue, ExportLine> queue : queues.entrySet()) {
      queue.getValue().writeTo(out);
      long before = written;
      writeMessages(queue.getKey());
      markers += queue.getValue().type().equals(ExportLine.DUPLICATE_IDS) ? written - before : 0;
    }
    ExportLine.of("end").with("queues", queues.size()).with("messages", written).writeTo(out);
    out.flush();
    return written - markers;
  }

  /** Returns null for a definition that would not survive a restart. */
  private static @Nullable ExportLine headingOf(Definition definition) {
    if (definition instanceof Definition.Queue queue) {
      return ExportLine.of("queue")
          .with("name", queue.name())
          .withFlagIfSet("paused", queue.paused());
    }
    if (definition instanceof Definition.Subscription subscription
        && !subscription.topic().isTemporary()) {
      return ExportLine.of("subscription")
          .with("name", subscription.name())
          .with("clientId", subscription.clientId())
          .with("topic", subscription.topic().name())
          .with("selector", subscription.selector())
          .with("shared", subscription.shared())
          .with("noLocal", subscription.noLocal())
          .with("owner", subscription.owner())
          .withFlagIfSet("paused", subscription.paused());
    }
    if (definition instanceof Definition.Branch branch) {
      throw new StoreToolException(
          "XA branch %s is in doubt, and an export cannot hold it. Let its transaction manager complete it first."
              .formatted(branch.xid()));
    }
    if (definition instanceof Definition.Jobs) {
      return ExportLine.of(ExportLine.JOBS);
    }
    return definition instanceof Definition.DuplicateIds
        ? ExportLine.of(ExportLine.DUPLICATE_IDS)
        : null;
  }

  private void writeMessages(StoredQueue queue) throws IOException {
    // An import takes the order of the lines for the order of arrival, by which a topic drops them.
    boolean byArrival = RetainedTopics.isRetained(Definition.decode(queue.definition()));
    for (List<IndexEntry> entries = next(queue, 0, byArrival);
        !entries.isEmpty();
        entries = next(queue, entries.get(entries.size() - 1).key() + 1, byArrival)) {
      List<EncodedMessage> messages = store.read(queue.id(), entries);
      for (int i = 0; i < entries.size(); i++) {
        IndexEntry entry = entries.get(i);
        ExportLine.of("message")
            .with("deliveries", entry.deliveries())
            .with("inDoubt", MessageKey.sequence(entry.key()) <= queue.horizon())
            .with("notBefore", entry.notBefore())
            .withRaw("data", Base64.getEncoder().encodeToString(messages.get(i).bytes()))
            .writeTo(out);
        if (entry.body() != null) {
          writeBody(entry.body());
        }
      }
      written += entries.size();
      progress.report(written, total);
    }
  }

  private void writeBody(BodyPointer body) {
    try {
      bodies.forEachPiece(body, this::writePiece);
    } catch (BodyDamagedException e) {
      throw new StoreToolException(
          e.getMessage()
              + " Put that file back from a backup, or run 'salvage' to make a store without its message, and export that store.",
          e);
    }
  }

  private void writePiece(byte[] piece) {
    try {
      ExportLine.of(ExportLine.BODY)
          .withRaw("data", Base64.getEncoder().encodeToString(piece))
          .writeTo(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  private List<IndexEntry> next(StoredQueue queue, long fromKey, boolean byArrival) {
    List<IndexEntry> entries =
        byArrival
            ? oldestFrom(queue, MessageKey.sequence(fromKey))
            : store.entries(queue.id(), fromKey, MessageKey.NONE, ENTRIES_PER_READ);
    int count = 0;
    for (long bytes = 0; count < entries.size() && bytes < BYTES_PER_READ; count++) {
      bytes += entries.get(count).size();
    }
    return entries.subList(0, count);
  }

  /** Returns some entries from a sequence on, oldest first whatever their priorities. */
  private List<IndexEntry> oldestFrom(StoredQueue queue, long sequence) {
    List<IndexEntry> entries = new ArrayList<>();
    for (int bucket = 0; bucket < MessageKey.BUCKETS; bucket++) {
      long from = MessageKey.inBucket(bucket, sequence);
      entries.addAll(
          store.entries(queue.id(), from, MessageKey.endOfBucket(bucket), ENTRIES_PER_READ));
    }
    entries.sort(Comparator.comparingLong(entry -> MessageKey.sequence(entry.key())));
    return entries.subList(0, Math.min(entries.size(), ENTRIES_PER_READ));
  }
}
