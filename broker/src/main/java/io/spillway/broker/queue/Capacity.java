package io.spillway.broker.queue;

import io.spillway.config.QueueSettings;
import io.spillway.config.Units;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** How full one queue is, with what has been reserved there and who is waiting for room. */
final class Capacity {
  private final QueueSettings settings;
  private Map<QuotaTicket, Load> line =
      Map.of(); // Few queues ever have one, and idle ones stay small.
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
    for (Map.Entry<QuotaTicket, Load> waiting : line.entrySet()) {
      if (waiting.getKey().number() < ticket.number()) {
        total = total.plus(waiting.getValue());
      }
    }
    // A commit that takes out as much as it puts in is never held up.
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
    line = line.isEmpty() ? new HashMap<>() : line;
    line.put(ticket, need);
  }

  void leaveLine(QuotaTicket ticket) {
    if (line.containsKey(ticket)) {
      line.remove(ticket);
      line = line.isEmpty() ? Map.of() : line;
    }
    wakeLine();
  }

  private void wakeLine() {
    if (!line.isEmpty()) {
      for (QuotaTicket ticket : line.keySet()) {
        // A waiter that releases its own reservations must not wake itself.
        if (!ticket.waiter().equals(Thread.currentThread())) {
          LockSupport.unpark(ticket.waiter());
        }
      }
    }
  }
}
