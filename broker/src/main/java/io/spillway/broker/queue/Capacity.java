package io.spillway.broker.queue;

import io.spillway.config.QueueSettings;
import io.spillway.config.Units;
import io.spillway.config.WhenFull;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** How full one queue is, with what has been reserved there and who is waiting for room. */
final class Capacity {
  private final QueueSettings settings;
  private NavigableMap<QuotaTicket, Load> line = Collections.emptyNavigableMap();
  private Load reserved = Load.NONE;
  private long count;
  private long bytes;

  Capacity(QueueSettings settings) {
    this.settings = settings;
  }

  long count() {
    return count;
  }

  long bytes() {
    return bytes;
  }

  void add(long messages, long size) {
    count += messages;
    bytes += size;
  }

  void remove(long messages, long size) {
    add(-messages, -size);
    wakeLine();
  }

  /** Returns the limit that this much more would exceed, as it is set; null if it fits. */
  @Nullable String obstacle(QuotaTicket ticket, Load need) {
    Load total = need.plus(reserved).plus(new Load(count, bytes));
    for (Load ahead : line.headMap(ticket).values()) {
      if (limitInTheWay(need, total) != null) {
        break;
      }
      total = total.plus(ahead);
    }
    return limitInTheWay(need, total);
  }

  /** A commit that takes out as much as it puts in is never held up. */
  private @Nullable String limitInTheWay(Load need, Load total) {
    return exceededBy(
        settings,
        new Load(need.count() > 0 ? total.count() : 0, need.bytes() > 0 ? total.bytes() : 0));
  }

  boolean isOverLimit() {
    return count > settings.maxMessages() || bytes > settings.maxBytes();
  }

  static @Nullable String exceededBy(QueueSettings settings, Load load) {
    if (load.count() > settings.maxMessages()) {
      return "maxMessages=" + settings.maxMessages();
    }
    return load.bytes() > settings.maxBytes()
        ? "maxBytes=" + Units.formatSize(settings.maxBytes())
        : null;
  }

  /** Returns the limit that keeps a sender waiting, or would refuse a typical message. */
  @Nullable String limitReached() {
    Load total = reserved.plus(new Load(count, bytes));
    for (Load waiting : line.values()) {
      total = total.plus(waiting);
    }
    return exceededBy(
        settings, line.isEmpty() ? total.plus(new Load(1, bytes / Math.max(1, count))) : total);
  }

  long reservedCount() {
    return reserved.count();
  }

  int sendersWaiting() {
    return line.size();
  }

  void reserve(Load load) {
    reserved = reserved.plus(load);
  }

  void release(Load load) {
    reserved = reserved.minus(load);
    wakeLine();
  }

  void joinLine(QuotaTicket ticket, Load need) {
    line = line.isEmpty() ? new TreeMap<>() : line;
    line.put(ticket, need);
  }

  void leaveLine(QuotaTicket ticket) {
    if (line.containsKey(ticket)) {
      line.remove(ticket);
      line = line.isEmpty() ? Collections.emptyNavigableMap() : line;
    }
    wakeLine();
  }

  /** Wakes the senders at the front of the line, as far as there is room for them. */
  private void wakeLine() {
    if (line.isEmpty()) {
      return;
    }
    Load total = reserved.plus(new Load(count, bytes));
    for (Map.Entry<QuotaTicket, Load> waiting : line.entrySet()) {
      total = total.plus(waiting.getValue());
      // A queue that drops its oldest messages may make room at the sender's next attempt.
      if (limitInTheWay(waiting.getValue(), total) != null
          && settings.whenFull() != WhenFull.DROP_OLDEST) {
        return;
      }
      waiting.getKey().wakeUp().run();
    }
  }
}
