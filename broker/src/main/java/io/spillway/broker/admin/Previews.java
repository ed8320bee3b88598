package io.spillway.broker.admin;

import io.spillway.admin.Preview;
import io.spillway.admin.Selection;
import io.spillway.broker.destination.Destinations;
import io.spillway.broker.destination.User;
import io.spillway.broker.flow.CountAndBytes;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.QueueScan;
import io.spillway.broker.statistics.QueueStatistics;
import io.spillway.broker.transaction.RetryTarget;
import io.spillway.broker.transaction.SkippedMessages;
import io.spillway.config.Printable;
import io.spillway.config.QueueSettings;
import io.spillway.config.Units;
import io.spillway.config.WhenFull;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Works out what one purge, move or retry would do, and changes nothing. Rights have been checked
 * by now. Used once, by one thread.
 */
final class Previews {
  /** Forged dead letters could name any number of queues that do not exist. */
  private static final int MAX_NEW_QUEUES = 1000;

  private static final int MAX_WARNINGS = 10;

  private final QueueActions actions;
  private final Destinations destinations;
  private final Map<MessageQueue, CountAndBytes> toExisting = new LinkedHashMap<>();
  private final Map<String, CountAndBytes> toNew = new LinkedHashMap<>();
  private final SkippedMessages skipped = new SkippedMessages();
  private final List<String> warnings = new ArrayList<>();
  private long messages;
  private long dropped;

  Previews(QueueActions actions, Destinations destinations) {
    this.actions = actions;
    this.destinations = destinations;
  }

  Preview ofPurge(Selection which) {
    QueueScan scan = actions.scan(which);
    messages = measure(scan, which).count();
    return result(scan, "");
  }

  Preview ofMove(Selection which, String target) {
    QueueScan scan = actions.scan(which);
    CountAndBytes load = measure(scan, which);
    MessageQueue queue = destinations.find(target);
    add(queue == null ? new RetryTarget.Missing(target) : new RetryTarget.Existing(queue), load);
    return result(scan, target);
  }

  Preview ofRetry(Selection which, User user) {
    QueueScan scan = actions.scan(which);
    actions.readAll(
        scan,
        () -> which.limit() - messages,
        letter ->
            add(
                RetryTarget.of(letter, actions.queue(), user, destinations),
                CountAndBytes.ofOne(letter.fullSize())));
    return result(scan, "");
  }

  /** A whole queue is measured by its counters, so that its depth costs no time. */
  private CountAndBytes measure(QueueScan scan, Selection which) {
    if (scan.selectsAll()) {
      QueueStatistics queue = actions.queue().statistics();
      long count = Math.min(queue.depth() - queue.inFlight(), which.limit());
      double averageBytes = (double) queue.bytes() / Math.max(1, queue.depth());
      return new CountAndBytes(count, Math.round(count * averageBytes));
    }
    var count = new AtomicLong();
    var bytes = new AtomicLong();
    actions.readAll(
        scan,
        () -> which.limit() - count.get(),
        message -> {
          count.incrementAndGet();
          bytes.addAndGet(message.fullSize());
        });
    return new CountAndBytes(count.get(), bytes.get());
  }

  private void add(RetryTarget target, CountAndBytes load) {
    if (target instanceof RetryTarget.None none) {
      skipped.add(none.reason());
      return;
    }
    messages += load.count();
    if (target instanceof RetryTarget.Existing existing) {
      toExisting.merge(existing.queue(), load, CountAndBytes::plus);
    } else if (target instanceof RetryTarget.Missing missing
        && (toNew.size() < MAX_NEW_QUEUES || toNew.containsKey(missing.name()))) {
      toNew.merge(missing.name(), load, CountAndBytes::plus);
    }
  }

  private Preview result(QueueScan scan, String target) {
    toExisting.forEach(
        (queue, load) -> {
          QueueStatistics now = queue.statistics();
          var held = new CountAndBytes(now.depth(), now.bytes());
          checkRoom(queue.toString(), queue.settings(), held, load);
        });
    toNew.forEach(
        (name, load) -> {
          String label = "Queue " + Printable.quote(name);
          warnings.add(label + " is new, and will be created.");
          checkRoom(label, destinations.settings().forDestination(name), CountAndBytes.NONE, load);
        });
    List<String> shown = new ArrayList<>(warnings.stream().limit(MAX_WARNINGS).toList());
    if (warnings.size() > MAX_WARNINGS) {
      shown.add(Phrases.count(warnings.size() - MAX_WARNINGS, "more warning") + " did not fit.");
    }
    shown.addAll(skipped.sentences());
    return new Preview(
        messages, skipped.count(), dropped, target, List.copyOf(shown), actions.asOf(scan));
  }

  private void checkRoom(
      String target, QueueSettings limits, CountAndBytes held, CountAndBytes load) {
    if (load.count() == 0) {
      return;
    }
    if (limits.lastValueKey() != null) {
      warnings.add(
          "%s keeps one message for each value of %s, so these may replace its own and each other."
              .formatted(target, Printable.quote(limits.lastValueKey())));
    }
    CountAndBytes total = held.plus(load);
    long overCount = total.count() - limits.maxMessages();
    double averageBytes = (double) total.bytes() / total.count();
    long overBytes =
        (long) Math.ceil(Math.max(0, total.bytes() - limits.maxBytes()) / averageBytes);
    long over = Math.max(overCount, overBytes);
    if (over <= 0) {
      return;
    }
    boolean byCount = overCount >= overBytes;
    String limit =
        byCount
            ? "maxMessages=" + limits.maxMessages()
            : "maxBytes=" + Units.formatSize(limits.maxBytes());
    String about = byCount ? "" : "about ";
    if (limits.whenFull() == WhenFull.DROP_OLDEST) {
      dropped += over;
      warnings.add(
          0,
          "%s will destroy %s%s to make room, the oldest first (%s, whenFull=dropOldest)."
              .formatted(target, about, Phrases.count(over, "message"), limit));
    } else {
      String room = Phrases.count(Math.max(0, load.count() - over), "more message");
      warnings.add(
          "%s has room for %s%s (%s). Unless more comes free, the rest stay where they are."
              .formatted(target, about, room, limit));
    }
  }
}
