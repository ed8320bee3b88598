package io.spillway.remote;

import io.spillway.link.Delivery;
import io.spillway.message.CompactId;
import io.spillway.message.EncodedMessage;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.zip.CRC32C;

/**
 * A failover connection's latest automatic acknowledgements. Nobody waits for their answers, so a
 * lost link brings some of their messages back, and those are then kept from the application.
 * Guarded by its monitor.
 */
final class RecentAcknowledgements {
  private static final int MAX_REMEMBERED = 32_768;
  private static final int MIN_REMEMBERED = 1024;
  private static final int LONGS_PER_NAME = 3;

  /** A name's place in the ring, and in the set after a loss. */
  private static final int BYTES_PER_NAME = 104;

  /** The names that all connections may remember beyond their minimum: a sixteenth of the heap. */
  private static final Semaphore SHARED =
      new Semaphore(
          (int) Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 16 / BYTES_PER_NAME));

  /** The open connections that have lost a link. A message may come back to any consumer. */
  private static final Set<RecentAcknowledgements> AFTER_A_LOSS = ConcurrentHashMap.newKeySet();

  /** The fingerprint guards against a key that has been given out again after a crash. */
  private record Name(long queueId, long key, long fingerprint) {
    Name(Delivery delivery) {
      this(delivery.queueId(), delivery.key(), fingerprintOf(delivery.message()));
    }
  }

  /** A ring of names, which grows as it first fills. */
  private long[] latest = {};

  private int next;
  private int used;
  private int permits;
  private Set<Name> inDoubt = new HashSet<>();
  private String storeId = "";
  private boolean closed;

  private static long fingerprintOf(EncodedMessage message) {
    CompactId id = message.compactId();
    if (id != null) {
      return id.origin() + id.sequence();
    }
    var checksum = new CRC32C();
    checksum.update(message.bytes());
    return checksum.getValue();
  }

  /** Notes an acknowledgement that is about to go out on a line. */
  synchronized void add(Delivery delivery, ClientTransport line) {
    int at = next < latest.length || grow() ? next : 0;
    next = at + LONGS_PER_NAME;
    used = Math.max(used, next);
    latest[at] = delivery.queueId();
    latest[at + 1] = delivery.key();
    latest[at + 2] = fingerprintOf(delivery.message());
    if (line.hasEnded()) {
      doubt(delivery);
    }
  }

  /** Doubles the ring, if it may. */
  private boolean grow() {
    int names = latest.length / LONGS_PER_NAME;
    if (names >= MIN_REMEMBERED) {
      if (closed || names == MAX_REMEMBERED || !SHARED.tryAcquire(names)) {
        return false;
      }
      permits += names;
    }
    latest = Arrays.copyOf(latest, Math.max(LONGS_PER_NAME, 2 * latest.length));
    return true;
  }

  /** Notes the acknowledgement of a delivery whose link has been lost. */
  synchronized void doubt(Delivery delivery) {
    inDoubt.add(new Name(delivery));
  }

  /** Puts in doubt all that it remembers. */
  synchronized void onLoss() {
    inDoubt = new HashSet<>();
    for (int at = 0; at < used; at += LONGS_PER_NAME) {
      inDoubt.add(new Name(latest[at], latest[at + 1], latest[at + 2]));
    }
    if (!closed) {
      AFTER_A_LOSS.add(this);
    }
  }

  /** Called for each link, before any consumer is opened on it. */
  synchronized void onLink(Welcome welcome) {
    if (storeId.equals(welcome.storeId())) {
      onLoss(); // A link that was lost while it was being set up may have delivered too.
    } else {
      storeId = welcome.storeId();
      next = 0;
      used = 0;
      inDoubt = new HashSet<>();
    }
  }

  synchronized void close() {
    closed = true;
    SHARED.release(permits);
    permits = 0;
    AFTER_A_LOSS.remove(this);
  }

  /** Tells whether any connection of this JVM acknowledged a message before it lost its link. */
  static boolean wasAcknowledged(Delivery delivery, Welcome from) {
    if (!delivery.redelivered() || AFTER_A_LOSS.isEmpty()) {
      return false;
    }
    var name = new Name(delivery);
    return AFTER_A_LOSS.stream().anyMatch(each -> each.remove(name, from.storeId()));
  }

  private synchronized boolean remove(Name name, String ofStore) {
    return storeId.equals(ofStore) && inDoubt.remove(name);
  }
}
