package io.spillway.protocol.stomp;

import io.spillway.link.AssignedConsumer.Ids;
import io.spillway.protocol.StateAccount;
import java.util.Collection;
import java.util.Comparator;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongPredicate;

/**
 * Finds a consumer's unacknowledged messages by their {@code message-id}. Two may share one, as a
 * message's copies on a dead-letter queue do. Owned by the client's executor.
 */
final class MessageIds {
  private static final int ENTRY_BYTES = 160;

  private record Entry(String messageId, long id) {
    long heapBytes() {
      return ENTRY_BYTES + 2L * messageId.length();
    }
  }

  private final StateAccount heap;
  private final NavigableMap<Long, Entry> byId = new TreeMap<>();
  private final NavigableSet<Entry> byMessageId =
      new TreeSet<>(Comparator.comparing(Entry::messageId).thenComparingLong(Entry::id));

  MessageIds(StateAccount heap) {
    this.heap = heap;
  }

  /** Notes a message under the broker's id for it, or throws if there is no room. */
  void add(String messageId, long id) {
    var entry = new Entry(messageId, id);
    heap.charge(entry.heapBytes());
    byId.put(id, entry);
    byMessageId.add(entry);
  }

  /** Returns the broker's id for the oldest such message that passes a test; 0 if none does. */
  long find(String messageId, LongPredicate test) {
    for (Entry entry :
        byMessageId.subSet(new Entry(messageId, 0), new Entry(messageId, Long.MAX_VALUE))) {
      if (test.test(entry.id())) {
        return entry.id();
      }
    }
    return 0;
  }

  void remove(Ids ids) {
    Collection<Entry> entries = byId.subMap(ids.first(), true, ids.last(), true).values();
    for (Entry entry : entries) {
      byMessageId.remove(entry);
      heap.release(entry.heapBytes());
    }
    entries.clear();
  }
}
