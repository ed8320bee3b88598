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
 * Remembers a failover connection's latest automatic acknowledgements. The client does not wait for
 * the broker to confirm them, so after a reconnection some of their messages are delivered again.
 * This class recognises those duplicates. Guarded by its monitor.
 */
final class RecentAcknowledgements {
  private static final int MAX_REMEMBERED = 32_768;
  private static final int MIN_REMEMBERED = 1024;
  private static final int LONGS_PER_KEY = 3;

  /** The memory for one key, in the ring buffer and in the set that is built after a loss. */
  private static final int BYTES_PER_KEY = 104;

  /** Limits the keys that all connections keep beyond their minimum to a sixteenth of the heap. */
  private static final Semaphore SHARED =
      new Semaphore((int) Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 16 / BYTES_PER_KEY));

  /** The open connections that have lost a link. A duplicate may reach any consumer in the JVM. */
  private static final Set<RecentAcknowledgements> RECONNECTED = ConcurrentHashMap.newKeySet();

  /** The fingerprint guards against a key that has been given out again after a crash. */
  private record MessageKey(long queueId, long key, long fingerprint) {
    MessageKey(Delivery delivery) {
      this(delivery.queueId(), delivery.key(), fingerprintOf(delivery.message()));
    }
  }

  /** A ring buffer of message keys, which grows until it reaches its limit. */
  private long[] latest = {};

  private int next;
  private int used;
  private int permits;
  private Set<MessageKey> inDoubt = new HashSet<>();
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

  /** Records an acknowledgement that is about to be sent. */
  synchronized void add(Delivery delivery, RemoteSession session) {
    int at = next < latest.length || grow() ? next : 0;
    next = at + LONGS_PER_KEY;
    used = Math.max(used, next);
    latest[at] = delivery.queueId();
    latest[at + 1] = delivery.key();
    latest[at + 2] = fingerprintOf(delivery.message());
    if (session.isLost()) {
      markInDoubt(delivery);
    }
  }

  /** Doubles the ring buffer, unless a limit forbids that. */
  private boolean grow() {
    int keys = latest.length / LONGS_PER_KEY;
    if (keys >= MIN_REMEMBERED) {
      if (closed || keys == MAX_REMEMBERED || !SHARED.tryAcquire(keys)) {
        return false;
      }
      permits += keys;
    }
    latest = Arrays.copyOf(latest, Math.max(LONGS_PER_KEY, 2 * latest.length));
    return true;
  }

  /** Records an acknowledgement that cannot have reached the broker. */
  synchronized void markInDoubt(Delivery delivery) {
    inDoubt.add(new MessageKey(delivery));
  }

  /** Marks every remembered acknowledgement as possibly lost. */
  synchronized void onLoss() {
    inDoubt = new HashSet<>();
    for (int at = 0; at < used; at += LONGS_PER_KEY) {
      inDoubt.add(new MessageKey(latest[at], latest[at + 1], latest[at + 2]));
    }
    if (!closed) {
      RECONNECTED.add(this);
    }
  }

  /** Called for each link, before any consumer is opened on it. */
  synchronized void onLink(LoginReply loginReply) {
    if (storeId.equals(loginReply.storeId())) {
      onLoss(); // A link that was lost while it was being set up may have delivered too.
    } else {
      storeId = loginReply.storeId();
      next = 0;
      used = 0;
      inDoubt = new HashSet<>();
    }
  }

  synchronized void close() {
    closed = true;
    SHARED.release(permits);
    permits = 0;
    RECONNECTED.remove(this);
  }

  /** Tells whether any connection of this JVM acknowledged a message before it lost its link. */
  static boolean wasAcknowledged(Delivery delivery, LoginReply from) {
    if (!delivery.redelivered() || RECONNECTED.isEmpty()) {
      return false;
    }
    var key = new MessageKey(delivery);
    return RECONNECTED.stream().anyMatch(each -> each.remove(key, from.storeId()));
  }

  private synchronized boolean remove(MessageKey key, String ofStore) {
    return storeId.equals(ofStore) && inDoubt.remove(key);
  }
}
