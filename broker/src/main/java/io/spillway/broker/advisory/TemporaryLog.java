package io.spillway.broker.advisory;

import io.spillway.link.TemporaryFeed;
import io.spillway.message.Address;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The creations of the temporary destinations that exist, and the latest deletions, numbered in
 * order. Each {@link TemporaryFeed} is a number in it. Guarded by its monitor, which is the last
 * lock.
 */
final class TemporaryLog {
  /** A client that misses a deletion only keeps a name too many: the broker refuses its sends. */
  private static final int MAX_DELETIONS = 4096;

  private final NavigableMap<Long, Address> creations = new TreeMap<>();
  private final NavigableMap<Long, Address> deletions = new TreeMap<>();
  private final Map<Address, Long> numbers = new HashMap<>();
  private final Set<Feed> waiting = new HashSet<>();
  private long lastNumber;
  private int feeds;

  void created(Address address) {
    synchronized (this) {
      creations.put(++lastNumber, address);
      numbers.put(address, lastNumber);
    }
    wakeFeeds();
  }

  void deleted(Address address) {
    synchronized (this) {
      Long number = numbers.remove(address);
      if (number != null) {
        creations.remove(number);
      }
      if (feeds > 0) {
        deletions.put(++lastNumber, address);
      }
      if (deletions.size() > MAX_DELETIONS) {
        deletions.pollFirstEntry();
      }
    }
    wakeFeeds();
  }

  private void wakeFeeds() {
    List<Feed> woken;
    synchronized (this) {
      woken = List.copyOf(waiting);
      waiting.clear();
    }
    woken.forEach(Feed::wake);
  }

  /** Opens a feed, which tells nothing for as long as its client may see nothing. */
  synchronized TemporaryFeed open(BooleanSupplier maySee, Runnable onChange) {
    feeds++;
    return new Feed(maySee, onChange, lastNumber);
  }

  private final class Feed implements TemporaryFeed {
    private final BooleanSupplier maySee;
    private final Runnable onChange;
    private final long openedAt;
    private long position;
    private boolean closed;

    Feed(BooleanSupplier maySee, Runnable onChange, long openedAt) {
      this.maySee = maySee;
      this.onChange = onChange;
      this.openedAt = openedAt;
    }

    void wake() {
      onChange.run();
    }

    @Override
    public @Nullable Change poll() {
      synchronized (TemporaryLog.this) {
        if (closed) {
          return null;
        }
        var created = creations.higherEntry(position);
        var deleted = deletions.higherEntry(Math.max(position, openedAt));
        boolean isCreation =
            created != null && (deleted == null || created.getKey() < deleted.getKey());
        var next = isCreation ? created : deleted;
        if (next == null || !maySee.getAsBoolean()) {
          waiting.add(this);
          return null;
        }
        position = next.getKey();
        return new Change(next.getValue(), isCreation);
      }
    }

    @Override
    public boolean isYetToTell(Address address) {
      synchronized (TemporaryLog.this) {
        return !closed && maySee.getAsBoolean() && numbers.getOrDefault(address, 0L) > position;
      }
    }

    @Override
    public void close() {
      synchronized (TemporaryLog.this) {
        waiting.remove(this);
        if (!closed && --feeds == 0) {
          deletions.clear();
        }
        closed = true;
      }
    }
  }
}
